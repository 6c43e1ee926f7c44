/* SPDX-License-Identifier: Apache-2.0 */

/* The layers under the journal, one function at a time: counts, sectors and checkpoints. */

#include "mishaps.h"

#include "store/crc32.h"

__extension__ typedef unsigned __int128 wide;

static struct mkb_count count_of(wide value)
{
	struct mkb_count count;

	for (size_t i = sizeof(count.bytes); i-- > 0; value >>= 8) {
		count.bytes[i] = (uint8_t)value;
	}
	return count;
}

static bool is_count(struct mkb_count count, wide value)
{
	return memcmp(count.bytes, count_of(value).bytes, sizeof(count.bytes)) == 0;
}

/* Mostly of bytes that carry. */
static wide random_count(void)
{
	wide value = 0;

	for (int i = 0; i < 12; i++) {
		value = value << 8 | (random_below(2) ? 0xFF * random_below(2) : random_below(256));
	}
	return value;
}

static void counts(void)
{
	for (int trial = 0; trial < 2000; trial++) {
		const unsigned int bit = random_below(81), width = random_below(bit > 72 ? 17 : 25);
		const wide a = random_count(), b = trial % 2 ? random_count() : a ^ (wide)1 << bit;
		const uint32_t value = random_below(1U << width);
		const struct mkb_count first = count_of(a), second = count_of(b);
		struct mkb_count sum = first, difference = first;

		CHECK(mkb_count_less(&first, &second) == (a < b) && !mkb_count_less(&first, &sum));
		CHECK(mkb_count_bits(&first, bit, width) == (a >> bit & ((1U << width) - 1)));
		mkb_count_add(&sum, value, bit);
		mkb_count_subtract(&difference, &second);
		CHECK(is_count(sum, a + ((wide)value << bit)) && is_count(difference, a - b));
	}
}

static void checksum(void)
{
	CHECK(mkb_crc32(mkb_crc32(0, (const uint8_t *)"1234", 4), (const uint8_t *)"56789", 5) ==
	      0xCBF43926);
	for (unsigned int value = 0; value < 256; value++) {
		const uint8_t byte = (uint8_t)value;
		uint32_t crc = UINT32_MAX ^ byte;

		for (int bit = 0; bit < 8; bit++) {
			crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
		}
		CHECK(mkb_crc32(0, &byte, 1) == ~crc);
	}
}

static void geometries(void)
{
	/* The part's sector size, count and write size; then the ring's, or 0 if it is refused. */
	static const uint32_t cases[][5] = {
		{1024, 32, 32, 1024, 32}, {1024, 33, 1, 2048, 16},
		{1024, 64, 2, 2048, 32},  {1024, 65, 8, 3072, 21},
		{1020, 4, 4, 2040, 2},    {512, 5, 16, 1024, 2},
		{340, 8, 4, 1360, 2},     {344, 8, 4, 1032, 2},
		{4, 256, 4, 1024, 1},     {4096, 1, 4, 4096, 1},
		{256, 3, 4, 0, 0},        {1024, 0, 4, 0, 0},
		{0, 4, 4, 0, 0},          {1024, 4, 0, 0, 0},
		{1536, 4, 6, 0, 0},       {1536, 4, 3, 0, 0},
		{1024, 4, 64, 0, 0},      {1026, 4, 2, 0, 0},
		{1028, 4, 8, 0, 0},       {1025, 4, 1, 0, 0},
		{4096, 1 << 20, 4, 0, 0}, {4096, (1 << 20) - 1, 4, 1 << 27, 31},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		const uint32_t *is = cases[i];
		struct mkb_flash part = {.sector_size = is[0], .sector_count = is[1]};

		part.write_size = (uint8_t)is[2];
		for (unsigned int erased = 0; erased < 256; erased++) {
			part.erased_value = (uint8_t)erased;
			CHECK(mkb_sectors_open(&sectors, &part) == (is[3] && erased % 255 == 0));
		}
		CHECK(is[3] == 0 || (sectors.size == is[3] && sectors.count == is[4]));
	}
}

static void transfers(void)
{
	uint8_t data[601], back[sizeof(data)];

	for (size_t i = 0; i < sizeof(data); i++) {
		data[i] = (uint8_t)(1 + i % 250);
	}
	use_flash("256,8,8,0,0");
	CHECK(mkb_sectors_write(&sectors, 1, 200, data, sizeof(data)));
	CHECK(memcmp(nor.bytes + 1224, data, sizeof(data)) == 0 && nor.operations == 6);
	CHECK(nor_is_erased(0, 1224) && nor_is_erased(1832, 216));
	CHECK(memcmp(nor.bytes + 1825, "\0\0\0\0\0\0", 7) == 0);
	at_read(1224, "FF");
	CHECK(mkb_sectors_read(&sectors, 1, 200, back, sizeof(back)));
	CHECK(memcmp(back, data, sizeof(data)) == 0);
	at_read(1224, "FFF");
	CHECK(!mkb_sectors_read(&sectors, 1, 200, back, sizeof(back)));

	/* The rest of a group is erased after a failure, even one that erased. */
	at_erase(1024, "f");
	CHECK(!mkb_sectors_erase(&sectors, 1) && nor_is_erased(0, nor.size));
	CHECK(nor.erases[7] == 1 && nor.erases[3] == 0);

	for (const char *mishap = "FfN"; *mishap; mishap++) {
		const long operations = nor.operations;

		at_write(0, mishap);
		CHECK(!mkb_sectors_write(&sectors, 0, 0, data, 200));
		CHECK(nor.operations - operations == (*mishap == 'f'));
		at_write(0, "");
		CHECK(mkb_sectors_erase(&sectors, 0));
		at_read(0, mishap);
		CHECK(!mkb_sectors_write(&sectors, 0, 0, data, 1));
		at_read(0, "");
		at_erase(0, "N");
		CHECK(!mkb_sectors_erase(&sectors, 0) && mkb_sectors_erase(&sectors, 0));
	}
	/* Whatever the first byte, a read that does nothing is no proof. */
	for (unsigned int value = 0; value < 256; value += 255) {
		data[0] = (uint8_t)value;
		at_read(0, "N");
		CHECK(!mkb_sectors_write(&sectors, 0, 0, data, 1) &&
		      mkb_sectors_erase(&sectors, 0));
	}
	at_write(0, "");
	CHECK(mkb_sectors_write(&sectors, 0, 0, data, 1) && nor.bytes[0] == 255);
}

static const uint8_t secret[] = "0123456789abcdefghijklmnopqrstu";

static void write_secret(void)
{
	CHECK(mkb_sectors_write(&sectors, 0, 0, secret, sizeof(secret)));
}

static void read_secret(void)
{
	CHECK(!mkb_sectors_blank(&sectors, 0, 0, sizeof(secret)));
}

static void buffers_are_wiped(void)
{
	use_flash("1024,2,4,255,0");
	run_on_clean_stack(write_secret);
	CHECK(!on_that_stack(secret + 8, 16));
	run_on_clean_stack(read_secret);
	CHECK(!on_that_stack(secret + 8, 16));
}

/* Sizes on each side of a chunk, and of the rest of a page. */
static void odd_sizes(void)
{
	for (size_t size = 126; size <= 130; size++) {
		uint8_t *data = calloc(1, size);

		use_flash("256,8,1,255,0");
		CHECK(mkb_sectors_write(&sectors, 0, 0, data, size));
		CHECK(mkb_sectors_write(&sectors, 1, 256 - 128, data, size));
		CHECK(mkb_sectors_write(&sectors, 1, 512 - 64, data, size - 64));
		CHECK(nor.bytes[size - 1] == 0 && nor.bytes[size] == 0xFF);
		free(data);
	}
}

static void blanks(void)
{
	for (int erased = 0; erased < 2; erased++) {
		use_flash(erased ? "1024,2,4,255,0" : "1024,2,4,0,0");
		for (size_t at = 1024; at < 1024 + 300; at++) {
			nor.bytes[at] ^= 1U << at % 8;
			CHECK(mkb_sectors_blank(&sectors, 1, 8, 260) == (at < 1032 || at >= 1292));
			nor.bytes[at] ^= 1U << at % 8;
		}
		at_read(1024, "fff");
		CHECK(!mkb_sectors_blank(&sectors, 1, 0, 4) &&
		      mkb_sectors_blank(&sectors, 1, 0, 4));
	}
}

static const struct mkb_header sample = {
	.base = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
	.sequence = 0x01020304,
	.retired = 0x80000001,
	.stored = 2100,
	.first = 7,
	.slots = 16,
};
static uint8_t state[2100];
static struct mkb_run run;

static uint32_t write_checkpoint(const struct mkb_header *header)
{
	const struct mkb_placeholder none = {NULL, 0};

	for (size_t i = 0; i < sizeof(state); i++) {
		state[i] = (uint8_t)(i % 251);
	}
	CHECK(mkb_run_find(&run, &sectors, header));
	return mkb_checkpoint_write(&sectors, header, &run, state, 77, &none);
}

static enum mkb_header_kind kind_with(size_t at, uint8_t value)
{
	uint8_t *bytes = nor.bytes + 1024, before[MKB_HEADER_SIZE];
	struct mkb_header header;
	enum mkb_header_kind kind;

	memcpy(before, bytes, sizeof(before));
	bytes[at] = value;
	mend_header(1, nor.flash.sector_count);
	kind = mkb_header_read(&sectors, 1, &header);
	memcpy(bytes, before, sizeof(before));
	return kind;
}

static void headers(void)
{
	struct mkb_header header = sample, found = {.first = 0};

	use_flash("1024,8,4,255,0");
	CHECK(mkb_header_read(&sectors, 1, &found) == MKB_HEADER_BLANK);
	for (size_t at = 1024; at < 1024 + 36; at++) {
		nor.bytes[at] = 0xFE;
		CHECK(mkb_header_read(&sectors, 1, &found) ==
		      (at < 1024 + 32 ? MKB_HEADER_GARBAGE : MKB_HEADER_BLANK));
		nor.bytes[at] = 0xFF;
	}
	header.omitted = 2040;
	header.stored -= header.omitted;
	CHECK(write_checkpoint(&header) == 0);
	CHECK(mkb_header_read(&sectors, 1, &found) == MKB_HEADER_VALID);
	CHECK(memcmp(&found, &header, offsetof(struct mkb_header, slots) + 1) == 0);
	CHECK(kind_with(0, 0x49) == MKB_HEADER_GARBAGE);
	CHECK(kind_with(1, 1) == MKB_HEADER_OTHER_VERSION);
	CHECK(kind_with(1, 3) == MKB_HEADER_OTHER_VERSION);
	CHECK(kind_with(3, 17) == MKB_HEADER_OTHER_VERSION);
	CHECK(kind_with(24, 0) == MKB_HEADER_OTHER_VERSION);
	nor.bytes[1024 + 26] = 2040 >> 8;
	CHECK(kind_with(27, 2040 & 0xFF) == MKB_HEADER_VALID);
	CHECK(kind_with(27, 2039 & 0xFF) == MKB_HEADER_OTHER_VERSION);
	memcpy(nor.bytes + 1024 + 24, "\0\xFF\xFF\xFF", 4);
	CHECK(kind_with(1, 1) == MKB_HEADER_VALID);
	nor.bytes[1024 + 7] ^= 1;
	CHECK(mkb_header_read(&sectors, 1, &found) == MKB_HEADER_GARBAGE);
	at_read(1024, "FFF");
	CHECK(mkb_header_read(&sectors, 1, &found) == MKB_HEADER_UNREADABLE);

	for (uint32_t count = 0; count < 1030; count += count == 2 ? 1020 : 1) {
		mend_header(1, count);
		CHECK(mkb_header_misfit(&sectors, 1) ==
		      (count >= 1 && count <= 1024 ? MKB_ERR_PARTITION : MKB_ERR_GEOMETRY));
	}
	at_read(1024, "fff");
	CHECK(mkb_header_misfit(&sectors, 1) == MKB_ERR_STATE);
	for (uint8_t version = 0; version < 4; version++) {
		nor.bytes[1025] = version;
		CHECK(mkb_header_misfit(&sectors, 1) ==
		      (version == 1 || version == 2 ? MKB_ERR_GEOMETRY : MKB_ERR_STATE));
	}
	nor.bytes[2048] = 0;
	CHECK(mkb_header_misfit(&sectors, 2) == MKB_ERR_STATE);
}

/* By the formulas in docs/internals/journal.md. */
static void runs(void)
{
	for (uint32_t w = 1; w <= 32; w *= 2) {
		const uint32_t tail = (w > 8 ? w : 8) + 18 * (w > 4 ? w : 4);

		use_flash("1024,8,1,255,0");
		flash.write_size = (uint8_t)w;
		for (uint32_t size = 8; size < 4000; size++) {
			const uint32_t least = (size + tail + 991) / 992,
				       length = least < 2 ? 2 : least;
			const uint32_t before = (length - 1) * 992, stored = size - 8;
			const struct mkb_header header = {.stored = size - 8, .omitted = 8};

			CHECK(mkb_run_length(&sectors, size) == length);
			CHECK(mkb_run_find(&run, &sectors, &header));
			CHECK(mkb_checkpoint_room(&sectors, &header, &run) ==
			      992 - tail - (stored > before ? stored - before : 0));
		}
		for (unsigned int size = 4; size <= 40; size += 4) {
			const uint16_t each = (uint16_t)(size % w ? size + w - size % w : size);

			CHECK(mkb_note_offset(&sectors, 3 * each, 2, size) ==
			      1024 - tail - 3 * each);
			CHECK(mkb_note_offset(&sectors, 3 * each - 1, 2, size) == 0);
		}
	}
	use_flash("1024,8,4,255,0");
	CHECK(mkb_run_find(&run, &sectors, &sample) && run.mask == 0x86 && run.last == 2);
	CHECK(run.length == 3 && memcmp(run.sector, "\7\1\2", 3) == 0);
	CHECK(!mkb_run_find(&run, &sectors, &(struct mkb_header){.retired = 0xFE}));
	CHECK(mkb_run_find(&run, &sectors, &(struct mkb_header){.retired = 0x7E}));
	sectors.size = 1 << 17;
	CHECK(mkb_checkpoint_room(&sectors, &sample, &run) == UINT16_MAX);
	sectors.size = UINT16_MAX - 1 + 32 + 80;
	CHECK(mkb_checkpoint_room(&sectors, &sample, &run) == UINT16_MAX - 1);
}

static bool reads_back(void)
{
	uint8_t back[sizeof(state)];
	uint32_t laps = 0;

	return mkb_checkpoint_read(&sectors, &sample, &run, back, &laps) && laps == 77 &&
	       memcmp(back, state, sizeof(state)) == 0;
}

static void checkpoints(void)
{
	const uint32_t trailer = 3 * 1024 - 80;
	const uint32_t places[] = {7 * 1024 + 32, 1024 + 32, 2048 + 32, trailer, 7 * 1024, 2048};
	const struct mkb_placeholder placeholder = {&(struct mkb_header){.first = 15}, 1};
	struct mkb_header other = sample;
	uint32_t laps;

	use_flash("1024,8,4,255,0");
	for (size_t i = 0; i < COUNT(places); i++) {
		at_write(places[i], "F");
		CHECK(write_checkpoint(&sample) == 1U << places[i] / 1024);
	}
	at_erase(1024, "f");
	CHECK(write_checkpoint(&sample) == 2);
	CHECK(write_checkpoint(&sample) == 0 && reads_back());
	for (size_t i = 0; i < 4; i++) {
		at_read(places[i], "SS");
		CHECK(reads_back());
		at_read(places[i], "SSS");
		CHECK(!reads_back());
		at_read(places[i], "fffffffff");
		CHECK(!mkb_checkpoint_read(&sectors, &sample, &run, state, &laps));
	}
	CHECK(mkb_get_be32(nor.bytes + trailer + 4) ==
	      mkb_crc32(mkb_crc32(0, (const uint8_t *)"\1\2\3\4\0\0\0M", 8), state, sizeof(state)));
	other.sequence++;
	CHECK(!mkb_checkpoint_read(&sectors, &other, &run, state, &laps));
	nor.bytes[trailer + 3] ^= 1;
	CHECK(!mkb_checkpoint_read(&sectors, &sample, &run, state, &laps));

	/* A placeholder is there before any other sector is erased, and stays. */
	memset(nor.erases, 0, sizeof(nor.erases));
	at_write(1024, "F");
	CHECK(mkb_checkpoint_write(&sectors, &sample, &run, state, 77, &placeholder) == 2);
	CHECK(nor.erases[1] == 1 && nor.erases[2] == 0 && nor.erases[7] == 0);
	CHECK(mkb_checkpoint_write(&sectors, &sample, &run, state, 77, &placeholder) == 0);
	CHECK(nor.bytes[1024 + 2] == 15 && nor.bytes[2048 + 2] == 7 && reads_back());
}

/* States that end on each side of a sector's end. */
static void sector_ends(void)
{
	for (uint32_t size = 990; size <= 994; size++) {
		const struct mkb_header header = {.stored = size};
		uint8_t *back = calloc(1, size);
		uint32_t laps;

		use_flash("1024,2,1,255,0");
		CHECK(write_checkpoint(&header) == 0);
		CHECK(mkb_checkpoint_read(&sectors, &header, &run, back, &laps));
		CHECK(memcmp(back, state, size) == 0);
		free(back);
	}
}

static void marks(void)
{
	const char *const parts[] = {"1024,2,1,255,0", "1024,2,4,0,0", "1024,2,32,255,0",
				     "1024,2,32,0,0"};

	for (size_t part = 0; part < COUNT(parts); part++) {
		const uint32_t size = part >= 2 ? 32 : 4, at = 2048 - 15 * size;

		use_flash(parts[part]);
		for (uint32_t bit = 0; bit < 8 * size; bit++) {
			nor.bytes[at + bit / 8] ^= 1U << bit % 8;
			CHECK(mkb_mark_read(&sectors, 1, 3) == MKB_MARK_PARTIAL);
			CHECK(mkb_mark_is(&sectors, 1, 2, MKB_MARK_BLANK));
			CHECK(mkb_mark_is(&sectors, 1, 4, MKB_MARK_BLANK));
			nor.bytes[at + bit / 8] ^= 1U << bit % 8;
		}
		for (uint32_t bit = 0; bit < 32; bit++) {
			nor.bytes[at + bit / 8] ^= 1U << bit % 8;
			CHECK(mkb_mark_read(&sectors, 1, 3) ==
			      (bit < 16 ? MKB_MARK_PARTIAL : MKB_MARK_SET));
		}
		at_read(at, "N");
		CHECK(mkb_mark_read(&sectors, 1, 3) == MKB_MARK_PARTIAL);
		at_read(at, "fff");
		CHECK(mkb_mark_read(&sectors, 1, 3) == MKB_MARK_UNREADABLE);
		at_read(at, "..B");
		CHECK(!mkb_mark_is(&sectors, 1, 3, MKB_MARK_SET));
		at_read(at, "...B");
		CHECK(mkb_mark_is(&sectors, 1, 3, MKB_MARK_SET));

		at_read(at + size, "...B");
		CHECK(!mkb_mark_set(&sectors, 1, 4));
		at_write(at + 2 * size, "f");
		CHECK(!mkb_mark_set(&sectors, 1, 5) && mkb_mark_set(&sectors, 1, 6));
		for (uint32_t i = 0; i < size; i++) {
			CHECK((nor.bytes[at + 3 * size + i] ^ flash.erased_value) == 0xFF);
		}
	}
}

const struct scenario scenarios[] = {
	{"counts", counts},
	{"checksum", checksum},
	{"geometries", geometries},
	{"transfers", transfers},
	{"buffers-are-wiped", buffers_are_wiped},
	{"odd-sizes", odd_sizes},
	{"blanks", blanks},
	{"headers", headers},
	{"runs", runs},
	{"checkpoints", checkpoints},
	{"sector-ends", sector_ends},
	{"marks", marks},
	{NULL, NULL},
};

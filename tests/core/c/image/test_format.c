/* SPDX-License-Identifier: Apache-2.0 */

#include "rig.h"

static mkb_result parse(uint32_t header_size, uint32_t body, uint32_t protected, uint32_t slot)
{
	struct mkb_image_header header;

	begin(PRIMARY, PLAIN);
	put16(draft.bytes + 8, header_size);
	put16(draft.bytes + 10, protected);
	put32(draft.bytes + 12, body);
	return mkb_image_parse_header(&header, draft.bytes, slot);
}

TEST(a_header_has_32_bytes_and_all_that_is_hashed_fits_the_slot)
{
	CHECK(parse(32, 0, 0, 32) == MKB_OK);
	CHECK(parse(31, 0, 0, 100) == MKB_ERR_FORMAT);
	CHECK(parse(40, 50, 10, 100) == MKB_OK);
	CHECK(parse(41, 50, 10, 100) == MKB_ERR_FORMAT);
	CHECK(parse(40, 51, 10, 100) == MKB_ERR_FORMAT);
	CHECK(parse(40, 50, 11, 100) == MKB_ERR_FORMAT);
	CHECK(parse(32, 101, 0, 100) == MKB_ERR_FORMAT);
	CHECK(parse(0xFFFF, 0, 0xFFFF, 0x1FFFD) == MKB_ERR_FORMAT);
}

TEST(each_field_of_a_header_is_read_and_its_magic_checked)
{
	struct mkb_image_header header;

	begin(PRIMARY, (struct shape){.flags = 0x01020304, .load_address = 0x05060708});
	put32(draft.bytes + 8, 0x01020121);
	put32(draft.bytes + 12, 0x090A0B0C);
	CHECK(mkb_image_parse_header(&header, draft.bytes, UINT32_MAX) == MKB_OK);
	CHECK(header.flags == 0x01020304 && header.load_address == 0x05060708);
	CHECK(header.header_size == 0x121 && header.protected_size == 0x102);
	CHECK(mkb_image_hashed_size(&header) == 0x090A0B0C + 0x223);
	draft.bytes[0]--;
	CHECK(mkb_image_parse_header(&header, draft.bytes, UINT32_MAX) == MKB_ERR_FORMAT);
}

static struct mkb_tlv_cursor cursor;

/* The area says that it has `size` bytes, and there is `room` for it. */
static mkb_result open_area(bool is_protected, uint16_t magic, uint32_t size, uint32_t room)
{
	const struct mkb_image_header header = {
		.header_size = 32, .body_size = 8, .protected_size = is_protected ? room : 0};

	put16(PRIMARY->bytes + 40, magic);
	put16(PRIMARY->bytes + 42, size);
	PRIMARY->source.size = is_protected ? AREA_SIZE : 40 + room;
	return mkb_tlv_open(&cursor, &PRIMARY->source, &header, is_protected);
}

TEST(an_area_has_its_own_magic_and_fits)
{
	for (int is_protected = 0; is_protected < 2; is_protected++) {
		const uint16_t magic = 0x6907 + is_protected;

		CHECK(open_area(is_protected, magic, 4, 4) == MKB_OK && cursor.next == cursor.end);
		CHECK(open_area(is_protected, magic, 20, 20) == MKB_OK);
		CHECK(cursor.next == 44 && cursor.end == 60);
		CHECK(open_area(is_protected, magic, 21, 20) == MKB_ERR_FORMAT);
		CHECK(open_area(is_protected, magic, 3, 20) == MKB_ERR_FORMAT);
		CHECK(open_area(is_protected, magic, 3, 3) == MKB_ERR_FORMAT);
		CHECK(open_area(is_protected, 0x6908 - is_protected, 4, 4) == MKB_ERR_FORMAT);
		EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, open_area(is_protected, magic, 4, 4));
	}
}

TEST(only_the_protected_area_must_fill_its_room)
{
	CHECK(open_area(false, 0x6907, 19, 20) == MKB_OK && cursor.end == 59);
	CHECK(open_area(true, 0x6908, 19, 20) == MKB_ERR_FORMAT);
	CHECK(open_area(true, 0, 0, 0) == MKB_OK && cursor.next == cursor.end);
}

static mkb_result next(uint32_t size, uint32_t room)
{
	CHECK(open_area(false, 0x6907, 4 + room, 100) == MKB_OK);
	put32(PRIMARY->bytes + 44, size << 16 | 0x1234);
	return mkb_tlv_next(&cursor, &PRIMARY->source);
}

TEST(a_tlv_ends_within_its_area)
{
	CHECK(next(6, 10) == MKB_OK && cursor.type == 0x1234 && cursor.size == 6);
	CHECK(cursor.value == 48 && cursor.next == 54);
	CHECK(next(7, 10) == MKB_ERR_FORMAT);
	CHECK(next(0, 4) == MKB_OK);
	CHECK(next(0, 3) == MKB_ERR_FORMAT);
	CHECK(next(0, 7) == MKB_OK && mkb_tlv_next(&cursor, &PRIMARY->source) == MKB_ERR_FORMAT);
}

TEST(only_an_image_without_flags_or_for_this_address_runs_in_place)
{
	for (unsigned int bit = 0; bit <= 32; bit++) {
		const struct mkb_image_header header = {.flags = (uint32_t)(1ULL << bit),
							.load_address = 0x8000};

		CHECK(mkb_image_check_placement(&header, 0x8000) ==
		      (bit == 8 || bit == 32 ? MKB_OK : MKB_ERR_PLACEMENT));
		CHECK(mkb_image_check_placement(&header, 0x9000) ==
		      (bit == 32 ? MKB_OK : MKB_ERR_PLACEMENT));
	}
}

static struct mkb_image_header accepted;

static mkb_result verify(const struct mkb_source *slot)
{
	memset(&accepted, 0, sizeof(accepted));
	return mkb_image_verify(slot, keys, MKB_MAX_KEYS, &accepted);
}

TEST(a_body_of_any_size_is_hashed_from_flash_or_in_memory)
{
	for (uint32_t size = 0; size < 600; size += size % 32 > 1 && size % 32 < 31 ? 29 : 1) {
		const struct mkb_source memory = {mkb_read_memory, PRIMARY->bytes, 8,
						  AREA_SIZE - 8};

		make(PRIMARY, (struct shape){.body_size = size}, 1, 0);
		failed_read.calls = 0;
		CHECK(verify(&PRIMARY->source) == MKB_OK && accepted.body_size == size);
		/* The header, each 256 bytes, and seven reads of the TLVs. */
		CHECK(failed_read.calls == 1 + (size ? (size + 32 + 255) / 256 : 0) + 7);
		make(PRIMARY, (struct shape){.start = 8, .body_size = size}, 1, 0);
		CHECK(verify(&memory) == MKB_OK);
	}
}

TEST(the_digest_needs_a_whole_header_and_every_read)
{
	uint8_t digest[32];

	make(PRIMARY, (struct shape){.body_size = 600}, 1, 0);
	EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, verify(&PRIMARY->source));
	EACH_FAILURE_GIVES(MKB_ERR_HASH, failed_hash, verify(&PRIMARY->source));
	failed_read = (struct fault){2, 0};
	CHECK(verify(&PRIMARY->source) == MKB_ERR_READ && failed_read.calls == 2);
	PRIMARY->source.size = 631;
	CHECK(verify(&PRIMARY->source) == MKB_ERR_FORMAT);
	begin(PRIMARY, (struct shape){.body_size = 0});
	PRIMARY->source.size = 32;
	CHECK(mkb_image_digest(&PRIMARY->source, &accepted, digest) == MKB_OK);
	PRIMARY->source.size = 31;
	CHECK(mkb_image_digest(&PRIMARY->source, &accepted, digest) == MKB_ERR_FORMAT);
}

TEST(a_refusal_leaves_the_header_untouched_and_no_one_glitch_undoes_it)
{
	make(PRIMARY, PLAIN, 1, 0)[0] ^= 1;
	CHECK(verify(&PRIMARY->source) == MKB_ERR_SIGNATURE && accepted.header_size == 0);
	WITH_EACH(false_ok, CHECK(verify(&PRIMARY->source) != MKB_OK));
}

/* SPDX-License-Identifier: Apache-2.0 */

#include "image/blame.h"
#include "image/gate.h"
#include "image/ram.h"
#include "rig.h"

static struct mkb_key_claims claims;

static mkb_result verify(uint8_t image, uint8_t slot)
{
	return mkb_boot_verify(&boot, (struct mkb_slot_id){image, slot}, &PRIMARY->source,
			       draft.bytes, message_of_draft(), &claims);
}

TEST(flags_must_ask_for_what_the_bootloader_does)
{
	for (unsigned int bit = 0; bit < 32; bit++) {
		const bool is_encrypted = bit == 2 || bit == 3,
			   is_compressed = bit >= 9 && bit <= 11;

		make(PRIMARY, (struct shape){.flags = 1U << bit}, 1, 0);
		for (unsigned int way = 0; way < 8; way++) {
			boot.decrypts = way % 2;
			boot.form = (uint8_t)(way / 2);
			CHECK(verify(0, 0) == (bit == 4 || (is_encrypted && !boot.decrypts) ||
							       is_compressed != (way >= 4)
						       ? MKB_ERR_PLACEMENT
						       : MKB_OK));
		}
	}
	boot.form = MKB_FORM_PLAIN;
	make(PRIMARY, (struct shape){.flags = 0xC}, 1, 0);
	CHECK(verify(0, 0) == MKB_ERR_PLACEMENT);
}

TEST(a_header_that_leaves_the_slot_is_refused_even_after_a_glitch)
{
	make(PRIMARY, PLAIN, 1, 0);
	PRIMARY->source.size = 39;
	CHECK(verify(0, 0) == MKB_ERR_FORMAT);
	PRIMARY->source.size = AREA_SIZE;
	begin(PRIMARY, (struct shape){.flags = 0x10});
	WITH_EACH(false_ok, CHECK(verify(0, 0) == MKB_ERR_PLACEMENT));
	make(PRIMARY, PLAIN, 1, 0);
	draft.bytes[0] ^= 1;
	CHECK(verify(0, 0) == MKB_ERR_FORMAT);
}

TEST(a_key_signs_only_its_own_images)
{
	boot.image_count = 2;
	for (unsigned int key = 0; key < MKB_MAX_KEYS; key++) {
		make(PRIMARY, PLAIN, key, 0);
		memset(key_images, 0, sizeof(key_images));
		CHECK(verify(1, 0) == MKB_ERR_UNBOUND);
		key_images[key] = 6;
		CHECK(verify(0, 0) == MKB_ERR_UNBOUND && verify(1, 0) == MKB_OK);
		CHECK(verify(2, 0) == MKB_ERR_UNBOUND);
	}
}

TEST(a_key_is_revoked_by_the_record_or_for_one_slot)
{
	struct mkb_image_header header;

	make(PRIMARY, PLAIN, 0, 0);
	header = header_of_draft();
	states[0].revoked[MKB_SECONDARY] = KEY(0);
	CHECK(verify(0, MKB_PRIMARY) == MKB_OK && verify(0, MKB_SECONDARY) == MKB_ERR_REVOKED);
	CHECK(mkb_boot_unverified_claims(&boot, (struct mkb_slot_id){0, MKB_SECONDARY},
					 &PRIMARY->source, &header)
		      .signer == 0);
	mkb_revocation_record(&record, KEY(0));
	CHECK(verify(0, MKB_PRIMARY) == MKB_ERR_REVOKED);
	boot.record = NULL;
	CHECK(verify(0, MKB_PRIMARY) == MKB_OK && verify(0, MKB_SECONDARY) == MKB_ERR_REVOKED);
	make(PRIMARY, PLAIN, 1, 0);
	states[0].revoked[MKB_PRIMARY] = KEY(1);
	CHECK(verify(0, MKB_PRIMARY) == MKB_ERR_REVOKED);
}

/* A bit for each cell, and how many reads of those fail before and after how many good ones. */
static unsigned int bad_cells, good_reads, bad_reads;

static int read_record(const void *context, mkb_offset offset, void *buffer, size_t size)
{
	const struct mkb_source *real = &record_area.source;

	CHECK(real->read(context, offset, buffer, size) == 0);
	if ((bad_cells >> (offset - real->offset) / 32 & 1) == 0 || bad_reads == 0) {
		return 0;
	}
	return good_reads > 0 ? (good_reads--, 0) : (bad_reads--, -1);
}

static void spoil(unsigned int cells, unsigned int good, unsigned int bad)
{
	record.source.read = read_record;
	bad_cells = cells, good_reads = good, bad_reads = bad;
}

static bool record_is(unsigned int revoked, unsigned int unreadable)
{
	const struct mkb_revocations found = mkb_revocation_read(&record, MKB_MAX_KEYS);

	return found.revoked == revoked && found.unreadable == unreadable;
}

TEST(a_cell_that_cannot_be_read_in_four_tries_is_not_blank)
{
	record_area.bytes[32] = 0;
	spoil(1, 0, 3);
	CHECK(record_is(0, 0));
	spoil(1, 0, 4);
	CHECK(record_is(KEY(0), KEY(0)));
	record_area.bytes[4 * 32] = 0;
	spoil(1 | 1 << 5 | 1 << 6, 0, 99);
	CHECK(record_is(KEY(0) | KEY(2), KEY(0) | KEY(2)));
}

TEST(a_key_is_revoked_by_any_bit_in_each_of_its_cells)
{
	for (unsigned int at = 0; at < 7 * 32; at++) {
		uint8_t *first = record_area.bytes + at / 32 * 64 + at % 32;

		memset(record_area.bytes, 0xFF, AREA_SIZE);
		first[0] = 0xFE;
		CHECK(record_is(0, 0));
		first[32] = 0x7F;
		CHECK(record_is(KEY(at / 32), 0));
		CHECK(mkb_revocation_read(&record, at / 32 + 1).revoked == 0);
		first[0] = 0xFF;
		CHECK(record_is(0, 0));
	}
}

TEST(recording_programs_every_bit_of_the_blank_cells_of_those_keys)
{
	for (unsigned int mask = 0; mask < 0x200; mask += 0x11) {
		const uint8_t erased = record.erased_value = mask < 0x100 ? 0xFF : 0;

		memset(record_area.bytes, erased, AREA_SIZE);
		mkb_revocation_record(&record, (uint8_t)mask);
		mkb_revocation_record(&record, (uint8_t)mask);
		for (unsigned int at = 0; at < 7 * 64; at++) {
			CHECK(record_area.bytes[at] ==
			      (mask >> at / 64 & 1 ? 0xFF - erased : erased));
		}
	}
}

TEST(a_record_that_cannot_be_read_is_named_as_the_cause)
{
	make(PRIMARY, PLAIN, 0, 0);
	/* It is read twice, and either time counts. */
	spoil(3, 0, 8);
	CHECK(verify(0, 0) == MKB_ERR_RECORD);
	spoil(3, 1, 8);
	CHECK(verify(0, 0) == MKB_ERR_RECORD);
	spoil(3, 0, 99);
	states[0].revoked[0] = KEY(0);
	CHECK(verify(0, 0) == MKB_ERR_REVOKED);
	make(PRIMARY, PLAIN, 1, 0);
	CHECK(verify(0, 0) == MKB_OK);
}

TEST(each_result_has_a_text_of_its_own)
{
	static const mkb_result results[] = {
		MKB_OK, 2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,
		14,     15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 34, 99,
	};

	for (size_t i = 0; i < sizeof(results) / sizeof(results[0]); i++) {
		for (size_t j = 0; j < i; j++) {
			CHECK(strcmp(mkb_slot_result_text(results[i]),
				     mkb_slot_result_text(results[j])) != 0);
		}
	}
}

static mkb_result verify_in_ram(uint32_t start, uint32_t flags)
{
	const struct mkb_source *ram = &SECONDARY->source;
	const struct shape shape = {start, flags, ram->offset + start, 0, 8};

	make(SECONDARY, shape, 1, 0);
	return mkb_ram_verify(&boot, (struct mkb_slot_id){0, 0}, ram, draft.bytes,
			      message_of_draft(), &claims);
}

static mkb_result find_copy(uint32_t address)
{
	struct mkb_source copy;
	uint8_t raw[32];

	memcpy(raw, draft.bytes, sizeof(raw));
	put32(raw + 4, address);
	return mkb_ram_find_copy(&copy, &SECONDARY->source, raw);
}

TEST(a_copy_in_ram_lies_within_it_and_has_the_slots_header)
{
	const uint32_t ram = SECONDARY->source.offset;

	boot.record = NULL;
	CHECK(verify_in_ram(0, 0x20) == MKB_OK && verify_in_ram(0, 0) == MKB_ERR_RAM_COPY);
	EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, verify_in_ram(100, 0x20));
	CHECK(find_copy(ram + 101) == MKB_ERR_RAM_COPY && find_copy(ram - 1) == MKB_ERR_RAM_COPY);
	SECONDARY->source.size = 100 + draft.size - 1;
	CHECK(verify_in_ram(100, 0x20) == MKB_ERR_FORMAT);
	SECONDARY->source.size = 140;
	CHECK(find_copy(ram + 100) == MKB_OK);
	SECONDARY->source.size = 139;
	CHECK(find_copy(ram + 100) == MKB_ERR_RAM_COPY);
	SECONDARY->source.size = 39;
	CHECK(find_copy(ram) == MKB_ERR_FORMAT);
}

static mkb_result blame(uint32_t max_size, uint32_t counter)
{
	return mkb_blame(&PRIMARY->source, draft.bytes, max_size, &counter);
}

static void make_with_counter(size_t size)
{
	begin(PRIMARY, PLAIN);
	add(0x4F, NULL, 4);
	add(0x50, NULL, size)[0] = 7;
	seal();
}

TEST(blame_goes_to_the_size_then_the_counter_then_the_classical_signature)
{
	make_with_counter(4);
	CHECK(blame(draft.size, 7) == MKB_ERR_CLASSICAL &&
	      blame(draft.size - 1, 8) == MKB_ERR_SIZE);
	CHECK(blame(draft.size, 8) == MKB_ERR_ROLLBACK);
	CHECK(mkb_blame(&PRIMARY->source, draft.bytes, draft.size, NULL) == MKB_ERR_CLASSICAL);
	for (unsigned int at = 1; at <= 5; at++) {
		failed_read = (struct fault){at, 0};
		CHECK(blame(AREA_SIZE, 7) == (at == 1 ? MKB_ERR_SIZE : MKB_ERR_ROLLBACK));
	}
	make_with_counter(3);
	draft.bytes[draft.tlvs - 5] = 4;
	CHECK(blame(AREA_SIZE, 7) == MKB_ERR_ROLLBACK);
	make_with_counter(5);
	CHECK(blame(AREA_SIZE, 7) == MKB_ERR_ROLLBACK);
	make(PRIMARY, PLAIN, 1, KEY(0));
	CHECK(blame(AREA_SIZE, 0) == MKB_ERR_ROLLBACK);
	draft.bytes[0] ^= 1;
	CHECK(blame(AREA_SIZE, 0) == MKB_ERR_SIZE);
}

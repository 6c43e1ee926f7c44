/* SPDX-License-Identifier: Apache-2.0 */

#include "rig.h"

static bool hash_long(const struct mkb_source *bytes, uint8_t *digest)
{
	uint8_t copy[AREA_SIZE];

	if (!mkb_source_read(bytes, 0, copy, bytes->size)) {
		return false;
	}
	digest_of(digest, copy, bytes->size);
	return true;
}

static mkb_result verify_as(struct mkb_candidate candidate)
{
	candidate.source = SECONDARY->source;
	candidate.max_size = candidate.max_size ? candidate.max_size : 512;
	candidate.hash_long = hash_long;
	boot.record = NULL;
	return mkb_slot_verify(&boot, &candidate);
}

#define VERIFY(...) verify_as((struct mkb_candidate){.id = {0, MKB_SECONDARY}, __VA_ARGS__})

TEST(a_good_slot_is_accepted_with_any_hash_and_a_bad_one_is_not)
{
	for (boot.hash = MKB_IMAGE_SHA256; boot.hash <= MKB_IMAGE_SHA512; boot.hash++) {
		memset(states, 0, sizeof(states));
		make(SECONDARY, PLAIN, 3, KEY(1))[0] ^= 1;
		CHECK(VERIFY() == MKB_ERR_SIGNATURE && states[0].claims.signer == 0);
		WITH_EACH(false_ok, CHECK(VERIFY() != MKB_OK));
		make(SECONDARY, (struct shape){.start = 64, .body_size = 8}, 3, KEY(1));
		EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, VERIFY(.start = 64));
		CHECK(states[0].slot == MKB_SECONDARY && states[0].claims.revokes == KEY(1));
	}
}

TEST(an_image_starts_where_mcuboot_looks_and_fits)
{
	make(SECONDARY, PLAIN, 1, 0);
	CHECK(VERIFY(.max_size = draft.size) == MKB_OK);
	CHECK(VERIFY(.max_size = draft.size - 1) == MKB_ERR_SIZE);
	CHECK(VERIFY(.start = 1) == MKB_ERR_PLACEMENT);
	CHECK(VERIFY(.start = AREA_SIZE - 32) == MKB_ERR_PLACEMENT);
	CHECK(VERIFY(.start = AREA_SIZE - 31) == MKB_ERR_FORMAT);
	make(SECONDARY, (struct shape){.start = 64}, 1, 0);
	CHECK(VERIFY() == MKB_ERR_FORMAT);
	SECONDARY->source.size = 64 + draft.size - 1;
	CHECK(VERIFY(.start = 64) == MKB_ERR_FORMAT);
	SECONDARY->source.size = 31;
	CHECK(VERIFY() == MKB_ERR_FORMAT);
}

TEST(nothing_follows_a_failed_read_of_the_header_in_the_least_or_the_largest_slot)
{
	for (unsigned int at = 1; at <= 2; at++) {
		SECONDARY->source.size = at == 1 ? 32 : UINT32_MAX - SECONDARY->source.offset;
		failed_read = (struct fault){at, 0};
		CHECK(VERIFY() == MKB_ERR_READ && failed_read.calls == at);
	}
}

TEST(only_an_image_for_a_fixed_address_that_runs_in_place_must_name_its_slot)
{
	make(SECONDARY, (struct shape){.flags = 0x100, .load_address = 0x8000}, 1, 0);
	CHECK(VERIFY(.runs_in_place = true, .address = 0x8000) == MKB_OK);
	CHECK(VERIFY(.runs_in_place = true) == MKB_ERR_PLACEMENT && VERIFY() == MKB_OK);
	make(SECONDARY, (struct shape){.flags = 0x1, .load_address = 0x8000}, 1, 0);
	CHECK(VERIFY(.runs_in_place = true) == MKB_OK);
}

TEST(an_encrypted_body_is_left_to_the_bootloader)
{
	const struct mkb_candidate primary = {.id = {0, MKB_PRIMARY}};

	boot.decrypts = true;
	for (boot.hash = MKB_IMAGE_SHA256; boot.hash <= MKB_IMAGE_SHA512; boot.hash++) {
		for (uint32_t flags = 4; flags <= 8; flags += 4) {
			make(SECONDARY, (struct shape){.flags = flags, .body_size = 8}, 1, 0);
			CHECK(verify_as(primary) == MKB_OK);
			draft.bytes[32] ^= 1;
			CHECK(VERIFY() == MKB_ERR_ENCRYPTED &&
			      verify_as(primary) == MKB_ERR_DIGEST);
			make(SECONDARY, (struct shape){.flags = flags | 0x20}, 1, 0);
			CHECK(verify_as(primary) == MKB_ERR_ENCRYPTED);
		}
	}
}

TEST(an_encrypted_image_must_state_its_digest)
{
	boot.decrypts = true;
	begin(SECONDARY, (struct shape){.flags = 4});
	seal();
	sign(1);
	CHECK(VERIFY() == MKB_ERR_DIGEST);
	add_digest();
	WITH_EACH(failed_read,
		  CHECK(VERIFY() == (at_ > failed_read.calls ? MKB_ERR_ENCRYPTED : MKB_ERR_READ)));
	SECONDARY->source.size = draft.size - 1;
	draft.bytes[draft.tlvs + 2]--;
	CHECK(VERIFY() == MKB_ERR_FORMAT);
	SECONDARY->source.size = AREA_SIZE;
	begin(SECONDARY, (struct shape){.flags = 4});
	seal();
	add(0x10, NULL, 200);
	CHECK(VERIFY() == MKB_ERR_DIGEST);
}

static const uint8_t magic[16] = {0x77, 0xC2, 0x95, 0xF3, 0x60, 0xD2, 0xEF, 0x7F,
				  0x35, 0x52, 0x50, 0x0F, 0x2C, 0xB6, 0x79, 0x80};

TEST(no_unsigned_block_may_be_erased_into_a_trailers_magic)
{
	for (unsigned int erased = 0; erased <= 0xFF; erased += 0xFF) {
		for (uint32_t at = 480; at <= 512; at += 16) {
			make(SECONDARY, PLAIN, 1, 0);
			memset(draft.bytes + draft.size, (int)erased, AREA_SIZE - draft.size);
			memcpy(draft.bytes + at, magic, 16);
			draft.bytes[at + 1] = (uint8_t)~erased;
			CHECK(VERIFY(.scratch_magic = magic, .erased_value = erased) ==
			      (at < 512 ? MKB_ERR_FALSE_STATUS : MKB_OK));
			CHECK(VERIFY(.scratch_magic = magic, .erased_value = erased,
				     .max_size = at + 15) == MKB_OK);
			for (uint32_t i = 0; i < 16; i++) {
				memcpy(draft.bytes + at, magic, 16);
				draft.bytes[at + i] = (uint8_t)erased;
				CHECK(VERIFY(.scratch_magic = magic, .erased_value = erased) ==
				      MKB_OK);
			}
		}
	}
	EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read,
			   VERIFY(.scratch_magic = magic, .erased_value = 0xFF));
}

TEST(a_block_that_is_signed_whole_may_be_anything)
{
	for (uint32_t size = 47; size <= 48; size++) {
		begin(SECONDARY, (struct shape){.body_size = size});
		memset(draft.bytes + 32, 0, size);
		seal();
		add_digest();
		sign(1);
		/* The area's own first byte ends the last block of the shorter one. */
		CHECK(VERIFY(.scratch_magic = (const uint8_t[16]){[15] = 0x07},
			     .erased_value = 0xFF) == (size == 47 ? MKB_ERR_FALSE_STATUS : MKB_OK));
	}
}

/* Returns the appendix. */
static uint8_t *make_for_stock(uint32_t body_size)
{
	begin(SECONDARY, (struct shape){.body_size = body_size});
	seal();
	add_digest();
	add(0x01, NULL, 32);
	add(0x24, NULL, 1);
	open_tlvs(0x4DB2);
	sign(1);
	return draft.bytes + draft.tlvs;
}

TEST(stock_mcuboot_takes_our_signature_in_an_appendix_alone)
{
	make(SECONDARY, PLAIN, 1, 0);
	CHECK(VERIFY(.is_stock = true) == MKB_ERR_NO_APPENDIX);
	make_for_stock(8);
	CHECK(VERIFY() == MKB_ERR_UNSIGNED);
	CHECK(VERIFY(.is_stock = true, .max_size = draft.size) == MKB_OK);
	CHECK(VERIFY(.is_stock = true, .max_size = draft.size - 1) == MKB_ERR_SIZE);
	EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, VERIFY(.is_stock = true));
	add(0x4DB1, NULL, 0);
	boot.form = MKB_FORM_INSTALLED;
	CHECK(VERIFY(.is_stock = true) == MKB_ERR_TLV);
	make_for_stock(8)[0]--;
	CHECK(VERIFY(.is_stock = true) == MKB_ERR_UNSIGNED);
	draft.bytes[0] ^= 1;
	CHECK(VERIFY(.is_stock = true) == MKB_ERR_FORMAT);
}

static struct mkb_joined_image joined;

static mkb_result join_at(const struct mkb_source *stored, uint32_t size)
{
	const struct mkb_image_header header = header_of_draft();

	put16(draft.bytes + draft.tlvs + 2, size);
	return mkb_appendix_join(&joined, stored, &header);
}

TEST(an_appendix_holds_only_our_signatures_and_their_key_hashes)
{
	make_for_stock(8);
	for (uint32_t type = 0; type <= UINT16_MAX; type++) {
		const bool belongs =
			type == 0x01 || type == 0x26 || (type >= 0x4DA0 && type <= 0x4DA4);

		put16(draft.bytes + draft.tlvs + 4, type);
		CHECK(join_at(&draft.area->source, draft.size - draft.tlvs) ==
		      (belongs ? MKB_OK : MKB_ERR_TLV));
	}
}

TEST(an_appendix_fits_the_slot)
{
	struct mkb_source *stored = &SECONDARY->source;

	make_for_stock(8);
	stored->size = draft.tlvs + 4;
	CHECK(join_at(stored, 4) == MKB_OK && join_at(stored, 3) == MKB_ERR_FORMAT);
	stored->size--;
	CHECK(join_at(stored, 4) == MKB_ERR_UNSIGNED);
	stored->size = draft.size - 1;
	CHECK(join_at(stored, draft.size - draft.tlvs) == MKB_ERR_FORMAT);
}

TEST(the_joined_area_has_at_most_65535_bytes)
{
	static uint8_t slot[70000];
	const struct mkb_source stored = {mkb_read_memory, slot, 0, sizeof(slot)};

	make_for_stock(8);
	draft.bytes = memcpy(slot, draft.bytes, draft.size);
	for (uint32_t total = 0xFFFF; total <= 0x10000; total++) {
		const uint32_t size = total + 4 - (draft.tlvs - 40);

		put16(slot + draft.size - SIGNATURE_SIZE - 2, size - 44);
		CHECK(join_at(&stored, size) == (total == 0xFFFF ? MKB_OK : MKB_ERR_FORMAT));
	}
}

TEST(any_part_of_a_joined_image_reads_as_the_ordinary_one)
{
	uint8_t ordinary[AREA_SIZE], part[8];
	uint32_t size;

	make_for_stock(8);
	add(0x01, NULL, 300);
	size = draft.size - 4;
	CHECK(join_at(&SECONDARY->source, draft.size - draft.tlvs) == MKB_OK);
	CHECK(joined.source.size == size);
	memcpy(ordinary, draft.bytes, draft.tlvs);
	memcpy(ordinary + draft.tlvs, draft.bytes + draft.tlvs + 4, size - draft.tlvs);
	put16(ordinary + 42, size - 40);
	for (uint32_t length = 1; length <= sizeof(part); length++) {
		for (uint32_t at = 0; at + length <= size; at++) {
			uint8_t *end = part + sizeof(part) - length;

			failed_read.calls = 0;
			CHECK(mkb_source_read(&joined.source, at, end, length));
			CHECK(memcmp(end, ordinary + at, length) == 0);
			CHECK(failed_read.calls ==
			      1U + (at < draft.tlvs && at + length > draft.tlvs));
		}
	}
}

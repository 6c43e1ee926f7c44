/* SPDX-License-Identifier: Apache-2.0 */

#include "image/tlv_role.h"
#include "rig.h"

static struct mkb_key_claims claims;

static mkb_result verify_with(struct mkb_key_table table)
{
	const struct mkb_image_header header = header_of_draft();

	table.keys = keys;
	table.count = table.count ? table.count : MKB_MAX_KEYS;
	table.hash = boot.hash;
	return mkb_policy_verify(&PRIMARY->source, &header, message_of_draft(), &table, &claims);
}

#define VERIFY(...) verify_with((struct mkb_key_table){.keys = NULL, __VA_ARGS__})

static void start(void)
{
	begin(PRIMARY, PLAIN);
	seal();
}

TEST(each_key_of_the_table_and_no_other_may_sign)
{
	for (unsigned int key = 0; key < MKB_MAX_KEYS; key++) {
		make(PRIMARY, PLAIN, key, 0);
		CHECK(VERIFY(.count = key + 1) == MKB_OK);
		CHECK(claims.signer == KEY(key) && claims.revokes == 0);
		CHECK(key == 0 || VERIFY(.count = key) == MKB_ERR_UNSIGNED);
		CHECK(VERIFY(.revoked = ~KEY(key) & 0xFF, .unbound = ~KEY(key) & 0xFF) == MKB_OK);
		CHECK(VERIFY(.revoked = KEY(key), .unbound = KEY(key)) == MKB_ERR_REVOKED);
		CHECK(VERIFY(.revoked = ~KEY(key) & 0xFF, .unbound = KEY(key)) == MKB_ERR_UNBOUND);
	}
	CHECK(VERIFY(.count = MKB_MAX_KEYS + 1) == MKB_ERR_KEY);
	make(PRIMARY, PLAIN, STRANGER, 0);
	CHECK(VERIFY() == MKB_ERR_UNSIGNED);
}

TEST(a_key_that_is_in_the_table_twice_has_its_first_place)
{
	keys[5] = keys[3];
	make(PRIMARY, PLAIN, 3, 0);
	CHECK(VERIFY() == MKB_OK && claims.signer == KEY(3));
}

TEST(the_last_key_that_may_sign_is_checked_in_any_order)
{
	for (unsigned int first = 0; first < 2; first++) {
		make(PRIMARY, PLAIN, first, 0);
		sign(1 - first);
		CHECK(VERIFY() == MKB_OK && claims.signer == KEY(1));
		CHECK(VERIFY(.revoked = KEY(1)) == MKB_OK && claims.signer == KEY(0));
		CHECK(VERIFY(.unbound = KEY(1)) == MKB_OK && claims.signer == KEY(0));
		sign(first);
		CHECK(VERIFY() == MKB_ERR_TLV);
	}
}

TEST(there_is_one_digest_of_the_right_kind_size_and_value)
{
	for (boot.hash = MKB_IMAGE_SHA256; boot.hash <= MKB_IMAGE_SHA512; boot.hash++) {
		const size_t size = 32 + 16U * boot.hash;

		start();
		sign(1);
		add(0x10 + (boot.hash + 1) % 3, NULL, 1);
		add(0x10 + (boot.hash + 2) % 3, NULL, 1);
		CHECK(VERIFY() == MKB_ERR_DIGEST);
		add_digest();
		CHECK(VERIFY() == MKB_OK);
		draft.bytes[draft.size - 1] ^= 1;
		CHECK(VERIFY() == MKB_ERR_DIGEST);
		CHECK(VERIFY(.form = MKB_FORM_TO_INSTALL) == MKB_OK);
		make(PRIMARY, PLAIN, 1, 0);
		add_digest();
		CHECK(VERIFY() == MKB_ERR_TLV);
		for (size_t wrong = size - 1; wrong <= size + 1; wrong += 2) {
			start();
			memcpy(add(0x10 + boot.hash, NULL, wrong), draft.digest, size);
			sign(1);
			CHECK(VERIFY() == MKB_ERR_TLV);
		}
	}
}

static bool is_signature(uint32_t type)
{
	return (type >= 0x20 && type <= 0x24) || type == 0x26 || (type >= 0x4DA0 && type <= 0x4DA4);
}

TEST(only_listed_types_are_unprotected_and_a_key_has_a_signature_after_it)
{
	for (uint32_t type = 0; type < 0x4DB4; type = type == 0x80 ? 0x4D9E : type + 1) {
		const bool is_free = type == 0x11 || type == 0x12 || (type >= 0x30 && type <= 0x34);

		make(PRIMARY, PLAIN, 1, 0);
		add((uint16_t)type, NULL, 0);
		CHECK(VERIFY() == (is_free ? MKB_OK : MKB_ERR_TLV));
		CHECK(VERIFY(.form = MKB_FORM_INSTALLED) ==
		      (is_free || type == 0x4DB1 ? MKB_OK : MKB_ERR_TLV));
		for (uint16_t key_type = 0x01; key_type <= 0x02; key_type++) {
			make(PRIMARY, PLAIN, 1, 0);
			add(key_type, NULL, 32);
			add((uint16_t)type, NULL, 0);
			CHECK(VERIFY() == (is_signature(type) ? MKB_OK : MKB_ERR_TLV));
		}
	}
}

/* The policy asks about these itself, but tiny/ leaves them to role_of(). */
TEST(sha256_is_the_digest_and_the_longer_hashes_are_mcuboots)
{
	CHECK(role_of(0x10) == DIGEST && role_of(0x11) == OTHER && role_of(0x12) == OTHER);
}

TEST(a_signature_has_its_keys_type_and_fits)
{
	start();
	add_digest();
	add_keyhash(1);
	CHECK(VERIFY() == MKB_ERR_TLV);
	add_signature(MKB_TLV_XMSS, 1, draft.digest, 32);
	CHECK(VERIFY() == MKB_ERR_TLV);
	make(PRIMARY, PLAIN, 1, 0)[-2]++;
	CHECK(VERIFY() == MKB_ERR_FORMAT);
}

TEST(a_foreign_keyhash_has_the_size_of_ours_or_of_the_digest)
{
	boot.hash = MKB_IMAGE_SHA384;
	for (size_t size = 31; size <= 64; size++) {
		make(PRIMARY, PLAIN, 1, 0);
		add(0x01, NULL, size);
		add(0x22, NULL, 1);
		CHECK(VERIFY() == (size == 32 || size == 48 ? MKB_OK : MKB_ERR_TLV));
	}
}

static void sign_with_counter(unsigned int key, size_t counter_size)
{
	const size_t size = 32 + 16U * boot.hash;
	uint8_t message[64 + 9];

	start();
	add_digest();
	memcpy(message, draft.digest, size);
	memcpy(message + size, "123456789", 9);
	add_keyhash(key);
	put16(add_signature(keys[key].scheme->tlv, key, message, size + 8) - 2,
	      SIGNATURE_SIZE + (uint32_t)counter_size);
	memcpy(draft.bytes + draft.size, message + size, counter_size);
	put16(draft.bytes + draft.tlvs + 2, draft.size + (uint32_t)counter_size - draft.tlvs);
}

TEST(eight_bytes_after_a_signature_end_the_message_where_the_scheme_has_a_counter)
{
	for (boot.hash = MKB_IMAGE_SHA256; boot.hash <= MKB_IMAGE_SHA512; boot.hash++) {
		for (size_t size = 7; size <= 9; size++) {
			sign_with_counter(COUNTER_KEY, size);
			CHECK(VERIFY() == (size == 8 ? MKB_OK : MKB_ERR_SIGNATURE));
		}
		sign_with_counter(1, 8);
		CHECK(VERIFY() == MKB_ERR_SIGNATURE);
		sign_with_counter(COUNTER_KEY, 8);
		EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, VERIFY());
	}
	boot.hash = MKB_IMAGE_SHA256;
	sign_with_counter(COUNTER_KEY, 8);
	CHECK(mkb_image_verify(&PRIMARY->source, keys, 3, &(struct mkb_image_header){0}) == MKB_OK);
}

TEST(a_key_revokes_those_before_it_that_sign_no_other_image)
{
	for (unsigned int victim = 0; victim < 4; victim++) {
		make(PRIMARY, PLAIN, 3, KEY(victim));
		CHECK(VERIFY() == (victim < 3 ? MKB_OK : MKB_ERR_REVOCATION));
	}
	make(PRIMARY, PLAIN, 0, KEY(0));
	CHECK(VERIFY() == MKB_ERR_REVOCATION);
	make(PRIMARY, PLAIN, 7, 0x7F);
	failed_read.calls = 0;
	CHECK(VERIFY() == MKB_OK && claims.revokes == 0x7F);
	/* Two prefixes, seven hashes, and the unprotected TLVs. */
	CHECK(failed_read.calls == 2 + 7 + 7);
	make(PRIMARY, PLAIN, 3, KEY(1) | KEY(STRANGER));
	key_images[3] = 6;
	for (key_images[1] = 0; key_images[1] < 8; key_images[1]++) {
		CHECK(VERIFY(.images = key_images) ==
		      (key_images[1] % 2 == 0 ? MKB_OK : MKB_ERR_REVOCATION));
	}
}

TEST(a_revocation_is_at_most_seven_whole_keyhashes)
{
	for (size_t size = 0; size <= 257; size++) {
		begin(PRIMARY, PLAIN);
		add(0x50, NULL, 5);
		add(0x4DB0, NULL, size);
		seal();
		add_digest();
		sign(1);
		CHECK(VERIFY() == (size % 32 == 0 && size < 256 ? MKB_OK : MKB_ERR_REVOCATION));
	}
}

TEST(each_failed_read_or_hash_is_a_refusal)
{
	begin(PRIMARY, PLAIN);
	add_revocation(KEY(0) | KEY(1));
	add(0x50, NULL, 4);
	seal();
	sign(3);
	add_digest();
	EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, VERIFY());
	EACH_FAILURE_GIVES(MKB_ERR_HASH, failed_hash, VERIFY());
}

TEST(the_compressed_signature_counts_only_right_after_the_chosen_one)
{
	start();
	add_digest();
	sign(1);
	add_signature(0x4DB1, 1, draft.digest, 32)[0] ^= 1;
	CHECK(VERIFY(.form = MKB_FORM_INSTALLED) == MKB_OK);
	CHECK(VERIFY(.form = MKB_FORM_COMPRESSED) == MKB_ERR_SIGNATURE);
	make(PRIMARY, PLAIN, 1, 0);
	add(0x30, NULL, 0);
	add(0x4DB1, NULL, 4);
	CHECK(VERIFY(.form = MKB_FORM_COMPRESSED) == MKB_OK);
	make(PRIMARY, PLAIN, 1, 0);
	add(0x4DB1, NULL, 5);
	memcpy(draft.bytes + draft.size - 5, draft.bytes + draft.size - 13, 4);
	CHECK(VERIFY(.form = MKB_FORM_COMPRESSED) == MKB_ERR_SIGNATURE);
}

static bool claims_are(unsigned int signer, unsigned int revokes)
{
	const struct mkb_key_table table = {.keys = keys, .count = MKB_MAX_KEYS};
	const struct mkb_image_header header = header_of_draft();

	claims = mkb_policy_unverified_claims(&PRIMARY->source, &header, &table);
	return claims.signer == signer && claims.revokes == revokes;
}

TEST(unverified_claims_need_no_good_signature_but_keep_the_rules)
{
	make(PRIMARY, PLAIN, 3, KEY(1))[0] ^= 1;
	CHECK(claims_are(KEY(3), KEY(1)));
	add(0xA0, NULL, 0);
	CHECK(claims_are(0, 0));
	make(PRIMARY, PLAIN, STRANGER, KEY(1));
	CHECK(claims_are(0, 0));
}

static struct mkb_key_table changing;
static volatile uint8_t *late_mask;

static mkb_offset exclude_late(const struct mkb_key *key)
{
	(void)key;
	*late_mask = KEY(0);
	return 0;
}

TEST(the_key_is_checked_again_after_its_selection)
{
	struct mkb_scheme scheme = *keys[0].scheme;
	struct mkb_image_header header;

	make(PRIMARY, PLAIN, 0, 0);
	WITH_EACH(false_ok, CHECK(VERIFY(.revoked = KEY(0)) == MKB_ERR_REVOKED));
	header = header_of_draft();
	scheme.counter_offset = exclude_late;
	keys[0].scheme = &scheme;
	for (unsigned int way = 0; way < 2; way++) {
		changing = (struct mkb_key_table){.keys = keys, .count = 1};
		late_mask = way ? &changing.revoked : &changing.unbound;
		CHECK(mkb_policy_verify(&PRIMARY->source, &header, message_of_draft(), &changing,
					&claims) != MKB_OK);
	}
}

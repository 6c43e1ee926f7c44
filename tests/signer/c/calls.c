/* SPDX-License-Identifier: Apache-2.0 */

/* What <merkleboot/sign.h> promises of each call, besides its signatures. */

#include "rig.h"

#include "sign/gmss_state.h"

static int locks, unlocks;

static void lock(void *context)
{
	CHECK(context == &locks && locks++ == unlocks);
}

static void unlock(void *context)
{
	CHECK(context == &locks && locks == ++unlocks);
}

#define LOCKS(call) (locks = unlocks = 0, CHECK(call), CHECK(locks == 1 && unlocks == 1))

static void locking(void)
{
	const struct mkb_gmss_type wrong = {.n = 0};
	struct mkb_signer_status found;

	signer.lock = lock;
	signer.unlock = unlock;
	signer.context = &locks;
	LOCKS(mkb_signer_mount(&signer) == MKB_ERR_BLANK);
	LOCKS(mkb_signer_cause(&signer, MKB_ERR_BLANK) == MKB_ERR_BLANK);
	LOCKS(mkb_signer_get_status(&signer, &found) == MKB_ERR_UNMOUNTED);
	LOCKS(mkb_signer_send_upper(&signer, &sink) == MKB_ERR_UNMOUNTED);
	LOCKS(mkb_signer_sign_lower(&signer, NULL, &message, &sink) == MKB_ERR_UNMOUNTED);
	LOCKS(mkb_signer_generate(&signer, &wrong, seed) == MKB_ERR_KEY);
	LOCKS(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	LOCKS(mkb_signer_generate_slice(&signer, UINT32_MAX) == MKB_OK);
	LOCKS(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED);
	LOCKS(mkb_signer_get_status(&signer, &found) == MKB_OK);
	trust_key();
	LOCKS(mkb_signer_sign(&signer, &message, &sink) == MKB_OK);
	LOCKS(mkb_signer_prepare(&signer) == MKB_OK);
	new_message();
	LOCKS(mkb_signer_send_upper(&signer, &sink) == MKB_OK);
	LOCKS(mkb_signer_sign_lower(&signer,
				    type.layers > 1 ? mkb_gmss_upper_leaf(signer.memory) : NULL,
				    &message, &sink) == MKB_OK);
	LOCKS(mkb_signer_provision(&signer) == MKB_ERR_OCCUPIED);
	LOCKS((mkb_signer_unmount(&signer), true));
	LOCKS(mkb_signer_erase(&signer) == MKB_OK);
}

static void check_forgotten(void)
{
	uint8_t any = 0;

	for (size_t i = 0; i < sizes.state; i++) {
		any |= signer.memory[i];
	}
	for (size_t i = 0; i < sizeof(signer.seal.key); i++) {
		any |= ((const uint8_t *)signer.seal.key)[i];
	}
	CHECK(any == 0 && mkb_signer_prepare(&signer) == MKB_ERR_UNMOUNTED);
}

static int refuse(void *context, const struct mkb_count *count)
{
	(void)context;
	(void)count;
	return 1;
}

static void fail_everywhere(enum fault fault)
{
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor.faults[sector] = fault;
	}
}

static void forgetting(void)
{
	struct mkb_gmss_layer top;
	mkb_result result;

	signer.secret = give_secret;
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	fail_everywhere(WRITE_FAILS);
	CHECK(mkb_signer_generate_slice(&signer, UINT32_MAX) == MKB_ERR_FLASH);
	check_forgotten();
	fail_everywhere(HEALTHY);
	generate();
	mkb_signer_unmount(&signer);
	check_forgotten();
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED);
	check_forgotten();
	reboot();
	signer.witness = refuse;
	CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_ERR_COUNTER);
	check_forgotten();
	signer.witness = NULL;
	device_secret[0]++;
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_SEAL);
	check_forgotten();
	device_secret[0]--;
	reboot();

	/* The top tree's root. */
	mkb_gmss_open_layer(&top, signer.memory, 0);
	do {
		top.trees[24] = 0;
		result = mkb_signer_sign(&signer, &message, &(struct mkb_sink){discard, NULL});
	} while (result == MKB_OK);
	CHECK(result == MKB_ERR_FAULT);
	check_forgotten();
	reset();
	CHECK(mkb_signer_erase(&signer) == MKB_OK);
	check_forgotten();
}

static int take_some(void *left, const uint8_t *data, size_t size)
{
	CHECK(data && size > 0 && *(int *)left >= 0);
	return --*(int *)left < 0;
}

static int read_some(const void *left, uint32_t offset, void *buffer, size_t size)
{
	CHECK(offset + size <= 300);
	memset(buffer, 0, size);
	return take_some((void *)left, buffer, size);
}

/* A source or a sink that has failed is not called again. */
static void stopping(void)
{
	int left;
	const struct mkb_sink some = {take_some, &left};
	const struct mkb_source longer = {read_some, &left, 0, 300};
	uint8_t digest[32] = {0};
	int pieces = 0;

	generate();
	for (; left = pieces, !mkb_gmss_digest(signer.memory, &longer, digest); pieces++) {
	}
	CHECK(pieces == 3 && left == 0);
	for (pieces = 0; left = pieces, !mkb_gmss_write_upper(signer.memory, &some); pieces++) {
	}
	CHECK(pieces == type.layers && left == 0);
	for (pieces = 0; left = pieces, !mkb_gmss_write_lower(signer.memory, digest, &some);) {
		pieces++;
	}
	CHECK(left == 0);
	for (int taken = 0; taken <= type.layers; taken++) {
		left = taken;
		CHECK(mkb_signer_sign(&signer, &message, &some) == MKB_ERR_WRITE);
	}
}

static void message_sizes(void)
{
	uint8_t text[300], digest[32], expected[32], prefix[22 + 32];
	struct mkb_sha256 sha;
	struct snapshot *start;

	for (size_t i = 0; i < sizeof(text); i++) {
		text[i] = (uint8_t)(i / 2);
	}
	generate();
	start = snapshot();
	CHECK(sign());
	restore(start);
	free(start);

	/* RFC 8554, 4.5, with the bottom tree's identifier and the randomizer as they were sent. */
	memcpy(prefix, released.bytes + sizes.upper - type.n - 16, 16);
	memcpy(prefix + 16, "\0\0\0\0\x81\x81", 6);
	memcpy(prefix + 22, released.bytes + sizes.upper + 8, type.n);
	for (uint32_t size = 0; size <= sizeof(text); size++) {
		const struct mkb_source source = {mkb_read_memory, text, 0, size};

		mkb_sha256_init(&sha);
		mkb_sha256_update(&sha, prefix, 22U + type.n);
		mkb_sha256_update(&sha, text, size);
		CHECK(mkb_sha256_final(&sha, expected));
		CHECK(mkb_gmss_digest(signer.memory, &source, digest));
		CHECK(memcmp(digest, expected, type.n) == 0);
	}
}

static void reporting(void)
{
	struct mkb_signer_status found;

	generate();
	sign_many(3);
	signer.journal.retired = 0x8000000B;
	signer.journal.laps = 7;
	memset(&found, 0xA5, sizeof(found));
	CHECK(mkb_signer_get_status(&signer, &found) == MKB_OK);
	CHECK(memcmp(&found.type, &type, sizeof(type)) == 0 && found.public_key[3] == type.layers);
	CHECK(low(&found.used) == 3 && low(&found.remaining) == capacity() - 3);
	CHECK(found.erases == 7 && found.retired_sectors == 4);

	for (mkb_result a = MKB_ERR_BLANK; a <= MKB_ERR_GEOMETRY; a++) {
		for (mkb_result b = 0; b < a; b++) {
			CHECK(strcmp(mkb_signer_result_text(a), mkb_signer_result_text(b)) != 0);
		}
	}
	CHECK(strcmp(mkb_signer_result_text(MKB_OK), "done") == 0);
}

/* The host writes what every release mounts: version 1, whole and in the clear. */
static void provisioning(void)
{
	signer.secret = give_secret;
	generate();
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor_wipe_sector(sector);
	}
	CHECK(mkb_signer_provision(&signer) == MKB_OK);
	CHECK(nor.bytes[1] == 1 && memcmp(nor.bytes + 32, signer.memory, 2000) == 0);
	signer.secret = NULL;
	reboot();
	sign_many(5);
}

/* Wherever a checkpoint falls, its slots end with the tree, or at a multiple of 16. */
static void slots(void)
{
	const uint8_t bottom = type.height[type.layers - 1];
	uint8_t *copy = malloc(sizes.state);
	unsigned long bare;

	generate();
	sign_many(1);
	signer.journal.sound = false;
	CHECK(mkb_signer_prepare(&signer) == MKB_OK);
	CHECK(signer.journal.slots == (bottom < 4 ? 1 << bottom : 16) - 1);

	/* Only a whole bottom tree's leaves are noted, for two more blocks. */
	memcpy(copy, signer.memory, sizes.state);
	hashes = 0;
	CHECK(mkb_gmss_advance(copy) == MKB_OK);
	bare = hashes;
	new_message();
	CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_OK);
	hashes = 0;
	CHECK(mkb_signer_prepare(&signer) == MKB_OK && hashes == bare + (bottom <= 5 ? 2 : 0));
	free(copy);
}

static int fail_to_give(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE])
{
	return give_secret(context, secret) - 1;
}

static void starting(void)
{
	const struct mkb_gmss_type smaller = {24, 1, {2}, {2}},
				   too_large = {32, 2, {20, 20}, {1, 1}};
	struct mkb_gmss_layer top;

	signer.secret = fail_to_give;
	CHECK(mkb_signer_generate(&signer, &too_large, seed) == MKB_ERR_SPACE);
	signer.secret = NULL;

	/* A key that fails its check is not saved as progress. */
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	while (nor.operations == 0) {
		CHECK(mkb_signer_generate_slice(&signer, 100) == MKB_ERR_UNFINISHED);
	}
	mkb_gmss_open_layer(&top, signer.memory, 0);
	top.trees[24] ^= 1;
	nor.operations = 0;
	CHECK(mkb_signer_generate_slice(&signer, UINT32_MAX) == MKB_ERR_FAULT &&
	      nor.operations == 0);

	/* Nothing of an unfinished key of another type stays, in memory or in the journal. */
	CHECK(mkb_signer_generate(&signer, &smaller, seed) == MKB_OK &&
	      signer.journal.sequence == 0);
	for (size_t i = mkb_gmss_state_size(&smaller); i < sizes.state; i++) {
		CHECK(signer.memory[i] == 0);
	}
}

const struct scenario scenarios[] = {
	{"locking", locking},
	{"forgetting", forgetting},
	{"stopping", stopping},
	{"message-sizes", message_sizes},
	{"reporting", reporting},
	{"slots", slots},
	{"starting", starting},
	{"provisioning", provisioning},
	{NULL, NULL},
};

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * `mss_faults SCENARIO GEOMETRY` puts the bounded-leakage engine through failures at each index of
 * a key's life, and prints how many. Each whole signature must verify, and no index may start two.
 */

#include <merkleboot/mss.h>

#include "hash/bytes.h"
#include "nor.h"

#define LEAVES 16

static const struct mkb_mss_type type = {20, 4, 2, 2};
static const uint8_t seed[MKB_AES_SIZE] = "for tests alone";
static struct mkb_mss_status first;
static struct mkb_mss_sizes sizes;
static long failures;

/* All that a scenario winds back, but for the flash. */
static struct world {
	struct mkb_mss_signer signer;
	uint8_t memory[1000];
	bool started[LEAVES];
} now;

static uint8_t text[4], signature[2000];
static const struct mkb_source message = {mkb_read_memory, text, 0, sizeof(text)};
static size_t released;
/* These count down to a failure, if they are not negative. */
static long aes_calls = -1, sink_calls = -1;

static int failing_aes(void *context, const uint8_t *key, uint8_t *blocks, size_t count)
{
	return aes_calls-- == 0 ? -1 : mkb_aes_mbedtls(context, key, blocks, count);
}

static int collect(void *context, const uint8_t *data, size_t size)
{
	(void)context;
	CHECK(released + size <= sizes.signature);
	memcpy(signature + released, data, size);
	if (released == 0) {
		CHECK(size == 4 && mkb_get_be32(data) < LEAVES && !now.started[data[3]]);
		now.started[data[3]] = true;
	}
	released += size;
	return sink_calls-- == 0;
}

static mkb_result verify(void)
{
	const struct mkb_source source = {mkb_read_memory, signature, 0, sizes.signature};

	return mkb_mss_verify(&now.signer.aes, first.public_key, first.public_key_size, &message,
			      &source);
}

static mkb_result sign(void)
{
	const struct mkb_sink sink = {collect, NULL};
	mkb_result result;

	released = 0;
	result = mkb_mss_sign(&now.signer, &message, &sink);
	CHECK(result != MKB_OK || (released == sizes.signature && verify() == MKB_OK));
	return result;
}

static uint32_t used(void)
{
	struct mkb_mss_status status;

	CHECK(mkb_mss_get_status(&now.signer, &status) == MKB_OK);
	CHECK(status.used + status.remaining == LEAVES);
	return status.used;
}

static void go_on(uint32_t before)
{
	memset(now.memory, 0xA5, sizeof(now.memory));
	memset(&now.signer.journal, 0, sizeof(now.signer.journal));
	CHECK(mkb_mss_mount(&now.signer) == MKB_OK && used() - before <= 1);
	for (int i = 0; i < 2; i++) {
		const mkb_result expected = used() < LEAVES ? MKB_OK : MKB_ERR_EXHAUSTED;

		CHECK(sign() == expected);
	}
}

/* Each of these tries its failure number `trial`, or returns false if it has no more. */

static bool power_cut(long trial)
{
	static uint32_t before;

	before = used();
	nor.cut_at = nor.operations + trial / MOMENTS;
	nor.cut_moment = (enum moment)(trial % MOMENTS);
	if (setjmp(nor.blackout) == 0) {
		CHECK(sign() == MKB_OK);
		nor.cut_at = -1;
		return false;
	}
	nor.cut_at = nor.operations + random_below(8);
	if (setjmp(nor.blackout) == 0) {
		CHECK(mkb_mss_mount(&now.signer) == MKB_OK);
	}
	nor.cut_at = -1;
	go_on(before);
	return true;
}

static bool lost_sector(long trial)
{
	const uint32_t before = used();

	if (trial == (long)nor.flash.sector_count) {
		return false;
	}
	nor_scramble_sector((uint32_t)trial);
	go_on(before);
	return true;
}

static bool failing_sector(long trial)
{
	const uint32_t before = used();

	if (trial == (long)nor.flash.sector_count) {
		return false;
	}
	nor.faults[trial] = WRITE_IGNORED;
	CHECK(sign() == MKB_OK && used() == before + 1);
	go_on(before);
	nor.faults[trial] = HEALTHY;
	return true;
}

/* What does leave must be the start of the right signature, and not a secret that AES left as is.
 */
static bool aes_failure(long trial)
{
	static uint8_t right[sizeof(signature)];
	const struct mkb_sink sink = {collect, NULL};
	const uint32_t before = used();
	mkb_result result;

	released = 0;
	aes_calls = trial == 0 ? -1 : (trial - 1) * (trial - 1);
	result = mkb_mss_sign(&now.signer, &message, &sink);
	if (trial == 0) {
		memcpy(right, signature, released);
		for (long call = 0; call < 200; call += 9) {
			aes_calls = call;
			CHECK(verify() == MKB_ERR_HASH);
		}
		return true;
	}
	if (aes_calls >= 0) {
		aes_calls = -1;
		return false;
	}
	CHECK(result == MKB_ERR_HASH && memcmp(signature, right, released) == 0);
	CHECK(sign() == MKB_ERR_UNMOUNTED);
	go_on(before);
	return true;
}

static int refuse(const void *context, uint32_t offset, void *buffer, size_t size)
{
	return mkb_read_memory(context, offset, buffer, size) == 0;
}

static bool callback_failure(long trial)
{
	const struct mkb_source unreadable = {refuse, text, 0, 1};
	const uint32_t before = used();

	CHECK(mkb_mss_sign(&now.signer, &unreadable, NULL) == MKB_ERR_READ && used() == before);
	sink_calls = trial * 43;
	CHECK(sign() == MKB_ERR_WRITE && used() == before + 1);
	CHECK(sign() == (before + 1 < LEAVES ? MKB_OK : MKB_ERR_EXHAUSTED));
	return trial < 2;
}

static void each_failure(bool (*attempt)(long))
{
	uint8_t *flash = malloc(nor_footprint());
	const struct world start = now;
	bool more = true;

	CHECK(flash);
	memcpy(flash, nor.bytes, nor_footprint());
	for (long trial = 0; more; trial++, failures += more) {
		more = attempt(trial);
		now = start;
		memcpy(nor.bytes, flash, nor_footprint());
	}
	free(flash);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		bool (*attempt)(long);
	} scenarios[] = {
		{"power-cut", power_cut},           {"lost-sector", lost_sector},
		{"failing-sector", failing_sector}, {"aes", aes_failure},
		{"callbacks", callback_failure},
	};
	size_t chosen = 0;

	CHECK(argc == 3 && mkb_mss_get_sizes(&type, &sizes) == MKB_OK);
	while (strcmp(scenarios[chosen].name, argv[1]) != 0) {
		CHECK(++chosen < sizeof(scenarios) / sizeof(*scenarios));
	}
	nor_open(argv[2]);
	now.signer = (struct mkb_mss_signer){.flash = nor.flash,
					     .aes = {failing_aes, NULL},
					     .memory = now.memory,
					     .memory_size = sizeof(now.memory)};
	CHECK(mkb_mss_generate(&now.signer, &type, seed) == MKB_OK);
	CHECK(mkb_mss_get_status(&now.signer, &first) == MKB_OK);
	while (used() < LEAVES) {
		each_failure(scenarios[chosen].attempt);
		CHECK(sign() == MKB_OK);
	}
	CHECK(mkb_mss_erase(&now.signer) == MKB_OK && mkb_mss_mount(&now.signer) == MKB_ERR_BLANK);
	printf("%ld\n", failures);
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Wraps the runner's mkb_verify(), and repeats it with one fault at a time. A valid signature meets
 * a failed hash, and an invalid one an mkb_is_ok() that a glitch has made true.
 */

#include "../../support/check.h"
#include "hash/sha256.h"

static unsigned long hashes, failing_hash, tests, false_test;

mkb_result __real_mkb_verify(const struct mkb_key *key, const uint8_t *message, size_t size,
			     const struct mkb_source *signature);
bool __real_mkb_sha256_final(struct mkb_sha256 *sha, uint8_t *digest);
bool __real_mkb_is_ok(mkb_result result);
mkb_result __real_mkb_confirm_root(const uint8_t *computed, const uint8_t *trusted, size_t n);

bool __wrap_mkb_sha256_final(struct mkb_sha256 *sha, uint8_t *digest)
{
	return __real_mkb_sha256_final(sha, digest) && ++hashes != failing_hash;
}

bool __wrap_mkb_is_ok(mkb_result result)
{
	return ++tests == false_test || __real_mkb_is_ok(result);
}

/* A glitch may pass this comparison, so the first must already have refused a wrong root. */
mkb_result __wrap_mkb_confirm_root(const uint8_t *computed, const uint8_t *trusted, size_t n)
{
	CHECK((n == 16 || n == 24 || n == 32) && mkb_equal(computed, trusted, n));
	return __real_mkb_confirm_root(computed, trusted, n);
}

mkb_result __wrap_mkb_verify(const struct mkb_key *key, const uint8_t *message, size_t size,
			     const struct mkb_source *signature)
{
	unsigned long all_hashes, all_tests;
	mkb_result result;

	hashes = failing_hash = tests = false_test = 0;
	result = __real_mkb_verify(key, message, size, signature);
	all_hashes = hashes;
	all_tests = tests;
	for (failing_hash = 1; result == MKB_OK && failing_hash <= all_hashes; failing_hash++) {
		/* Those in the middle are all alike. */
		if (failing_hash <= 6 || failing_hash + 8 > all_hashes || failing_hash % 331 == 0) {
			hashes = 0;
			CHECK(__real_mkb_verify(key, message, size, signature) == MKB_ERR_HASH);
		}
	}
	failing_hash = 0;
	for (false_test = 1; result != MKB_OK && false_test <= all_tests; false_test++) {
		tests = 0;
		CHECK(__real_mkb_verify(key, message, size, signature) != MKB_OK);
	}
	return result;
}

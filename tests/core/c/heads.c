/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The portable SHA-256 ignores a head, and the Arm and RISC-V kernels rely on it. These wrappers
 * hold each caller to what the kernels need.
 */

#include <string.h>

#include "../../support/check.h"
#include "hash/compress.h"

static uint32_t rotate(uint32_t word, unsigned int count)
{
	return word >> count | word << (32 - count);
}

/* FIPS 180-4, 6.2.2, step 3 */
void __wrap_mkb_sha256_start(struct mkb_sha256_head *head, const uint32_t in[8],
			     const uint32_t *block, unsigned int pairs)
{
	uint32_t *v = head->variables;

	CHECK(pairs >= 1 && pairs <= 7);
	head->pairs = pairs;
	memcpy(v, in, sizeof(head->variables));
	for (unsigned int round = 0; round < 2 * pairs; round++) {
		const uint32_t a = v[0], e = v[4];
		const uint32_t t1 = v[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
				    ((e & v[5]) ^ (~e & v[6])) + mkb_sha256_k[round] + block[round];
		const uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) +
				    ((a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]));

		memmove(v + 1, v, 7 * sizeof(*v));
		v[4] += t1;
		v[0] = t1 + t2;
	}
}

static void compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
		     const struct mkb_sha256_head *head)
{
	struct mkb_sha256_head due;

	if (head != NULL) {
		__wrap_mkb_sha256_start(&due, in, block, head->pairs);
		CHECK(memcmp(head, &due, sizeof(due)) == 0);
	}
	mkb_sha256_compress(out, in, block);
}

void __wrap_mkb_sha256_resume(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
			      const struct mkb_sha256_head *head)
{
	CHECK(head != NULL);
	compress(out, in, block, head);
}

void __wrap_mkb_sha256_end_96(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
			      const struct mkb_sha256_head *head)
{
	compress(out, in, block, head);
}

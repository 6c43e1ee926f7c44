/* SPDX-License-Identifier: Apache-2.0 */

/* The product's z-OTS encoder for ctypes, with any parameters. */

#include <stdlib.h>

#include "verify/ots.h"

static struct mkb_ots ots;

bool choose_type(uint32_t type)
{
	return mkb_znaf.parse(&ots, type);
}

void choose_toy(int n, int z, int l1, int tmax, int w, int l2)
{
	ots.n = n;
	ots.z = z;
	ots.message_chains = l1;
	ots.tmax = tmax;
	ots.last = ((1 + tmax) << (z - 1)) - 1;
	ots.w = w;
	ots.checksum_chains = l2;
}

/* Returns the number of positions, or 0 if the digest has no codeword. */
int encode(const uint8_t *digest, int *positions)
{
	struct mkb_digits digits;

	mkb_copy(digits.digest, digest, ots.n);
	for (unsigned int chain = 0; chain < mkb_ots_chains(&ots); chain++) {
		positions[chain] = mkb_znaf.position(&ots, &digits, chain);
		if (positions[chain] == MKB_OTS_NO_CODEWORD) {
			return 0;
		}
	}
	return (int)mkb_ots_chains(&ots);
}

/* Draws digests until one has a codeword, and returns how many that took. */
int draw(unsigned short generator[3], uint8_t *digest, int *positions)
{
	for (int tries = 1;; tries++) {
		for (unsigned int i = 0; i < ots.n; i += 4) {
			mkb_put_be32(digest + i, (uint32_t)jrand48(generator));
		}
		if (encode(digest, positions) != 0) {
			return tries;
		}
	}
}

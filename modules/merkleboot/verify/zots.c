/* SPDX-License-Identifier: Apache-2.0 */

/*
 * z-OTS (Zheng and Simplicio, "z-OTS: a one-time hash-based digital signature scheme with fast
 * verification", sections III and IV).
 *
 * A digit stands for one non-zero digit of the digest's z-NAF and the zeros above it, and counts
 * the verifier's steps. Short runs of zeros are the common ones, so digits are mostly small.
 */

#include "lms.h"

#define PRIVATE_RANGE UINT32_C(0xE0000000)

static bool parse(struct mkb_ots *ots, uint32_t type)
{
	/* z, message chains, tmax, checksum chains. In each set w = z + 1. */
	static const uint8_t sets[][4] MKB_TABLE = {
		{2, 86, 5, 4}, {2, 74, 8, 4},  {3, 64, 5, 3}, {3, 56, 8, 3}, {4, 52, 4, 3},
		{4, 45, 8, 3}, {5, 43, 4, 2},  {5, 38, 7, 3}, {6, 37, 4, 2}, {6, 32, 10, 2},
		{7, 32, 4, 2}, {7, 28, 11, 2}, {8, 29, 3, 2}, {8, 25, 9, 2},
	};

	for (size_t i = 0; i < sizeof(sets) / sizeof(sets[0]); i++) {
		const uint32_t z = MKB_TABLE_BYTE(sets[i][0]), chains = MKB_TABLE_BYTE(sets[i][1]),
			       tmax = MKB_TABLE_BYTE(sets[i][2]);

		if (type ==
		    (PRIVATE_RANGE | z << 24 | chains << 16 | tmax << 8 | (z + 1) << 4 | 4)) {
			ots->message_chains = (uint16_t)chains;
			ots->last = (uint16_t)(((1 + tmax) << (z - 1)) - 1);
			ots->checksum_chains = MKB_TABLE_BYTE(sets[i][3]);
			ots->w = (uint8_t)(z + 1);
			ots->n = 32;
			ots->step_bits = 16;
			ots->z = (uint8_t)z;
			ots->tmax = (uint8_t)tmax;
			return true;
		}
	}
	return false;
}

/* At least 25 bits of the digest, as a big-endian integer, from number `bit` up. */
static uint32_t bits_from(const struct mkb_ots *ots, const uint8_t *digest, unsigned int bit)
{
	const unsigned int end = ots->n - bit / 8;
	uint32_t window = 0;

	if (end >= 4) {
		window = mkb_get_be32(digest + end - 4);
	} else {
		for (unsigned int i = 0; i < end; i++) {
			window = window << 8 | digest[i];
		}
	}
	return window >> bit % 8;
}

/* Takes z bits and the run of zero digits above them. A run past tmax gives more than ots->last. */
static unsigned int next_digit(const struct mkb_ots *ots, struct mkb_digits *digits)
{
	const uint32_t window = bits_from(ots, digits->digest, digits->bit);
	/* A carry from below would only set the lowest bit, which the digit leaves out. */
	const unsigned int value = (unsigned int)window & ((1U << ots->z) - 1);
	/* A value in the upper half is a negative digit, which borrows from the bits above it. */
	const unsigned int carry = value >> (ots->z - 1);
	/* Bits that equal the carry are zero digits. */
	const uint32_t nonzero = (window >> ots->z) ^ (0 - (uint32_t)carry);
	const unsigned int start = (unsigned int)digits->bit + ots->z;
	unsigned int zeros = 0;

	while ((nonzero >> zeros & 1) == 0 && zeros <= ots->tmax && start + zeros <= 8U * ots->n) {
		zeros++;
	}
	digits->bit = (uint16_t)(start + zeros);
	return (zeros << (ots->z - 1)) + (value >> 1);
}

static int znaf_position(const struct mkb_ots *ots, struct mkb_digits *digits, unsigned int chain)
{
	unsigned int digit = 0;

	if (chain == 0) {
		digits->sum = digits->bit = 0;
		if (digits->digest[ots->n - 1] % 2 == 0) {
			return MKB_OTS_NO_CODEWORD;
		}
	}
	if (chain >= ots->message_chains) {
		/* The message chains have to use up the digest. */
		if (digits->bit <= 8U * ots->n) {
			return MKB_OTS_NO_CODEWORD;
		}
		return (int)(mkb_ots_last(ots, chain) -
			     mkb_ots_checksum_digit(ots, digits->sum, chain));
	}
	if (digits->bit <= 8U * ots->n) {
		digit = next_digit(ots, digits);
	}
	if (digit > ots->last) {
		return MKB_OTS_NO_CODEWORD;
	}
	digits->sum = (uint16_t)(digits->sum + ots->last - digit);
	return (int)(ots->last - digit);
}

const struct mkb_encoding mkb_znaf = {parse, znaf_position, .any_height = false};

const struct mkb_scheme mkb_zots = {mkb_lms_verify, NULL, MKB_TLV_ZOTS, &mkb_znaf};

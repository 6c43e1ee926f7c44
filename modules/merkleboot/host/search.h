/* SPDX-License-Identifier: Apache-2.0 */

/* What the searches for a rapidly verifiable signature share. */

#ifndef MKB_HOST_SEARCH_H_
#define MKB_HOST_SEARCH_H_

#include <limits.h>

#include "../hash/compress.h"

/* Enough tries at a time that their compressions overlap in the CPU's pipeline. */
#define MKB_SEARCH_BATCH 32U

#define MKB_SEARCH_NONE UINT_MAX

struct mkb_try {
	uint64_t counter;
	/* The chain steps that a verifier will take, or MKB_SEARCH_NONE. */
	unsigned int steps;
};

/* Fills a batch with copies of a state or a block. */
static inline void mkb_search_repeat(uint32_t *batch, const uint32_t *words, size_t count)
{
	for (unsigned int i = 0; i < MKB_SEARCH_BATCH; i++) {
		mkb_copy_words(batch + count * i, words, count);
	}
}

/* The steps left to a verifier of a digest's w-bit Winternitz digits and their checksum. */
static inline unsigned int mkb_winternitz_steps(const uint32_t *digest, unsigned int words,
						unsigned int w, unsigned int checksum_digits)
{
	const unsigned int last = (1U << w) - 1;
	unsigned int steps, checksum;
	uint32_t halves = 0;

	/* Neighbouring digits are added in place, into fields twice as wide each time. */
	for (unsigned int i = 0; i < words; i++) {
		uint32_t x = ~digest[i];

		x = w < 2 ? (x & 0x55555555) + (x >> 1 & 0x55555555) : x;
		x = w < 4 ? (x & 0x33333333) + (x >> 2 & 0x33333333) : x;
		x = w < 8 ? (x & 0x0F0F0F0F) + (x >> 4 & 0x0F0F0F0F) : x;
		halves += (x & 0x00FF00FF) + (x >> 8 & 0x00FF00FF);
	}
	/* The checksum is the number of steps on the message chains. */
	steps = checksum = (unsigned int)((halves + (halves >> 16)) & 0xFFFF);
	for (unsigned int i = 0; i < checksum_digits; i++, checksum >>= w) {
		steps += last - (checksum & last);
	}
	return steps;
}

#endif /* MKB_HOST_SEARCH_H_ */

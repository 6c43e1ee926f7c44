/* SPDX-License-Identifier: Apache-2.0 */

/* The chains of LM-OTS and z-OTS. A step is one block, in which the node starts at byte 23. */

#include "lms.h"

#define NODE_OFFSET 23U

#ifdef MKB_SHA256_HAS_COMPRESS

void mkb_lms_open_chains(struct mkb_lms_chains *chains, const struct mkb_lms_key *key,
			 uint32_t leaf)
{
	mkb_get_words(chains->block, key->raw + MKB_LMS_TYPES_SIZE, 4);
	chains->block[4] = leaf;
	chains->block[14] = 0;
	chains->block[15] = 8 * (NODE_OFFSET + key->ots.n);
	chains->words = key->ots.n / 4U;
	chains->step_bits = key->ots.step_bits;
	chains->failed = false;
	mkb_sha256_start(&chains->head, mkb_sha256_iv, chains->block, 2);
}

/* Writes three bytes of `before` and five of `from`. Returns the word that is not finished. */
static inline uint32_t shift_pair(uint32_t to[2], const uint32_t from[2], uint32_t before)
{
	const uint32_t first = from[0], second = from[1];

	to[0] = before << 8 | first >> 24;
	to[1] = first << 8 | second >> 24;
	return second;
}

/* Between big-endian bytes and words, either way. */
static inline void convert(uint32_t *node, size_t words)
{
	for (const uint32_t *end = node + words; node != end; node += 2) {
		const uint32_t first = mkb_big_endian(node[0]), second = mkb_big_endian(node[1]);

		node[0] = first;
		node[1] = second;
	}
}

/* The node stays in words from one step to the next. It may lie where it is shifted to. */
void mkb_lms_steps(struct mkb_lms_chains *chains, uint32_t node[8], uint32_t label,
		   unsigned int steps)
{
	uint32_t *block = chains->block;

	convert(node, chains->words);
	do {
		uint32_t last = shift_pair(block + 5, node, label);

		last = shift_pair(block + 7, node + 2, last);
		last = shift_pair(block + 9, node + 4, last);
		if (chains->words == 6) {
			block[11] = last << 8 | 0x80;
			block[12] = block[13] = 0;
		} else {
			block[13] = shift_pair(block + 11, node + 6, last) << 8 | 0x80;
		}
		mkb_sha256_resume(node, mkb_sha256_iv, block, &chains->head);
		label++;
	} while (--steps > 0);
	convert(node, chains->words);
}

#else

void mkb_lms_open_chains(struct mkb_lms_chains *chains, const struct mkb_lms_key *key,
			 uint32_t leaf)
{
	/* Each step overwrites the domain. */
	mkb_lms_prefix(chains->prefix, key, leaf, MKB_LMS_ONE_TIME_KEY);
	chains->words = key->ots.n / 4U;
	chains->step_bits = key->ots.step_bits;
	chains->failed = false;
}

void mkb_lms_chain(struct mkb_lms_chains *chains, uint32_t node[8], unsigned int chain,
		   unsigned int from, unsigned int steps)
{
	for (; steps > 0; steps--, from++) {
		const unsigned int label = chains->step_bits == 8 ? chain : chain << 8 | from >> 8;
		struct mkb_sha256 sha;

		chains->prefix[NODE_OFFSET - 3] = (uint8_t)(label >> 8);
		chains->prefix[NODE_OFFSET - 2] = (uint8_t)label;
		chains->prefix[NODE_OFFSET - 1] = (uint8_t)from;
		mkb_sha256_init(&sha);
		mkb_sha256_update(&sha, chains->prefix, NODE_OFFSET);
		mkb_sha256_update(&sha, (const uint8_t *)node, 4U * chains->words);
		if (!mkb_sha256_final(&sha, (uint8_t *)node)) {
			chains->failed = true;
		}
	}
}

#endif

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * SHA-256's compression function (FIPS 180-4, 6.2.2), and shortcuts for the short messages of
 * fixed shape that hash-based signatures are made of.
 *
 * States and blocks are words in the CPU's order, so one hash feeds the next without a byte swap.
 * `out` may overlap any input. The Arm and RISC-V kernels take the shortcuts; for the others, and
 * with MKB_SMALL, compress_generic.c expresses them as plain compressions.
 */

#ifndef MKB_HASH_COMPRESS_H_
#define MKB_HASH_COMPRESS_H_

#include "sha256.h"

#define MKB_SHA256_PAD_WORD UINT32_C(0x80000000)

extern const uint32_t mkb_sha256_iv[8];
extern const uint32_t mkb_sha256_k[64];

void mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16]);

/*
 * Compresses `count` blocks, at least one, into `state`. They are message bytes, aligned to 4.
 * `room` may be overwritten. It may be the block, if that is the only one.
 */
#ifdef MKB_SHA256_BLOCKS
void mkb_sha256_compress_blocks(uint32_t state[8], const uint8_t *blocks, size_t count,
				uint32_t room[16]);
#else
void mkb_sha256_compress_bytes(uint32_t out[8], const uint32_t in[8], const uint8_t block[64]);

static inline void mkb_sha256_compress_blocks(uint32_t state[8], const uint8_t *blocks,
					      size_t count, uint32_t room[16])
{
	(void)room;
	do {
		mkb_sha256_compress_bytes(state, state, blocks);
		blocks += MKB_SHA256_BLOCK_SIZE;
	} while (--count > 0);
}
#endif

/* Does `count` independent compressions, an even number. For the signer's search, on a host. */
void mkb_sha256_compress_each(uint32_t *out, const uint32_t *in, const uint32_t *blocks,
			      size_t count);

/* Pads a stream. Its digest is then the compression of sha->state and the words sha->pending. */
void mkb_sha256_last_block(struct mkb_sha256 *sha);

/* The first rounds of a compression, for reuse by blocks that start with the same words. */
struct mkb_sha256_head {
	uint32_t variables[8];
	uint32_t pairs;
};

/* HEAD_PAIRS in kernel.inc */
MKB_STATIC_ASSERT(offsetof(struct mkb_sha256_head, pairs) == 32);

/* Runs the rounds over the first 2 * `pairs` words of `block`; `pairs` is from 1 to 7. */
void mkb_sha256_start(struct mkb_sha256_head *head, const uint32_t in[8], const uint32_t *block,
		      unsigned int pairs);

/* mkb_sha256_compress(), given the head of the same state and leading words. */
void mkb_sha256_resume(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
		       const struct mkb_sha256_head *head);

/*
 * mkb_sha256_resume() of the last block of a 96-byte message, which holds 8 words and the padding.
 * `head` may be NULL.
 */
void mkb_sha256_end_96(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
		       const struct mkb_sha256_head *head);

/* Ends a 60-byte message, whose first block held the pad word, with the block of its length. */
void mkb_sha256_end_60(uint32_t out[8], const uint32_t in[8]);

/* Ends a 128-byte message with its block of padding. */
void mkb_sha256_end_128(uint32_t out[8], const uint32_t in[8]);

#endif /* MKB_HASH_COMPRESS_H_ */

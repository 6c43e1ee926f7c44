/* SPDX-License-Identifier: Apache-2.0 */

/*
 * XMSS's hash functions, laid out block by block. D is the domain's number and | a block border:
 *
 *          n = 32                                n = 24
 *   PRF    D seed | address pad                  D seed address pad | length
 *   F      D key | value pad                     D key value pad
 *   H      D key | left right | pad              D key left right[0..2] | right[3..5] pad
 *
 * Each digest is written straight into the block that reads it. With n = 24 its two spare words
 * spill into the next field, so fields are filled from left to right.
 */

#include "xmss_hash.h"

#ifdef MKB_XMSS_TUNED

/* The pairs of words of PRF's variable block that come before MKB_XMSS_ADDRESS_STEP. */
#define FIXED_PAIRS_32 3
#define FIXED_PAIRS_24 6

/* What mkb_sha256_start() makes of the eight zero words that start F for n = 32. */
static const struct mkb_sha256_head f_head = {
	{0x5e498fb3, 0x965ecae2, 0x6bb2da87, 0x489fc27e, 0x9426ec60, 0x79c76dda, 0x9d120f96,
	 0x2cab14aa},
	4,
};

/* Written out, since compilers do not unroll loops when they optimise for size. */
static inline void xor_6(uint32_t *out, const uint32_t *a, const uint32_t *b)
{
	out[0] = a[0] ^ b[0];
	out[1] = a[1] ^ b[1];
	out[2] = a[2] ^ b[2];
	out[3] = a[3] ^ b[3];
	out[4] = a[4] ^ b[4];
	out[5] = a[5] ^ b[5];
}

static inline void xor_8(uint32_t *out, const uint32_t *a, const uint32_t *b)
{
	xor_6(out, a, b);
	out[6] = a[6] ^ b[6];
	out[7] = a[7] ^ b[7];
}

/* For parents, which are too few to be worth that room. */
MKB_OWN_FRAME static void mask_children(uint32_t *masks, const uint32_t *left,
					const uint32_t *right, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		masks[i] ^= left[i];
		masks[words + i] ^= right[i];
	}
}

static inline void set_domain_32(uint32_t block[16], enum mkb_xmss_domain domain)
{
	block[0] = block[1] = block[2] = block[3] = block[4] = block[5] = block[6] = 0;
	block[7] = (uint32_t)domain;
}

static inline void pad_96(uint32_t block[16])
{
	block[8] = MKB_SHA256_PAD_WORD;
	block[9] = block[10] = block[11] = block[12] = block[13] = block[14] = 0;
	block[15] = 96 * 8;
}

static inline void prf_32(struct mkb_xmss_hash *hash, uint32_t out[8], uint32_t mask,
			  const struct mkb_sha256_head *head)
{
	mkb_xmss_address(hash)[MKB_XMSS_ADDRESS_MASK] = mask;
	mkb_sha256_end_96(out, hash->prf, mkb_xmss_address(hash), head);
}

static inline void prf_24(struct mkb_xmss_hash *hash, uint32_t out[8], uint32_t mask,
			  const struct mkb_sha256_head *head)
{
	mkb_xmss_address(hash)[MKB_XMSS_ADDRESS_MASK] = mask;
	mkb_sha256_resume(out, mkb_sha256_iv, hash->prf + 1, head);
	mkb_sha256_end_60(out, out);
}

static inline void start_prf(struct mkb_xmss_hash *hash, struct mkb_sha256_head *head)
{
	if (hash->words == 8) {
		mkb_sha256_start(head, hash->prf, mkb_xmss_address(hash), FIXED_PAIRS_32);
	} else {
		mkb_sha256_start(head, mkb_sha256_iv, hash->prf + 1, FIXED_PAIRS_24);
	}
}

void mkb_xmss_hash_init(struct mkb_xmss_hash *hash, const uint8_t *seed, unsigned int words)
{
	uint32_t *block = hash->prf + 1;

	hash->words = (uint8_t)words;
	hash->failed = false;
	if (words == 8) {
		set_domain_32(block, MKB_XMSS_PRF);
		mkb_get_words(block + 8, seed, 8);
		mkb_sha256_compress(hash->prf, mkb_sha256_iv, block);
		pad_96(mkb_xmss_address(hash));
	} else {
		block[0] = MKB_XMSS_PRF;
		mkb_get_words(block + 1, seed, 6);
		block[15] = MKB_SHA256_PAD_WORD;
	}
}

void mkb_xmss_chain(struct mkb_xmss_hash *hash, uint32_t node[8], unsigned int from,
		    unsigned int to)
{
	uint32_t *step = mkb_xmss_address(hash) + MKB_XMSS_ADDRESS_STEP;
	struct mkb_sha256_head head;
	uint32_t block[16];

	if (from >= to) {
		return;
	}
	start_prf(hash, &head);
	if (hash->words == 8) {
		uint32_t *work = block + 8;
		uint32_t value[16];

		set_domain_32(block, MKB_XMSS_F);
		pad_96(value);
		for (*step = from; *step < to; (*step)++) {
			prf_32(hash, work, 1, &head);
			xor_8(value, node, work);
			prf_32(hash, work, 0, &head);
			mkb_sha256_resume(work, mkb_sha256_iv, block, &f_head);
			mkb_sha256_end_96(node, work, value, NULL);
		}
	} else {
		block[0] = MKB_XMSS_F;
		block[15] = 52 * 8;
		for (*step = from; *step < to; (*step)++) {
			prf_24(hash, block + 1, 0, &head);
			prf_24(hash, block + 7, 1, &head);
			xor_6(block + 7, block + 7, node);
			block[13] = MKB_SHA256_PAD_WORD;
			block[14] = 0;
			mkb_sha256_compress(node, mkb_sha256_iv, block);
		}
	}
}

void mkb_xmss_parent(struct mkb_xmss_hash *hash, uint32_t out[8], const uint32_t left[8],
		     const uint32_t right[8])
{
	struct mkb_sha256_head head;
	uint32_t buffer[24];

	start_prf(hash, &head);
	if (hash->words == 8) {
		uint32_t *children = buffer + 8;

		set_domain_32(buffer, MKB_XMSS_H);
		prf_32(hash, buffer + 8, 0, &head);
		mkb_sha256_compress(buffer, mkb_sha256_iv, buffer);
		prf_32(hash, children, 1, &head);
		prf_32(hash, children + 8, 2, &head);
		mask_children(children, left, right, 8);
		mkb_sha256_compress(out, buffer, children);
		mkb_sha256_end_128(out, out);
	} else {
		buffer[0] = MKB_XMSS_H;
		prf_24(hash, buffer + 1, 0, &head);
		prf_24(hash, buffer + 7, 1, &head);
		prf_24(hash, buffer + 13, 2, &head);
		mask_children(buffer + 7, left, right, 6);
		mkb_sha256_compress(out, mkb_sha256_iv, buffer);
		mkb_copy_words(buffer, buffer + 16, 3);
		buffer[3] = MKB_SHA256_PAD_WORD;
		mkb_zero_words(buffer + 4, 11);
		buffer[15] = 76 * 8;
		mkb_sha256_compress(out, out, buffer);
	}
}

#endif /* MKB_XMSS_TUNED */

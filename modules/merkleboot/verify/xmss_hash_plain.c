/* SPDX-License-Identifier: Apache-2.0 */

/* XMSS's hash functions as the standards write them: for a library, and for the small build. */

#include "xmss_hash.h"

#ifndef MKB_XMSS_TUNED

/* `out` starts with SHA-256(domain || key || input) afterwards, and with F's or H's key before. */
static void keyed_hash(struct mkb_xmss_hash *hash, uint8_t out[MKB_SHA256_SIZE],
		       enum mkb_xmss_domain domain, const uint8_t *input)
{
	const size_t n = 4U * hash->words;
	struct mkb_sha256 sha;

	mkb_xmss_stream(&sha, domain, hash->words);
	mkb_sha256_update(&sha, domain == MKB_XMSS_PRF ? hash->seed : out, n);
	mkb_sha256_update(&sha, input,
			  domain == MKB_XMSS_PRF ? 32
			  : domain == MKB_XMSS_F ? n
						 : 2 * n);
	hash->failed |= !mkb_sha256_final(&sha, out);
}

static void prf(struct mkb_xmss_hash *hash, uint8_t out[MKB_SHA256_SIZE], uint32_t mask)
{
	mkb_xmss_address(hash)[MKB_XMSS_ADDRESS_MASK] = mask;
	mkb_put_words(out, mkb_xmss_address(hash), 8);
	keyed_hash(hash, out, MKB_XMSS_PRF, out);
}

/* F of one node, or H of two: each is masked, and the key is PRF's first output. */
static void masked_hash(struct mkb_xmss_hash *hash, uint32_t out[8], const uint32_t *first,
			const uint32_t *second)
{
	const unsigned int count = second == NULL ? 1 : 2;
	uint8_t input[2 * MKB_SHA256_SIZE];
	uint8_t *key = (uint8_t *)out;
	size_t size = 0;

	/* The key comes last, since `out` may be a node. With one call, prf() needs no frame. */
	for (unsigned int i = 0;; i++) {
		const uint32_t *node = i == 0 ? first : second;

		prf(hash, i < count ? input + size : key, i < count ? i + 1 : 0);
		if (i == count) {
			break;
		}
		for (unsigned int j = 0; j < hash->words; j++, size += 4) {
			mkb_put_be32(input + size, mkb_get_be32(input + size) ^ node[j]);
		}
	}
	keyed_hash(hash, key, count == 1 ? MKB_XMSS_F : MKB_XMSS_H, input);
	mkb_get_words(out, key, 8);
}

void mkb_xmss_hash_init(struct mkb_xmss_hash *hash, const uint8_t *seed, unsigned int words)
{
	hash->seed = seed;
	hash->words = (uint8_t)words;
	hash->failed = false;
}

void mkb_xmss_chain(struct mkb_xmss_hash *hash, uint32_t node[8], unsigned int from,
		    unsigned int to)
{
	for (unsigned int step = from; step < to; step++) {
		mkb_xmss_address(hash)[MKB_XMSS_ADDRESS_STEP] = step;
		masked_hash(hash, node, node, NULL);
	}
}

void mkb_xmss_parent(struct mkb_xmss_hash *hash, uint32_t out[8], const uint32_t left[8],
		     const uint32_t right[8])
{
	masked_hash(hash, out, left, right);
}

#endif /* !MKB_XMSS_TUNED */

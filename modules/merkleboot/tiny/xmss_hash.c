/* SPDX-License-Identifier: Apache-2.0 */

/*
 * In place of verify/xmss_hash_plain.c, in less RAM: a verifier has no more use for the nodes that
 * it hashes, so they are masked where they lie.
 */

#include "../verify/xmss_hash.h"

/* `out` becomes SHA-256(domain || key || first || second). PRF's key is the seed; else `out` is. */
MKB_OWN_FRAME static void keyed_hash(const struct mkb_xmss_hash *hash, uint8_t out[MKB_SHA256_SIZE],
				     enum mkb_xmss_domain domain, const void *first,
				     const void *second)
{
	const size_t n = 4U * hash->words;
	struct mkb_sha256 sha;

	mkb_xmss_stream(&sha, domain, hash->words);
	mkb_sha256_update(&sha, domain == MKB_XMSS_PRF ? hash->seed : out, n);
	mkb_sha256_update(&sha, first, domain == MKB_XMSS_PRF ? sizeof(hash->address) : n);
	mkb_sha256_update(&sha, second, second == NULL ? 0 : n);
	mkb_sha256_finish(&sha, out);
}

static void prf(struct mkb_xmss_hash *hash, uint8_t out[MKB_SHA256_SIZE], uint8_t key_and_mask)
{
	hash->address[MKB_XMSS_ADDRESS_MASK] = key_and_mask;
	mkb_put_words(out, hash->address, 8);
	keyed_hash(hash, out, MKB_XMSS_PRF, out, NULL);
}

/* Without a right child, this is F of the left. */
void mkb_xmss_parent(struct mkb_xmss_hash *hash, uint32_t out[8], const uint32_t left[8],
		     const uint32_t right[8])
{
	uint8_t bytes[MKB_SHA256_SIZE];

	for (uint8_t i = 0; i < 2; i++) {
		uint32_t *node = (uint32_t *)(i == 0 ? left : right);

		if (node == NULL) {
			break;
		}
		prf(hash, bytes, i + 1U);
		mkb_put_words((uint8_t *)node, node, 8);
		for (uint8_t j = 0; j < sizeof(bytes); j++) {
			((uint8_t *)node)[j] ^= bytes[j];
		}
	}
	prf(hash, bytes, 0);
	keyed_hash(hash, bytes, right == NULL ? MKB_XMSS_F : MKB_XMSS_H, left, right);
	mkb_get_words(out, bytes, 8);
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
		hash->address[MKB_XMSS_ADDRESS_STEP] = step;
		mkb_xmss_parent(hash, node, node, NULL);
	}
}

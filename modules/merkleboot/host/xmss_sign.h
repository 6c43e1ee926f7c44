/* SPDX-License-Identifier: Apache-2.0 */

/*
 * XMSS and XMSS^MT key generation and signing, in pieces that can run in parallel. These functions
 * keep no state: the caller keeps the tree, and sees to it that a leaf signs once.
 */

#ifndef MKB_HOST_XMSS_SIGN_H_
#define MKB_HOST_XMSS_SIGN_H_

#include "../verify/xmss.h"
#include "search.h"

struct mkb_xmss_signer {
	/* Only the message's hash reads the root, so key generation can leave it blank. */
	struct mkb_xmss_key key;
	/* SK_SEED, then SK_PRF: n bytes each. */
	const uint8_t *secret;
};

/* One tree of a key. Layer 0 is the bottom one. */
struct mkb_xmss_tree {
	uint64_t number;
	unsigned int layer;
};

/* Writes `count` leaves of n bytes, from number `first`. */
void mkb_xmss_leaves(const struct mkb_xmss_signer *signer, struct mkb_xmss_tree tree,
		     uint32_t first, uint32_t count, uint8_t *leaves);

/* Writes the parents, from number `first` of their row, of 2 * `count` children at `height`. */
void mkb_xmss_parents(const struct mkb_xmss_key *key, struct mkb_xmss_tree tree,
		      unsigned int height, uint32_t first, uint32_t count, const uint8_t *children,
		      uint8_t *parents);

/* The size of a one-time signature: a node for each chain. */
static inline size_t mkb_xmss_one_time_size(const struct mkb_xmss_key *key)
{
	return 4U * key->words * mkb_xmss_chains(key->words);
}

/* Writes a leaf's one-time signature of n bytes, such as the root of a tree below. */
void mkb_xmss_sign_node(const struct mkb_xmss_signer *signer, struct mkb_xmss_tree tree,
			uint32_t leaf, const uint8_t *node, uint8_t *signature);

/* Writes the leaf that a verifier computes from such a signature. */
void mkb_xmss_implied_leaf(const struct mkb_xmss_key *key, struct mkb_xmss_tree tree, uint32_t leaf,
			   const uint8_t *node, const uint8_t *signature, uint8_t *implied);

/* Writes the index, the randomizer and the one-time signature. Returns false if SHA-256 failed. */
MKB_MUST_CHECK bool mkb_xmss_sign(const struct mkb_xmss_signer *signer, uint64_t index,
				  const uint8_t *message, size_t size, uint8_t *signature);

/* r = PRF(SK_PRF, index), in the first n bytes. Returns false if SHA-256 failed. */
MKB_MUST_CHECK bool mkb_xmss_randomizer(const struct mkb_xmss_signer *signer, uint64_t index,
					uint8_t randomizer[MKB_SHA256_SIZE]);

/*
 * Finds, among `count` counters from `first`, the lowest of those that make digest || counter
 * cheapest to verify. The digest is whole words, and a counter is written big-endian. Returns false
 * if SHA-256 failed.
 */
MKB_MUST_CHECK bool mkb_xmss_search(const struct mkb_xmss_signer *signer, uint64_t index,
				    const uint8_t *digest, size_t digest_size, uint64_t first,
				    uint64_t count, struct mkb_try *best);

#endif /* MKB_HOST_XMSS_SIGN_H_ */

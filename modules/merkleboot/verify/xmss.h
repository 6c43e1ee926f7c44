/* SPDX-License-Identifier: Apache-2.0 */

/* The parts of XMSS and XMSS^MT (RFC 8391) that the verifier and the signer share. */

#ifndef MKB_VERIFY_XMSS_H_
#define MKB_VERIFY_XMSS_H_

#include "scheme.h"
#include "xmss_hash.h"

#define MKB_XMSS_CHECKSUM_DIGITS 3U
/* WOTS+'s len for w = 16 and n = 4 * words (RFC 8391, 3.1.1). */
#define MKB_XMSS_CHAINS(words)   (8 * (words) + MKB_XMSS_CHECKSUM_DIGITS)

/* A public key, checked and taken apart. The pointers lead into its raw bytes. */
struct mkb_xmss_key {
	const uint8_t *root;
	const uint8_t *seed;
	/* n / 4 */
	uint8_t words;
	/* Of one tree. */
	uint8_t height;
	uint8_t layers;
	/* The bytes that the index takes in a signature. */
	uint8_t index_size;
};

/* A message's digest and checksum: the position that a signature reveals on each chain. */
struct mkb_xmss_digits {
	uint8_t packed[MKB_SHA256_SIZE + 2];
};

/* The nodes of an unfinished L-tree that wait for a right sibling: at most 6, for 67 chains. */
struct mkb_xmss_ltree {
	uint32_t waiting[6][8];
	uint8_t count;
};

MKB_MUST_CHECK bool mkb_xmss_parse_key(struct mkb_xmss_key *key, const struct mkb_key *raw);

static inline unsigned int mkb_xmss_chains(unsigned int words)
{
	return MKB_XMSS_CHAINS(words);
}

/* Starts H_msg (RFC 8391, 4.1.9); the message comes next. */
void mkb_xmss_start_message(struct mkb_sha256 *sha, const struct mkb_xmss_key *key,
			    const uint8_t *randomizer, uint64_t index);

/* Puts H_msg at the start of `digits`. Returns false if the SHA-256 back end failed. */
MKB_MUST_CHECK static inline bool mkb_xmss_hash_message(struct mkb_xmss_digits *digits,
							const struct mkb_xmss_key *key,
							const uint8_t *randomizer, uint64_t index,
							const uint8_t *message, size_t size)
{
	struct mkb_sha256 sha;

	mkb_xmss_start_message(&sha, key, randomizer, index);
	mkb_sha256_update(&sha, message, size);
	return mkb_sha256_final(&sha, digits->packed);
}

/* Completes `digits`, whose first n bytes are what a one-time key signs. */
void mkb_xmss_add_checksum(struct mkb_xmss_digits *digits, unsigned int words);

static inline unsigned int mkb_xmss_digit(const struct mkb_xmss_digits *digits, unsigned int chain)
{
	return (unsigned int)digits->packed[chain / 2] >> (chain % 2 == 0 ? 4 : 0) & 0xFU;
}

/*
 * Feeds the end of each chain, in order from 0, to a leaf's L-tree (RFC 8391, 4.1.5). After the
 * last chain, `node` is the leaf. Inline, because a frame of its own would be on the deepest path.
 */
static inline void mkb_xmss_ltree_add(struct mkb_xmss_hash *hash, struct mkb_xmss_ltree *ltree,
				      uint32_t leaf, unsigned int chain, uint32_t node[8])
{
	const bool last = chain + 1 == mkb_xmss_chains(hash->words);
	unsigned int index = chain;

	if (chain == 0) {
		ltree->count = 0;
	}
	/* A right child joins its sibling. The last node of a row rises even without one. */
	for (unsigned int height = 0; index % 2 == 1 || (last && index > 0); height++, index /= 2) {
		if (index % 2 == 1) {
			mkb_xmss_set_address(hash, MKB_XMSS_LTREE, leaf, height, index / 2);
			mkb_xmss_parent(hash, node, ltree->waiting[--ltree->count], node);
		}
	}
	if (!last) {
		mkb_copy_words(ltree->waiting[ltree->count++], node, 8);
	}
}

#endif /* MKB_VERIFY_XMSS_H_ */

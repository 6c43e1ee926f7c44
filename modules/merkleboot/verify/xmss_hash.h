/* SPDX-License-Identifier: Apache-2.0 */

/*
 * XMSS's keyed hash functions (RFC 8391, 5.1; SP 800-208, 5.1 and 5.2), over nodes held as words.
 *
 * xmss_hash_tuned.c builds them on the compression function, xmss_hash_plain.c on any
 * SHA-256. A node always has room for 8 words; with n = 24 the last two mean nothing.
 */

#ifndef MKB_VERIFY_XMSS_HASH_H_
#define MKB_VERIFY_XMSS_HASH_H_

#include "../hash/compress.h"

#if defined(MKB_SHA256_HAS_COMPRESS) && !defined(MKB_SMALL)
#define MKB_XMSS_TUNED
#endif

#define MKB_XMSS_CHAIN_END 15U

/* The number that starts each function's input, in 32 bytes for n = 32 and in 4 for n = 24. */
enum mkb_xmss_domain {
	MKB_XMSS_F,
	MKB_XMSS_H,
	MKB_XMSS_H_MSG,
	MKB_XMSS_PRF,
	MKB_XMSS_PRF_KEYGEN,
};

/* RFC 8391, 2.5 */
enum mkb_xmss_address_type {
	MKB_XMSS_OTS,
	MKB_XMSS_LTREE,
	MKB_XMSS_TREE,
};

#define MKB_XMSS_ADDRESS_STEP 6
#define MKB_XMSS_ADDRESS_MASK 7

struct mkb_xmss_hash {
#ifdef MKB_XMSS_TUNED
	/*
	 * Words 8 to 15 are the address, and the rest of PRF's input lies around it: for n = 32,
	 * the state after its first block, and the padding; for n = 24, that block, from word 1.
	 */
	uint32_t prf[24];
#else
	uint32_t address[8];
	const uint8_t *seed;
#endif
	/* n / 4 */
	uint8_t words;
	/* Set, and never cleared, when the SHA-256 back end fails. */
	bool failed;
};

static inline uint32_t *mkb_xmss_address(struct mkb_xmss_hash *hash)
{
#ifdef MKB_XMSS_TUNED
	return hash->prf + 8;
#else
	return hash->address;
#endif
}

/* Layer 0 is the bottom one, and plain XMSS's only tree is its number 0. */
static inline void mkb_xmss_set_tree(struct mkb_xmss_hash *hash, unsigned int layer, uint64_t tree)
{
	uint32_t *address = mkb_xmss_address(hash);

	address[0] = layer;
	address[1] = (uint32_t)(tree >> 32);
	address[2] = (uint32_t)tree;
}

/* Addresses a chain as (OTS, leaf, chain, 0), or a parent as (type, leaf or 0, height, index). */
static inline void mkb_xmss_set_address(struct mkb_xmss_hash *hash, enum mkb_xmss_address_type type,
					uint32_t leaf, uint32_t row, uint32_t column)
{
	uint32_t *address = mkb_xmss_address(hash);

	address[3] = (uint32_t)type;
	address[4] = leaf;
	address[5] = row;
	address[6] = column;
}

/* Leaves the address unset. `seed` must outlive `hash`. */
void mkb_xmss_hash_init(struct mkb_xmss_hash *hash, const uint8_t *seed, unsigned int words);

/* Moves `node` along the addressed chain from position `from` to `to` (RFC 8391, 3.1.2). */
void mkb_xmss_chain(struct mkb_xmss_hash *hash, uint32_t node[8], unsigned int from,
		    unsigned int to);

/* RAND_HASH (RFC 8391, 4.1.4) for the addressed parent. `out` may be either child. */
void mkb_xmss_parent(struct mkb_xmss_hash *hash, uint32_t out[8], const uint32_t left[8],
		     const uint32_t right[8]);

/* Starts a stream with the number of its domain. */
static inline void mkb_xmss_stream(struct mkb_sha256 *sha, enum mkb_xmss_domain domain,
				   unsigned int words)
{
#ifdef MKB_SHA256_AVR_STREAM
	mkb_sha256_init_number(sha, words == 8 ? 32 : 4, (uint8_t)domain);
#else
	static const uint8_t zeros[31] = {0};
	const uint8_t number = (uint8_t)domain;

	mkb_sha256_init(sha);
	mkb_sha256_update(sha, zeros, words == 8 ? 31 : 3);
	mkb_sha256_update(sha, &number, 1);
#endif
}

#endif /* MKB_VERIFY_XMSS_HASH_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* The parts of an LMS tree (RFC 8554, 5) that its verifiers and the signer share. */

#ifndef MKB_VERIFY_LMS_H_
#define MKB_VERIFY_LMS_H_

#include "../hash/compress.h"
#include "ots.h"
#include "scheme.h"

/* A public key is the tree's type, the one-time type, the identifier I, and the root. */
#define MKB_LMS_TYPES_SIZE   8U
#define MKB_LMS_ID_SIZE      16U
#define MKB_LMS_PREFIX_SIZE  (MKB_LMS_ID_SIZE + 6U)
#define MKB_LMS_MAX_KEY_SIZE (MKB_LMS_TYPES_SIZE + MKB_LMS_ID_SIZE + MKB_SHA256_SIZE)

enum mkb_lms_domain {
	MKB_LMS_ONE_TIME_KEY = 0x80,
	MKB_LMS_MESSAGE,
	MKB_LMS_LEAF,
	MKB_LMS_PARENT,
};

/* A public key, checked and taken apart. */
struct mkb_lms_key {
	const uint8_t *raw;
	struct mkb_ots ots;
	uint8_t height;
};

/* Reads only the key's types; the caller checks its size. */
MKB_MUST_CHECK bool mkb_lms_parse_key(struct mkb_lms_key *key, const struct mkb_encoding *encoding,
				      const uint8_t raw[MKB_LMS_TYPES_SIZE]);

static inline size_t mkb_lms_key_size(const struct mkb_lms_key *key)
{
	return MKB_LMS_TYPES_SIZE + MKB_LMS_ID_SIZE + key->ots.n;
}

/* Parses a whole key, which must have the size that its types give. */
MKB_MUST_CHECK static inline bool mkb_lms_load_key(struct mkb_lms_key *key,
						   const struct mkb_encoding *encoding,
						   const uint8_t *raw, size_t size)
{
	return size >= MKB_LMS_TYPES_SIZE && mkb_lms_parse_key(key, encoding, raw) &&
	       size == mkb_lms_key_size(key);
}

/* Leaf number, one-time type, randomizer, a node for each chain, tree type, path. */
static inline mkb_offset mkb_lms_signature_size(const struct mkb_lms_key *key)
{
	return 12 + (mkb_offset)key->ots.n * (1 + mkb_ots_chains(&key->ots) + key->height);
}

/* Every hash but a chain's starts with I, a number, and its domain's byte twice. */
static inline void mkb_lms_prefix(uint8_t prefix[MKB_LMS_PREFIX_SIZE],
				  const struct mkb_lms_key *key, uint32_t number,
				  enum mkb_lms_domain domain)
{
	mkb_copy(prefix, key->raw + MKB_LMS_TYPES_SIZE, MKB_LMS_ID_SIZE);
	mkb_put_be32(prefix + MKB_LMS_ID_SIZE, number);
	prefix[MKB_LMS_ID_SIZE + 4] = prefix[MKB_LMS_ID_SIZE + 5] = (uint8_t)domain;
}

/* Starts a stream with that prefix. */
void mkb_lms_stream(struct mkb_sha256 *sha, const struct mkb_lms_key *key, uint32_t number,
		    enum mkb_lms_domain domain);

/*
 * Hashes the prefix, n bytes of `first` and `size` bytes of `second`: a message, a leaf
 * or a parent. `out` may be an input. Returns false if the SHA-256 back end failed.
 */
MKB_MUST_CHECK bool mkb_lms_hash(uint8_t out[MKB_SHA256_SIZE], const struct mkb_lms_key *key,
				 uint32_t number, enum mkb_lms_domain domain, const uint8_t *first,
				 const uint8_t *second, size_t size);

/* The chains of one leaf. */
struct mkb_lms_chains {
#ifdef MKB_SHA256_HAS_COMPRESS
	/* A step's only block: I, the leaf, three bytes for chain and step, the node, padding. */
	uint32_t block[16];
	struct mkb_sha256_head head;
#else
	/* What comes before the node: I, the leaf, and three bytes for chain and step. */
	uint8_t prefix[MKB_LMS_PREFIX_SIZE + 1];
	uint32_t node[8];
#endif
	uint8_t words;
	uint8_t step_bits;
	/* Set, and never cleared, when the SHA-256 back end fails. */
	bool failed;
};

/* Room for a node, for a caller that is short of stack. Any mkb_lms_chain() may overwrite it. */
static inline uint32_t *mkb_lms_spare_node(struct mkb_lms_chains *chains)
{
#ifdef MKB_SHA256_HAS_COMPRESS
	return chains->block + 6;
#else
	return chains->node;
#endif
}

void mkb_lms_open_chains(struct mkb_lms_chains *chains, const struct mkb_lms_key *key,
			 uint32_t leaf);

/* Moves `node`, which holds n bytes, `steps` along a chain from position `from`. */
#ifdef MKB_SHA256_HAS_COMPRESS
/* With chain and position as one number, so that the arguments fit four registers. */
void mkb_lms_steps(struct mkb_lms_chains *chains, uint32_t node[8], uint32_t label,
		   unsigned int steps);

static inline void mkb_lms_chain(struct mkb_lms_chains *chains, uint32_t node[8],
				 unsigned int chain, unsigned int from, unsigned int steps)
{
	if (steps != 0) {
		mkb_lms_steps(chains, node, (uint32_t)chain << chains->step_bits | from, steps);
	}
}
#else
void mkb_lms_chain(struct mkb_lms_chains *chains, uint32_t node[8], unsigned int chain,
		   unsigned int from, unsigned int steps);
#endif

/* Under one tree, with the encoding of its key's scheme. */
MKB_MUST_CHECK mkb_result mkb_lms_verify(const struct mkb_key *tree, const uint8_t *message,
					 size_t message_size, const struct mkb_source *signature);

#endif /* MKB_VERIFY_LMS_H_ */

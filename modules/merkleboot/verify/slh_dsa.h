/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The parts of SLH-DSA (FIPS 205) that the verifier and the signer share. Its one-time signatures
 * have XMSS's digits and checksum.
 */

#ifndef MKB_VERIFY_SLH_DSA_H_
#define MKB_VERIFY_SLH_DSA_H_

#include "slh_dsa_hash.h"
#include "xmss.h"

#define MKB_SLH_DSA_CHAINS MKB_XMSS_CHAINS(MKB_SLH_DSA_WORDS)

/* A public key, checked and taken apart. The pointers lead into its raw bytes. */
struct mkb_slh_dsa_key {
	const uint8_t *seed;
	const uint8_t *root;
	/* The standard's h', d, a and k. */
	uint8_t height;
	uint8_t layers;
	uint8_t fors_height;
	uint8_t fors_trees;
};

/* What a message's digest chooses: a leaf of the bottom layer, and leaves in its FORS trees. */
struct mkb_slh_dsa_choice {
	uint64_t tree;
	unsigned int leaf;
	/* The two outputs of MGF1 that H_msg is cut from. */
	uint8_t digest[2 * MKB_SHA256_SIZE];
};

MKB_MUST_CHECK bool mkb_slh_dsa_parse_key(struct mkb_slh_dsa_key *key, const struct mkb_key *raw);

/* Adds a message to a stream, as pure mode frames it with an empty context (FIPS 205, 10.2.1). */
void mkb_slh_dsa_add_message(struct mkb_sha256 *sha, const uint8_t *message, size_t size);

/* H_msg, split up (FIPS 205, 9.3). Returns false if the SHA-256 back end failed. */
MKB_MUST_CHECK bool mkb_slh_dsa_choose(struct mkb_slh_dsa_choice *choice,
				       const struct mkb_slh_dsa_key *key, const uint8_t *randomizer,
				       const uint8_t *message, size_t size);

/* The chosen leaf of one FORS tree, counted across all of them. */
unsigned int mkb_slh_dsa_fors_leaf(const struct mkb_slh_dsa_choice *choice,
				   const struct mkb_slh_dsa_key *key, unsigned int fors_tree);

#endif /* MKB_VERIFY_SLH_DSA_H_ */

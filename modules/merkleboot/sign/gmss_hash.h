/* SPDX-License-Identifier: Apache-2.0 */

/* Every hash that the GMSS signer computes. Nodes and seeds have n bytes. */

#ifndef MKB_SIGN_GMSS_HASH_H_
#define MKB_SIGN_GMSS_HASH_H_

#include "gmss_state.h"

/* For a call that fails only on a malformed type or with a library's SHA-256; we have neither. */
#define MKB_GMSS_CANNOT_FAIL(call) ((void)!(call))

/* A tree's identifier and the seed of its leaf 0, for a layer at the state's index. */
void mkb_gmss_derive_tree(struct mkb_gmss_head *head, unsigned int layer,
			  uint8_t id[MKB_LMS_ID_SIZE], uint8_t *seed);

/* Replaces the seed of `leaf` with the next leaf's. There is no way back. */
void mkb_gmss_next_seed(const struct mkb_lms_key *key, uint32_t leaf, uint8_t *seed);

void mkb_gmss_randomizer(const struct mkb_lms_key *key, uint32_t leaf, const uint8_t *seed,
			 uint8_t *randomizer);

/* For the note of `leaf`, whose value is `node`. */
void mkb_gmss_make_note(struct mkb_gmss_note *note, const struct mkb_lms_key *key, uint32_t leaf,
			const uint8_t *seed, const uint8_t *node);
bool mkb_gmss_is_genuine(const struct mkb_gmss_note *note, const struct mkb_lms_key *key,
			 uint32_t leaf, const uint8_t *seed);

/* The traversal's callback, with a struct mkb_lms_key as its context. */
void mkb_gmss_parent(const void *context, uint8_t *out, const uint8_t *left, const uint8_t *right,
		     unsigned int height, uint32_t index);

/*
 * The walks over a leaf's chains. Each does as many chain steps as `*budget` allows and takes them
 * off it, keeps its place in `work`, and returns true once it is through.
 */

/* Computes a leaf. */
bool mkb_gmss_walk_leaf(struct mkb_gmss_work *work, const struct mkb_lms_key *key, uint32_t leaf,
			const uint8_t *seed, uint8_t *out, uint32_t *budget);

/* Fills in the chains of a link that has its leaf number, randomizer and public key. */
bool mkb_gmss_walk_sign(struct mkb_gmss_work *work, const struct mkb_lms_key *key,
			const uint8_t *seed, uint8_t *link, uint32_t *budget);

/* Computes the leaf that a verifier would get from that link. */
bool mkb_gmss_walk_verify(struct mkb_gmss_work *work, const struct mkb_lms_key *key, uint8_t *link,
			  uint8_t *out, uint32_t *budget);

/* The most that a leaf takes, or a link's two walks together. */
static inline uint32_t mkb_gmss_walk_cost(const struct mkb_lms_key *key)
{
	return mkb_ots_chains(&key->ots) * ((uint32_t)key->ots.last + 2);
}

#endif /* MKB_SIGN_GMSS_HASH_H_ */

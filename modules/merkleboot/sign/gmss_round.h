/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A round is what a layer does while one of its leaves is in use: the offline part in "Merkle
 * Signatures with Virtually Unlimited Signature Capacity" (Buchmann et al.), section 2.4. It can
 * stop after any chain step, so that it can be spread over all the signatures under that leaf.
 */

#ifndef MKB_SIGN_GMSS_ROUND_H_
#define MKB_SIGN_GMSS_ROUND_H_

#include "gmss_state.h"

/* The bottom layer goes from RETIRE to UPDATE, and any other from BUILD to VERIFY. */
enum mkb_gmss_phase {
	/* Takes what the path needs from the leaf in use, and forgets its seed. */
	MKB_GMSS_RETIRE,
	/* Adds a leaf to the tree after next. After the last one, the trees move up a slot. */
	MKB_GMSS_BUILD,
	/* Moves the path on to the next leaf, */
	MKB_GMSS_PATH,
	/* and computes leaves for later paths. */
	MKB_GMSS_UPDATE,
	/* The next leaf signs the next tree of the layer below, */
	MKB_GMSS_SIGN,
	/* and once that link verifies, its seed is forgotten. */
	MKB_GMSS_VERIFY,
	MKB_GMSS_DONE,
};

/* Starts a new tree in the building slot. */
void mkb_gmss_start_tree(const struct mkb_gmss_layer *layer);

/* MKB_GMSS_BUILD alone. Returns true once that leaf is in the tree. */
bool mkb_gmss_build(const struct mkb_gmss_layer *layer, uint32_t leaf, uint32_t *budget);

/* Fixes what `leaf` of the tree in `slot` will sign, and how: that is all but the link's chains. */
void mkb_gmss_commit(const struct mkb_gmss_layer *layer, enum mkb_gmss_slot slot, uint32_t leaf,
		     const uint8_t *child_key);

/* Works on the round of `leaf`, up to the start of phase `until`. May be MKB_ERR_UNFINISHED. */
MKB_MUST_CHECK mkb_result mkb_gmss_round(const struct mkb_gmss_layer *layer, uint32_t leaf,
					 enum mkb_gmss_phase until, uint32_t *budget);

/* A budget for each signature that is sure to finish an upper layer's round in time. */
uint32_t mkb_gmss_slice(const struct mkb_gmss_layer *layer);

#endif /* MKB_SIGN_GMSS_ROUND_H_ */

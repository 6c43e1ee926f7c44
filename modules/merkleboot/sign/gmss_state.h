/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Where everything lies in a GMSS state. The stored structs have only bytes, so their layout is the
 * same on every machine; numbers are big-endian. Any change here is a new MKB_GMSS_VERSION.
 */

#ifndef MKB_SIGN_GMSS_STATE_H_
#define MKB_SIGN_GMSS_STATE_H_

#include "../store/count.h"
#include "gmss.h"
#include "lms_ots.h"
#include "traversal.h"

/* gmss_stored.h takes 2 and 3. */
#define MKB_GMSS_VERSION 1U

/* Stored first. The layers follow, from the top. */
struct mkb_gmss_head {
	uint8_t version;
	struct mkb_gmss_type type;
	/* 0 if the key is ready. Otherwise the layers from `renewing` - 1 down are getting new
	 * trees. */
	uint8_t renewing;
	/* The layer that is being built then, or the number of layers once only links are missing.
	 */
	uint8_t growing;
	uint8_t grown_leaves[4];
	struct mkb_count index;
	/* Gives each new tree its identifier and its seed, and moves on. */
	uint8_t generator[MKB_SHA256_SIZE];
	uint8_t upper_leaf[MKB_SHA256_SIZE];
};

/* Stored first in a layer: how far its round has come. */
struct mkb_gmss_work {
	uint8_t phase;
	uint8_t updates;
	/* A walk over a leaf's chains. `step` is 0 between chains, or else the position plus 1. */
	uint8_t chain[2];
	uint8_t step[2];
	uint8_t node[MKB_SHA256_SIZE];
	uint8_t hash_state[MKB_SHA256_SIZE];
	uint8_t hash_pending[MKB_SHA256_BLOCK_SIZE];
	/* The seed of the next leaf of the tree that is being built. */
	uint8_t build_seed[MKB_SHA256_SIZE];
	/* The last leaf to have signed. */
	uint8_t leaf[MKB_SHA256_SIZE];
};

/* The top layer has a single tree, which all three names stand for. */
enum mkb_gmss_slot {
	MKB_GMSS_CURRENT,
	MKB_GMSS_NEXT,
	MKB_GMSS_BUILDING,
};

/* A view of a layer. Its pointers are in the order of storage. */
struct mkb_gmss_layer {
	struct mkb_gmss_head *head;
	struct mkb_gmss_work *work;
	uint8_t *build_stack;
	uint8_t *trees;
	/*
	 * Not in the bottom layer. A link is an LMS signature and the public key that it signs. The
	 * first is part of today's signatures, and the second is being made.
	 */
	uint8_t *link;
	uint8_t *next_link;
	/* Optional, and not part of the state: for the leaf that is built next. */
	struct mkb_gmss_note *note;

	uint8_t types[MKB_LMS_TYPES_SIZE];
	struct mkb_lms_key key;
	struct mkb_traversal traversal;
	uint32_t tree_size;
	uint32_t link_size;
	uint8_t number;
	bool bottom;
	/* A leaf lasts for 2^shift signatures. */
	uint8_t shift;
};

/* A view of a tree, likewise. */
struct mkb_gmss_tree {
	uint8_t *public_key;
	uint8_t *root;
	/* Of the next leaf to sign. */
	uint8_t *seed;
	/* For each instance of the traversal, the seed of the leaf where it would start next. */
	uint8_t *ahead;
	/* And the seed of its next leaf. */
	uint8_t *active;
	struct mkb_traversal traversal;
	struct mkb_lms_key key;
};

/* The type must be valid. */
uint32_t mkb_gmss_state_size(const struct mkb_gmss_type *type);
/* Fills in all but the pointers. */
void mkb_gmss_describe_layer(struct mkb_gmss_layer *layer, const struct mkb_gmss_type *type,
			     unsigned int number);
void mkb_gmss_open_layer(struct mkb_gmss_layer *layer, uint8_t *state, unsigned int number);
void mkb_gmss_open_tree(struct mkb_gmss_tree *tree, const struct mkb_gmss_layer *layer,
			enum mkb_gmss_slot slot);

static inline uint32_t mkb_gmss_last_leaf(const struct mkb_gmss_layer *layer)
{
	return (UINT32_C(1) << layer->key.height) - 1;
}

/* The layer's leaf at `index`. */
static inline uint32_t mkb_gmss_digit(const struct mkb_gmss_layer *layer,
				      const struct mkb_count *index)
{
	return mkb_count_bits(index, layer->shift, layer->key.height);
}

#endif /* MKB_SIGN_GMSS_STATE_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The authentication paths of a Merkle tree, one after the other, for any hash: Algorithms 1 to 3
 * of "Faster Hash-Based Signatures with Bounded Leakage" (Eisenbarth, von Maurich and Ye). An
 * instance is one of its treehash instances.
 *
 * Parents come from a callback. Leaves are costly, so the traversal names the one that it needs and
 * the caller may take its time over it. All that lasts is in `memory`, as bytes that are the same
 * on every machine. Node i of a height covers the leaves from i * 2^height.
 */

#ifndef MKB_SIGN_TRAVERSAL_H_
#define MKB_SIGN_TRAVERSAL_H_

#include "../hash/bytes.h"

#define MKB_TRAVERSAL_MAX_NODE_SIZE 32U

enum mkb_traversal_kind {
	/* Keeps every leaf, and never computes one again. */
	MKB_TRAVERSAL_WHOLE,
	/* Eisenbarth, von Maurich and Ye: BDS with a cache of rightmost nodes. */
	MKB_TRAVERSAL_BALANCED,
	/* Buchmann, Dahmen and Schneider. */
	MKB_TRAVERSAL_BDS,
};

struct mkb_traversal {
	/* Makes node `index` of `height`. `out` may be either child. */
	void (*parent)(const void *context, uint8_t *out, const uint8_t *left, const uint8_t *right,
		       unsigned int height, uint32_t index);
	const void *context;
	/* mkb_traversal_size() bytes. They start with the current path, from the leaf up. */
	uint8_t *memory;
	enum mkb_traversal_kind kind;
	uint8_t node_size;
	uint8_t height;
	/* H - K: even, and at most height - 2. Right nodes from this height up are kept. 0 if
	 * whole. */
	uint8_t instances;
};

uint32_t mkb_traversal_size(const struct mkb_traversal *traversal);

/*
 * Sets up the path of leaf 0, given each leaf in turn in `node`. After the last, `node` is the
 * root. `stack` holds `height` nodes between the calls.
 */
void mkb_traversal_build(const struct mkb_traversal *traversal, uint8_t *stack, uint32_t leaf,
			 uint8_t *node);

/* Whether mkb_traversal_next() reads its `node`. */
static inline bool mkb_traversal_needs_leaf(const struct mkb_traversal *traversal, uint32_t leaf)
{
	return traversal->kind != MKB_TRAVERSAL_WHOLE && leaf % 2 == 0;
}

/*
 * Moves on from the path of `leaf`, which is not the last and has the value `node`. Returns a bit
 * for each instance h that this starts, at leaf + 1 + 3 * 2^h. An instance takes its leaves in
 * order.
 */
uint32_t mkb_traversal_next(const struct mkb_traversal *traversal, uint32_t leaf,
			    const uint8_t *node);

/* After each move, the instances must get this many updates, or as many as they need. */
unsigned int mkb_traversal_updates(const struct mkb_traversal *traversal);

/* Names the instance with the lowest tail node, and its next leaf. False if all are idle. */
bool mkb_treehash_select(const struct mkb_traversal *traversal, unsigned int *instance,
			 uint32_t *leaf);

/* Whether an instance is idle after `leaf`. If so, a seed that it keeps must be wiped. */
static inline bool mkb_traversal_ends_instance(unsigned int instance, uint32_t leaf)
{
	return ((leaf + 1) & ((UINT32_C(1) << instance) - 1)) == 0;
}

/* Gives `instance` its next leaf. `node` is overwritten. */
void mkb_treehash_update(const struct mkb_traversal *traversal, unsigned int instance,
			 uint8_t *node);

#endif /* MKB_SIGN_TRAVERSAL_H_ */

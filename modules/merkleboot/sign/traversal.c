/* SPDX-License-Identifier: Apache-2.0 */

#include "traversal.h"

/*
 * The arrays of nodes in memory, in order. A whole tree has AUTH, then its leaves. After the last
 * comes a word for each treehash instance: its next leaf, or 0 if it is idle. The leaves that an
 * instance has done say what it has on the stack: a node for each set bit of their number.
 */
enum array {
	AUTH,
	KEEP,
	/* The node that each instance has made. */
	NODE,
	/* Row h has the rightmost nodes below that one, of heights 0 to h - 1. */
	RIGHTMOST,
	STACK,
	RETAIN,
	END,
};

static unsigned int triangle(unsigned int rows)
{
	return rows * (rows - 1) / 2;
}

/* How many nodes are retained in the top `rows` heights below the root. */
static uint32_t retained(unsigned int rows)
{
	return (UINT32_C(1) << rows) - rows - 1;
}

static unsigned int stack_capacity(const struct mkb_traversal *t)
{
	return t->instances ? t->instances - 1U : 0;
}

static uint32_t start_of(const struct mkb_traversal *t, enum array array)
{
	const unsigned int m = t->instances;
	const uint32_t lengths[END] = {
		t->height,   t->height / 2U,    m,
		triangle(m), stack_capacity(t), retained(t->height - m),
	};
	uint32_t start = 0;

	for (unsigned int i = 0; i < (unsigned int)array; i++) {
		start += lengths[i];
	}
	return start;
}

static uint8_t *at(const struct mkb_traversal *t, enum array array, uint32_t index)
{
	return t->memory + (size_t)(start_of(t, array) + index) * t->node_size;
}

static uint8_t *kept_leaf(const struct mkb_traversal *t, uint32_t leaf)
{
	return at(t, AUTH, t->height + leaf);
}

/* `index` is odd and at least 3. */
static uint8_t *retained_node(const struct mkb_traversal *t, unsigned int height, uint32_t index)
{
	return at(t, RETAIN, retained(t->height - height - 1) + (index - 3) / 2);
}

static uint8_t *treehash_leaf(const struct mkb_traversal *t, unsigned int instance)
{
	return at(t, END, 0) + 4 * instance;
}

static uint32_t leaves_done(uint32_t next, unsigned int instance)
{
	return next & ((UINT32_C(1) << instance) - 1);
}

static unsigned int trailing_zeros(uint32_t value)
{
	unsigned int count = 0;

	for (; value % 2 == 0; value /= 2) {
		count++;
	}
	return count;
}

uint32_t mkb_traversal_size(const struct mkb_traversal *t)
{
	if (t->kind == MKB_TRAVERSAL_WHOLE) {
		return (t->height + (UINT32_C(1) << t->height)) * t->node_size;
	}
	return start_of(t, END) * t->node_size + 4U * t->instances;
}

/* Keeps a right node of a new tree wherever the first paths will look for it. */
static void collect(const struct mkb_traversal *t, unsigned int height, uint32_t index,
		    const uint8_t *node)
{
	const unsigned int row = trailing_zeros(index + 1) + height - 2;

	if (index == 1) {
		mkb_copy(at(t, AUTH, height), node, t->node_size);
	} else if (t->kind == MKB_TRAVERSAL_WHOLE) {
		return;
	} else if (height >= t->instances) {
		mkb_copy(retained_node(t, height, index), node, t->node_size);
	} else if (index == 3) {
		mkb_copy(at(t, NODE, height), node, t->node_size);
	} else if ((index & (index + 1)) == 0 && row < t->instances) {
		mkb_copy(at(t, RIGHTMOST, triangle(row) + height), node, t->node_size);
	}
}

void mkb_traversal_build(const struct mkb_traversal *t, uint8_t *stack, uint32_t leaf,
			 uint8_t *node)
{
	unsigned int height = 0;

	if (t->kind == MKB_TRAVERSAL_WHOLE) {
		mkb_copy(kept_leaf(t, leaf), node, t->node_size);
	}
	for (unsigned int instance = 0; leaf == 0 && instance < t->instances; instance++) {
		mkb_put_be32(treehash_leaf(t, instance), 0);
	}
	for (uint32_t index = leaf; index % 2 == 1; index /= 2, stack += t->node_size) {
		collect(t, height++, index, node);
		t->parent(t->context, node, stack, node, height, index / 2);
	}
	if (height < t->height) {
		mkb_copy(stack, node, t->node_size);
	}
}

/* Works a node of the path out of a whole tree's leaves, with the nodes below it as a stack. */
static void recompute(const struct mkb_traversal *t, unsigned int top, uint32_t index)
{
	uint8_t node[MKB_TRAVERSAL_MAX_NODE_SIZE];

	for (uint32_t leaf = index << top; leaf >> top == index; leaf++) {
		unsigned int height = 0;

		mkb_copy(node, kept_leaf(t, leaf), t->node_size);
		for (; height < top && (leaf >> height & 1) != 0; height++) {
			t->parent(t->context, node, at(t, AUTH, height), node, height + 1,
				  leaf >> (height + 1));
		}
		mkb_copy(at(t, AUTH, height), node, t->node_size);
	}
}

/* The path's node at `tau` changes from a right node to the left one over `leaf`. */
static void compute_left_node(const struct mkb_traversal *t, unsigned int tau, uint32_t leaf,
			      const uint8_t *node)
{
	uint8_t left[MKB_TRAVERSAL_MAX_NODE_SIZE];

	if (tau > 0) {
		t->parent(t->context, left, at(t, AUTH, tau - 1), at(t, KEEP, (tau - 1) / 2), tau,
			  leaf >> tau);
		node = left;
	}
	if (tau + 1 < t->height && (leaf >> (tau + 1) & 1) == 0) {
		mkb_copy(at(t, KEEP, tau / 2), at(t, AUTH, tau), t->node_size);
	}
	mkb_copy(at(t, AUTH, tau), node, t->node_size);
}

uint32_t mkb_traversal_next(const struct mkb_traversal *t, uint32_t leaf, const uint8_t *node)
{
	const unsigned int tau = trailing_zeros(leaf + 1);
	const size_t n = t->node_size;
	uint32_t started = 0;

	if (t->kind == MKB_TRAVERSAL_WHOLE) {
		for (unsigned int h = tau + 1; h-- > 0;) {
			recompute(t, h, (leaf + 1) >> h ^ 1);
		}
		return 0;
	}
	compute_left_node(t, tau, leaf, node);
	for (unsigned int h = 0; h < tau; h++) {
		const uint32_t begin = leaf + 1 + (UINT32_C(3) << h);

		if (h >= t->instances) {
			mkb_copy(at(t, AUTH, h), retained_node(t, h, ((leaf + 1) >> h) + 1), n);
			continue;
		}
		mkb_copy(at(t, AUTH, h), at(t, NODE, h), n);
		if (begin >> t->height != 0) {
			continue;
		}
		if (t->kind == MKB_TRAVERSAL_BALANCED && h + 1 < tau && h + 1 < t->instances) {
			/* The instance above has already been through these leaves. */
			const uint8_t *above = at(t, RIGHTMOST, triangle(h + 1));

			mkb_copy(at(t, RIGHTMOST, triangle(h)), above, h * n);
			mkb_copy(at(t, NODE, h), above + h * n, n);
		} else {
			mkb_put_be32(treehash_leaf(t, h), begin);
			started |= UINT32_C(1) << h;
		}
	}
	return started;
}

unsigned int mkb_traversal_updates(const struct mkb_traversal *t)
{
	if (t->kind == MKB_TRAVERSAL_BALANCED) {
		return t->instances / 4U + 1;
	}
	return t->instances / 2U;
}

bool mkb_treehash_select(const struct mkb_traversal *t, unsigned int *instance, uint32_t *leaf)
{
	unsigned int lowest = t->height;

	for (unsigned int h = 0; h < t->instances; h++) {
		const uint32_t next = mkb_get_be32(treehash_leaf(t, h));
		const unsigned int low = trailing_zeros(leaves_done(next, h) | UINT32_C(1) << h);

		if (next != 0 && low < lowest) {
			lowest = low;
			*instance = h;
			*leaf = next;
		}
	}
	return lowest < t->height;
}

static unsigned int stack_depth(const struct mkb_traversal *t)
{
	unsigned int depth = 0;

	for (unsigned int h = 0; h < t->instances; h++) {
		for (uint32_t done = leaves_done(mkb_get_be32(treehash_leaf(t, h)), h); done;
		     done &= done - 1) {
			depth++;
		}
	}
	return depth;
}

void mkb_treehash_update(const struct mkb_traversal *t, unsigned int instance, uint8_t *node)
{
	const uint32_t leaf = mkb_get_be32(treehash_leaf(t, instance));
	const bool last = mkb_traversal_ends_instance(instance, leaf);
	unsigned int depth = stack_depth(t);

	/* Only damaged memory has more. One more push would still land inside it, in RETAIN. */
	if (depth > stack_capacity(t)) {
		return;
	}
	for (unsigned int h = 0; h < instance && (leaf >> h & 1) != 0; h++) {
		if (last) {
			mkb_copy(at(t, RIGHTMOST, triangle(instance) + h), node, t->node_size);
		}
		t->parent(t->context, node, at(t, STACK, --depth), node, h + 1, leaf >> (h + 1));
	}
	mkb_copy(last ? at(t, NODE, instance) : at(t, STACK, depth), node, t->node_size);
	mkb_put_be32(treehash_leaf(t, instance), last ? 0 : leaf + 1);
}

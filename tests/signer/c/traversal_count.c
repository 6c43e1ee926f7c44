/* SPDX-License-Identifier: Apache-2.0 */

/*
 * `traversal_count KIND H K` checks every path of a tree, and prints how many leaves the traversal
 * wanted in all and the most often that it wanted one. A node is its own height and index.
 */

#include "nor.h"

#include "sign/traversal.h"

static uint32_t name(unsigned int height, uint32_t index)
{
	return height << 24 | index;
}

static void parent(const void *context, uint8_t *out, const uint8_t *left, const uint8_t *right,
		   unsigned int height, uint32_t index)
{
	(void)context;
	CHECK(mkb_get_be32(left) == name(height - 1, 2 * index));
	CHECK(mkb_get_be32(right) == name(height - 1, 2 * index + 1));
	mkb_put_be32(out, name(height, index));
}

/* The paper's sizes and budgets. */
static void check_shape(const struct mkb_traversal *t)
{
	const unsigned int m = t->instances, k = t->height - m;
	const unsigned int cache = m * (m - 1) / 2, stack = m > 0 ? m - 1 : 0;
	const unsigned int nodes =
		t->height + t->height / 2 + m + cache + stack + (1U << k) - k - 1;

	CHECK(mkb_traversal_size(t) == 4 * (nodes + m));
	CHECK(mkb_traversal_updates(t) == (t->kind == MKB_TRAVERSAL_BDS ? m / 2 : (m + 1 + 3) / 4));
}

/* Of two instances that are as low, the first works. A stack that cannot be changes nothing. */
static void check_instances(const struct mkb_traversal *t)
{
	const size_t size = mkb_traversal_size(t), top = t->instances - 1U;
	uint8_t *next = t->memory + size - 4 * t->instances, *before = malloc(size), node[4] = {0};
	unsigned int instance;
	uint32_t leaf;

	mkb_put_be32(next + 4, 7);
	mkb_put_be32(next + 4 * top, (4U << top) - 1);
	CHECK(mkb_treehash_select(t, &instance, &leaf) && instance == 1 && leaf == 7);
	memcpy(before, t->memory, size);
	mkb_treehash_update(t, instance, node);
	CHECK(memcmp(before, t->memory, size) == 0);
	free(before);
}

int main(int argc, char **argv)
{
	struct mkb_traversal t = {.parent = parent, .node_size = 4};
	uint32_t leaves, total = 0, most = 0, expected[20] = {0};
	uint8_t node[4], *stack, *times;

	CHECK(argc == 4);
	t.kind = (enum mkb_traversal_kind)atoi(argv[1]);
	t.height = (uint8_t)atoi(argv[2]);
	t.instances = (uint8_t)(t.height - atoi(argv[3]));
	leaves = UINT32_C(1) << t.height;
	t.memory = malloc(mkb_traversal_size(&t));
	stack = malloc(4U * t.height);
	times = calloc(leaves, 1);
	CHECK(t.memory && stack && times);

	for (uint32_t leaf = 0; leaf < leaves; leaf++) {
		mkb_put_be32(node, leaf);
		mkb_traversal_build(&t, stack, leaf, node);
	}
	CHECK(mkb_get_be32(node) == name(t.height, 0));
	for (uint32_t leaf = 0;; leaf++) {
		uint32_t started, wanted;
		unsigned int instance;

		for (unsigned int h = 0; h < t.height; h++) {
			CHECK(mkb_get_be32(t.memory + 4 * h) == name(h, leaf >> h ^ 1));
		}
		if (leaf + 1 == leaves) {
			break;
		}
		CHECK(mkb_traversal_needs_leaf(&t, leaf) ==
		      (t.kind != MKB_TRAVERSAL_WHOLE && leaf % 2 == 0));
		mkb_put_be32(node, mkb_traversal_needs_leaf(&t, leaf) ? leaf : UINT32_MAX);
		started = mkb_traversal_next(&t, leaf, node);
		CHECK(started >> t.instances == 0);
		for (unsigned int h = 0; h < t.instances; h++) {
			expected[h] = started >> h & 1 ? leaf + 1 + (3U << h) : expected[h];
		}
		for (unsigned int left = mkb_traversal_updates(&t);
		     left > 0 && mkb_treehash_select(&t, &instance, &wanted); left--) {
			CHECK(wanted == expected[instance]++);
			CHECK(mkb_traversal_ends_instance(instance, wanted) ==
			      (expected[instance] % (1U << instance) == 0));
			total++;
			most = ++times[wanted] > most ? times[wanted] : most;
			mkb_put_be32(node, wanted);
			mkb_treehash_update(&t, instance, node);
		}
	}
	if (t.kind != MKB_TRAVERSAL_WHOLE) {
		check_shape(&t);
	}
	if (t.instances >= 4) {
		check_instances(&t);
	}
	printf("%u %u\n", total, most);
	free(t.memory);
	free(stack);
	free(times);
	return 0;
}

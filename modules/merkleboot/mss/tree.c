/* SPDX-License-Identifier: Apache-2.0 */

#include "tree.h"

#define MAX_HEIGHT 20U

/* Where a walk over a one-time key sends its signature. */
struct output {
	const struct mkb_mss_digits *digits;
	const struct mkb_sink *sink;
	bool ok;
};

static void parent(const void *context, uint8_t *out, const uint8_t *left, const uint8_t *right,
		   unsigned int height, uint32_t index)
{
	(void)height;
	(void)index;
	mkb_mss_parent((struct mkb_mss *)context, out, left, right);
}

static struct mkb_traversal describe(const struct mkb_mss_type *type)
{
	return (struct mkb_traversal){
		.parent = parent,
		.kind = MKB_TRAVERSAL_BALANCED,
		.node_size = type->digest_size,
		.height = type->height,
		.instances = (uint8_t)(type->height - type->k),
	};
}

uint32_t mkb_mss_state_size(const struct mkb_mss_type *type)
{
	const struct mkb_traversal traversal = describe(type);

	return (uint32_t)sizeof(struct mkb_mss_head) + 2 * MKB_AES_SIZE * traversal.instances +
	       mkb_traversal_size(&traversal);
}

void mkb_mss_open(struct mkb_mss_tree *tree, uint8_t *state, const struct mkb_aes *aes)
{
	tree->head = (struct mkb_mss_head *)state;
	tree->mss = (struct mkb_mss){.aes = aes, .type = tree->head->type};
	tree->traversal = describe(&tree->mss.type);
	tree->traversal.context = &tree->mss;
	tree->ahead = state + sizeof(struct mkb_mss_head);
	tree->active = tree->ahead + MKB_AES_SIZE * tree->traversal.instances;
	tree->traversal.memory = tree->active + MKB_AES_SIZE * tree->traversal.instances;
}

/* After AES has failed, a node may be a secret that no step has moved. */
static void put(const struct mkb_mss *mss, struct output *output, const uint8_t *data, size_t size)
{
	output->ok = output->ok && !mss->failed &&
		     output->sink->write(output->sink->context, data, size) == 0;
}

/*
 * The only use of a one-time key: one pass, which signs if there is an `output` and computes the
 * `leaf` if that is not NULL. It moves `seed` on to the next leaf's.
 */
static void walk(struct mkb_mss *mss, uint8_t *seed, struct output *output, uint8_t *leaf)
{
	const unsigned int chains = mkb_mss_chains(&mss->type);
	uint8_t one_time_seed[MKB_AES_SIZE], node[MKB_AES_SIZE];
	struct mkb_mjh ends;

	mkb_mss_draw(mss, seed, one_time_seed);
	mkb_mjh_init(mss, &ends, MKB_MJH_LEAF);
	for (unsigned int chain = 0; chain < chains; chain++) {
		unsigned int position = 0;

		mkb_mss_draw(mss, one_time_seed, node);
		if (output) {
			position = mkb_mss_position(&mss->type, output->digits, chain);
			mkb_mss_chain(mss, node, position);
			put(mss, output, node, MKB_AES_SIZE);
		}
		if (leaf) {
			mkb_mss_chain(mss, node, mkb_mss_last_position(&mss->type) - position);
			mkb_mjh_update(mss, &ends, node, MKB_AES_SIZE);
		}
	}
	if (leaf) {
		mkb_mjh_final(mss, &ends, leaf);
	}
	mkb_wipe(one_time_seed, sizeof(one_time_seed));
	mkb_wipe(node, sizeof(node));
}

void mkb_mss_plant(struct mkb_mss_tree *tree, const uint8_t seed[MKB_AES_SIZE])
{
	uint8_t stack[MAX_HEIGHT * MKB_MJH_MAX_SIZE], moving[MKB_AES_SIZE];

	tree->head->version = MKB_MSS_VERSION;
	mkb_put_be32(tree->head->index, 0);
	mkb_copy(tree->head->seed, seed, MKB_AES_SIZE);
	mkb_copy(moving, seed, MKB_AES_SIZE);
	for (uint32_t leaf = 0; leaf >> tree->mss.type.height == 0 && !tree->mss.failed; leaf++) {
		for (unsigned int h = 0; h < tree->traversal.instances; h++) {
			if (leaf == UINT32_C(3) << h) {
				mkb_copy(tree->ahead + h * MKB_AES_SIZE, moving, MKB_AES_SIZE);
			}
		}
		walk(&tree->mss, moving, NULL, tree->head->root);
		mkb_traversal_build(&tree->traversal, stack, leaf, tree->head->root);
	}
	mkb_wipe(moving, sizeof(moving));
}

static void move_path(struct mkb_mss_tree *tree, uint32_t leaf, uint8_t *node)
{
	const struct mkb_traversal *traversal = &tree->traversal;
	const uint32_t started = mkb_traversal_next(traversal, leaf, node);
	unsigned int h;

	for (h = 0; h < traversal->instances; h++) {
		uint8_t *ahead = tree->ahead + h * MKB_AES_SIZE;

		if ((leaf + 1 + (UINT32_C(3) << h)) >> traversal->height == 0) {
			mkb_mss_draw(&tree->mss, ahead, NULL);
		} else {
			mkb_wipe(ahead, MKB_AES_SIZE);
		}
		if ((started >> h & 1) != 0) {
			mkb_copy(tree->active + h * MKB_AES_SIZE, ahead, MKB_AES_SIZE);
		}
	}
	for (unsigned int updates = mkb_traversal_updates(traversal);
	     updates > 0 && mkb_treehash_select(traversal, &h, &leaf); updates--) {
		walk(&tree->mss, tree->active + h * MKB_AES_SIZE, NULL, node);
		mkb_treehash_update(traversal, h, node);
		if (mkb_traversal_ends_instance(h, leaf)) {
			mkb_wipe(tree->active + h * MKB_AES_SIZE, MKB_AES_SIZE);
		}
	}
}

bool mkb_mss_advance(struct mkb_mss_tree *tree, const struct mkb_mss_digits *digits,
		     const struct mkb_sink *sink)
{
	struct mkb_mss_head *head = tree->head;
	const uint32_t leaf = mkb_get_be32(head->index);
	struct output output = {digits, sink, digits != NULL};
	uint8_t node[MKB_MJH_MAX_SIZE];

	/* A left leaf comes from the signature's own pass (Eisenbarth et al., section 3.1). */
	put(&tree->mss, &output, head->index, MKB_MSS_INDEX_SIZE);
	walk(&tree->mss, head->seed, digits ? &output : NULL,
	     mkb_traversal_needs_leaf(&tree->traversal, leaf) ? node : NULL);
	put(&tree->mss, &output, tree->traversal.memory,
	    (size_t)head->type.height * head->type.digest_size);

	mkb_put_be32(head->index, leaf + 1);
	if ((leaf + 1) >> head->type.height == 0) {
		move_path(tree, leaf, node);
	} else {
		mkb_wipe(head->seed, MKB_AES_SIZE);
	}
	return output.ok;
}

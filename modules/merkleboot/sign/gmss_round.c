/* SPDX-License-Identifier: Apache-2.0 */

#include "gmss_round.h"

#include "gmss_hash.h"

void mkb_gmss_start_tree(const struct mkb_gmss_layer *layer)
{
	struct mkb_gmss_tree tree;

	mkb_gmss_open_tree(&tree, layer, MKB_GMSS_BUILDING);
	mkb_copy(tree.public_key, layer->types, MKB_LMS_TYPES_SIZE);
	mkb_gmss_derive_tree(layer->head, layer->number, tree.public_key + MKB_LMS_TYPES_SIZE,
			     tree.seed);
	mkb_copy(layer->work->build_seed, tree.seed, layer->key.ots.n);
}

bool mkb_gmss_build(const struct mkb_gmss_layer *layer, uint32_t leaf, uint32_t *budget)
{
	struct mkb_gmss_note *note = layer->note;
	uint8_t *seed = layer->work->build_seed;
	const size_t n = layer->key.ots.n;
	uint8_t node[MKB_SHA256_SIZE];
	struct mkb_gmss_tree tree;

	mkb_gmss_open_tree(&tree, layer, MKB_GMSS_BUILDING);
	if (note && note->given && mkb_gmss_is_genuine(note, &tree.key, leaf, seed)) {
		mkb_copy(node, note->bytes, n);
	} else if (!mkb_gmss_walk_leaf(layer->work, &tree.key, leaf, seed, node, budget)) {
		return false;
	} else if (note) {
		mkb_gmss_make_note(note, &tree.key, leaf, seed, node);
	}
	mkb_traversal_build(&tree.traversal, layer->build_stack, leaf, node);
	for (unsigned int h = 0; h < tree.traversal.instances; h++) {
		if (leaf == UINT32_C(3) << h) {
			mkb_copy(tree.ahead + h * n, seed, n);
		}
	}
	mkb_gmss_next_seed(&tree.key, leaf, seed);

	if (leaf == mkb_gmss_last_leaf(layer)) {
		mkb_copy(tree.root, node, n);
		if (layer->number > 0) {
			const size_t size = (size_t)layer->tree_size;

			mkb_copy(layer->trees, layer->trees + size, size);
			mkb_copy(layer->trees + size, layer->trees + 2 * size, size);
			mkb_gmss_start_tree(layer);
		}
	}
	return true;
}

void mkb_gmss_commit(const struct mkb_gmss_layer *layer, enum mkb_gmss_slot slot, uint32_t leaf,
		     const uint8_t *child_key)
{
	uint8_t *link = layer->next_link;
	struct mkb_gmss_tree tree;

	mkb_gmss_open_tree(&tree, layer, slot);
	mkb_put_be32(link, leaf);
	mkb_copy(link + 4, layer->types + 4, 4);
	mkb_gmss_randomizer(&tree.key, leaf, tree.seed, link + 8);
	mkb_copy(link + mkb_lms_signature_size(&tree.key), child_key, mkb_lms_key_size(&tree.key));
}

static bool retire(struct mkb_gmss_work *work, const struct mkb_gmss_tree *tree, uint32_t leaf,
		   uint32_t *budget)
{
	if (mkb_traversal_needs_leaf(&tree->traversal, leaf) &&
	    !mkb_gmss_walk_leaf(work, &tree->key, leaf, tree->seed, work->leaf, budget)) {
		return false;
	}
	mkb_gmss_next_seed(&tree->key, leaf, tree->seed);
	return true;
}

static void move_path(struct mkb_gmss_work *work, const struct mkb_gmss_tree *tree, uint32_t leaf)
{
	const uint32_t started = mkb_traversal_next(&tree->traversal, leaf, work->leaf);
	const size_t n = tree->key.ots.n;

	for (unsigned int h = 0; h < tree->traversal.instances; h++) {
		mkb_gmss_next_seed(&tree->key, leaf + (UINT32_C(3) << h), tree->ahead + h * n);
		if ((started >> h & 1) != 0) {
			mkb_copy(tree->active + h * n, tree->ahead + h * n, n);
		}
	}
	work->updates = (uint8_t)mkb_traversal_updates(&tree->traversal);
}

static bool update(struct mkb_gmss_work *work, const struct mkb_gmss_tree *tree, uint32_t *budget)
{
	const size_t n = tree->key.ots.n;
	uint8_t node[MKB_SHA256_SIZE];
	unsigned int h;
	uint32_t leaf;

	for (; work->updates > 0 && mkb_treehash_select(&tree->traversal, &h, &leaf);
	     work->updates--) {
		uint8_t *seed = tree->active + h * n;

		if (!mkb_gmss_walk_leaf(work, &tree->key, leaf, seed, node, budget)) {
			return false;
		}
		mkb_treehash_update(&tree->traversal, h, node);
		mkb_gmss_next_seed(&tree->key, leaf, seed);
		/* An idle instance's seed would outlive the leaves that it leads to. */
		if (mkb_traversal_ends_instance(h, leaf)) {
			mkb_wipe(seed, n);
		}
	}
	work->updates = 0;
	return true;
}

/* Completes the link with the tree's path, and checks that it leads to the root. */
static mkb_result verify(const struct mkb_gmss_layer *layer, const struct mkb_gmss_tree *tree,
			 uint32_t *budget)
{
	const size_t n = tree->key.ots.n;
	uint8_t *path = layer->next_link + mkb_lms_one_time_size(&tree->key);
	uint32_t index = mkb_get_be32(layer->next_link);
	uint8_t node[MKB_SHA256_SIZE];

	if (!mkb_gmss_walk_verify(layer->work, &tree->key, layer->next_link, layer->work->leaf,
				  budget)) {
		return MKB_ERR_UNFINISHED;
	}
	mkb_copy(path - 4, layer->types, 4);
	mkb_copy(path, tree->traversal.memory, n * tree->key.height);
	mkb_copy(node, layer->work->leaf, n);
	for (unsigned int height = 1; height <= tree->key.height; height++, path += n, index /= 2) {
		mkb_gmss_parent(&tree->key, node, index % 2 ? path : node, index % 2 ? node : path,
				height, index / 2);
	}
	return mkb_equal(node, tree->root, n) ? MKB_OK : MKB_ERR_FAULT;
}

static mkb_result finish_link(const struct mkb_gmss_layer *layer, const struct mkb_gmss_tree *tree,
			      uint32_t *budget)
{
	mkb_result result = verify(layer, tree, budget);
	uint32_t unlimited = MKB_GMSS_UNLIMITED;

	/*
	 * A disturbed chain may have been stored, and would fail again after every reset. No one
	 * has seen it, and what the leaf signs was fixed beforehand, so the chains can be walked
	 * again.
	 */
	if (result == MKB_ERR_FAULT &&
	    mkb_gmss_walk_sign(layer->work, &tree->key, tree->seed, layer->next_link, &unlimited)) {
		result = verify(layer, tree, &unlimited);
	}
	if (result == MKB_OK) {
		mkb_gmss_next_seed(&tree->key, mkb_get_be32(layer->next_link), tree->seed);
	}
	return result;
}

static mkb_result run_phase(const struct mkb_gmss_layer *layer, const struct mkb_gmss_tree *tree,
			    uint32_t leaf, uint32_t *budget)
{
	struct mkb_gmss_work *work = layer->work;
	bool through = true;

	switch (work->phase) {
	case MKB_GMSS_RETIRE:
		through = retire(work, tree, leaf, budget);
		break;
	case MKB_GMSS_BUILD:
		through = layer->number == 0 || mkb_gmss_build(layer, leaf, budget);
		break;
	case MKB_GMSS_PATH:
		if (leaf != mkb_gmss_last_leaf(layer)) {
			move_path(work, tree, leaf);
		}
		break;
	case MKB_GMSS_UPDATE:
		through = update(work, tree, budget);
		break;
	case MKB_GMSS_SIGN:
		through =
			mkb_gmss_walk_sign(work, &tree->key, tree->seed, layer->next_link, budget);
		break;
	default:
		return finish_link(layer, tree, budget);
	}
	return through ? MKB_OK : MKB_ERR_UNFINISHED;
}

mkb_result mkb_gmss_round(const struct mkb_gmss_layer *layer, uint32_t leaf,
			  enum mkb_gmss_phase until, uint32_t *budget)
{
	struct mkb_gmss_tree tree;

	mkb_gmss_open_tree(&tree, layer, MKB_GMSS_CURRENT);
	for (; layer->work->phase < (uint8_t)until; layer->work->phase++) {
		const mkb_result result = run_phase(layer, &tree, leaf, budget);

		if (result != MKB_OK) {
			return result;
		}
	}
	return MKB_OK;
}

uint32_t mkb_gmss_slice(const struct mkb_gmss_layer *layer)
{
	const unsigned int walks =
		(layer->number > 0) + mkb_traversal_updates(&layer->traversal) + 1;
	const uint32_t steps = walks * mkb_gmss_walk_cost(&layer->key);

	return layer->shift < 32 ? ((steps - 1) >> layer->shift) + 1 : 1;
}

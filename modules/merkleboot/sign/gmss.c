/* SPDX-License-Identifier: Apache-2.0 */

/* How a GMSS state comes to be and moves on: which layer works when. */

#include "gmss_round.h"

#define TRY(call)                                                                                  \
	do {                                                                                       \
		const mkb_result tried = (call);                                                   \
		if (tried != MKB_OK) {                                                             \
			return tried;                                                              \
		}                                                                                  \
	} while (0)

static struct mkb_gmss_head *head_of(uint8_t *state)
{
	return (struct mkb_gmss_head *)state;
}

static mkb_result finish_round(const struct mkb_gmss_layer *layer, uint32_t leaf,
			       enum mkb_gmss_phase until)
{
	uint32_t unlimited = MKB_GMSS_UNLIMITED;

	return mkb_gmss_round(layer, leaf, until, &unlimited);
}

static const uint8_t *child_key(uint8_t *state, unsigned int parent, enum mkb_gmss_slot slot)
{
	struct mkb_gmss_layer child;

	mkb_gmss_open_layer(&child, state, parent + 1);
	return child.trees + child.tree_size * (uint32_t)slot;
}

/* The layers from `first` down have each come to a new leaf: puts their finished links to use. */
static void open_rounds(uint8_t *state, unsigned int first)
{
	struct mkb_gmss_head *head = head_of(state);
	struct mkb_gmss_layer layer;

	for (unsigned int number = first; number + 1 < head->type.layers; number++) {
		uint32_t next;

		mkb_gmss_open_layer(&layer, state, number);
		mkb_copy(layer.link, layer.next_link, (size_t)layer.link_size);
		mkb_copy(head->upper_leaf, layer.work->leaf, sizeof(head->upper_leaf));
		next = (mkb_gmss_digit(&layer, &head->index) + 1) & mkb_gmss_last_leaf(&layer);
		if (next == 0 && number == 0) {
			continue;
		}
		layer.work->phase = MKB_GMSS_BUILD;
		mkb_gmss_commit(&layer, next == 0 ? MKB_GMSS_NEXT : MKB_GMSS_CURRENT, next,
				child_key(state, number, MKB_GMSS_NEXT));
	}
}

/* Leaves nothing but the type and the public key. */
static void exhaust(uint8_t *state)
{
	struct mkb_gmss_head *head = head_of(state);
	uint8_t *end = state + mkb_gmss_state_size(&head->type);
	struct mkb_gmss_layer top;
	struct mkb_gmss_tree tree;

	mkb_gmss_open_layer(&top, state, 0);
	mkb_gmss_open_tree(&tree, &top, MKB_GMSS_CURRENT);
	mkb_wipe(head->generator, sizeof(head->generator));
	mkb_wipe(top.work, sizeof(*top.work));
	mkb_wipe(tree.seed, (size_t)(end - tree.seed));
	mkb_gmss_capacity(&head->type, &head->index);
}

/* Drops what the layers from `first` down have, and starts their trees anew. */
static void renew(uint8_t *state, unsigned int first)
{
	struct mkb_gmss_head *head = head_of(state);
	uint8_t *end = state + mkb_gmss_state_size(&head->type);
	struct mkb_gmss_layer layer;

	mkb_gmss_open_layer(&layer, state, first);
	mkb_wipe(layer.work, (size_t)(end - (uint8_t *)layer.work));
	for (unsigned int number = first; number < head->type.layers; number++) {
		mkb_gmss_open_layer(&layer, state, number);
		mkb_gmss_start_tree(&layer);
	}
	head->renewing = (uint8_t)(first + 1);
	head->growing = (uint8_t)first;
}

/* The highest layer that gets a new link: the one above the new trees, if there is one. */
static unsigned int first_to_link(const struct mkb_gmss_head *head)
{
	return head->renewing > 1 ? head->renewing - 2U : 0;
}

/* Builds each renewed layer's current and next tree, and commits the links to them. */
static bool grow_trees(uint8_t *state, uint32_t *budget)
{
	struct mkb_gmss_head *head = head_of(state);
	struct mkb_gmss_layer layer;

	if (head->growing == head->type.layers) {
		return true;
	}
	for (; head->growing < head->type.layers; head->growing++) {
		uint32_t grown = mkb_get_be32(head->grown_leaves);

		mkb_gmss_open_layer(&layer, state, head->growing);
		for (; grown >> layer.key.height < (layer.number == 0 ? 1U : 2U); grown++) {
			if (!mkb_gmss_build(&layer, grown & mkb_gmss_last_leaf(&layer), budget)) {
				mkb_put_be32(head->grown_leaves, grown);
				return false;
			}
		}
		mkb_put_be32(head->grown_leaves, 0);
	}
	for (unsigned int number = first_to_link(head); number + 1 < head->type.layers; number++) {
		mkb_gmss_open_layer(&layer, state, number);
		mkb_gmss_commit(&layer, MKB_GMSS_CURRENT, mkb_gmss_digit(&layer, &head->index),
				child_key(state, number, MKB_GMSS_CURRENT));
		layer.work->phase = MKB_GMSS_SIGN;
	}
	return true;
}

void mkb_gmss_seed(uint8_t *state, const struct mkb_gmss_type *type,
		   const uint8_t seed[MKB_GMSS_SEED_SIZE])
{
	struct mkb_gmss_head *head = head_of(state);

	*head = (struct mkb_gmss_head){.version = MKB_GMSS_VERSION};
	head->type.n = type->n;
	head->type.layers = type->layers;
	for (unsigned int i = 0; i < MKB_GMSS_MAX_LAYERS && i < type->layers; i++) {
		head->type.height[i] = type->height[i];
		head->type.width[i] = type->width[i];
	}
	mkb_copy(head->generator, seed, MKB_GMSS_SEED_SIZE);
	renew(state, 0);
}

mkb_result mkb_gmss_grow(uint8_t *state, uint32_t hashes)
{
	struct mkb_gmss_head *head = head_of(state);
	uint32_t budget = hashes > 0 ? hashes : 1;
	struct mkb_gmss_layer layer;

	if (mkb_gmss_is_ready(state)) {
		return MKB_OK;
	}
	if (!grow_trees(state, &budget)) {
		return MKB_ERR_UNFINISHED;
	}
	for (unsigned int number = first_to_link(head); number + 1 < head->type.layers; number++) {
		mkb_gmss_open_layer(&layer, state, number);
		TRY(mkb_gmss_round(&layer, 0, MKB_GMSS_DONE, &budget));
	}
	open_rounds(state, first_to_link(head));
	head->renewing = head->growing = 0;
	return MKB_OK;
}

uint32_t mkb_gmss_milestone(const uint8_t *state)
{
	const struct mkb_gmss_head *head = (const struct mkb_gmss_head *)state;
	/* Once only links are missing, no leaves are counted, and any height will do. */
	const unsigned int shift = head->type.height[head->growing % head->type.layers] / 2U + 1;

	/* Every 2 * sqrt(leaves) or so, which bounds both the work that is lost and the wear. */
	return mkb_get_be32(head->grown_leaves) >> (shift < 5 ? 5 : shift) << 8 | head->growing;
}

mkb_result mkb_gmss_advance(uint8_t *state)
{
	return mkb_gmss_advance_noted(state, NULL);
}

mkb_result mkb_gmss_advance_noted(uint8_t *state, struct mkb_gmss_note *note)
{
	struct mkb_gmss_head *head = head_of(state);
	unsigned int number = head->type.layers - 1U, changed = number;
	struct mkb_gmss_layer layer;
	uint32_t leaf;
	bool carry;

	if (mkb_gmss_is_exhausted(state)) {
		return MKB_ERR_EXHAUSTED;
	}
	mkb_gmss_open_layer(&layer, state, number);
	leaf = mkb_gmss_digit(&layer, &head->index);
	layer.work->phase = MKB_GMSS_RETIRE;
	layer.note = note;
	TRY(finish_round(&layer, leaf, MKB_GMSS_SIGN));
	carry = leaf == mkb_gmss_last_leaf(&layer);

	while (number-- > 0) {
		uint32_t budget;
		mkb_result result;

		mkb_gmss_open_layer(&layer, state, number);
		leaf = mkb_gmss_digit(&layer, &head->index);
		budget = carry ? MKB_GMSS_UNLIMITED : mkb_gmss_slice(&layer);
		result = mkb_gmss_round(&layer, leaf, MKB_GMSS_DONE, &budget);
		if (result != MKB_OK && result != MKB_ERR_UNFINISHED) {
			return result;
		}
		changed = carry ? number : changed;
		carry = carry && leaf == mkb_gmss_last_leaf(&layer);
	}

	if (carry) {
		exhaust(state);
	} else {
		mkb_count_add(&head->index, 1, 0);
		open_rounds(state, changed);
	}
	return MKB_OK;
}

/* The highest layer whose leaf at `target` is not today's, or else the bottom one. */
static unsigned int first_difference(uint8_t *state, const struct mkb_count *target)
{
	struct mkb_gmss_layer layer;

	for (unsigned int number = 0;; number++) {
		mkb_gmss_open_layer(&layer, state, number);
		if (layer.bottom ||
		    mkb_gmss_digit(&layer, target) != mkb_gmss_digit(&layer, &layer.head->index)) {
			return number;
		}
	}
}

/* Takes an upper layer to `leaf`, at least two further on, and starts all below it anew. */
static mkb_result jump(uint8_t *state, unsigned int number, uint32_t leaf)
{
	struct mkb_gmss_head *head = head_of(state);
	const struct mkb_count from = head->index;
	uint32_t unlimited = MKB_GMSS_UNLIMITED, at = 0;
	struct mkb_gmss_layer layer;

	/* These rounds lose the signatures that they would have been spread over. */
	head->index = (struct mkb_count){{0}};
	for (unsigned int above = 0; above <= number; above++) {
		mkb_gmss_open_layer(&layer, state, above);
		at = mkb_gmss_digit(&layer, &from);
		mkb_count_add(&head->index, above == number ? leaf : at, layer.shift);
		TRY(finish_round(&layer, at, MKB_GMSS_DONE));
	}
	/* Making its link has retired the leaf after `at`. The others sign nothing. */
	for (uint32_t passed = at + 1; passed < leaf; passed++) {
		layer.work->phase = passed == at + 1 ? MKB_GMSS_BUILD : MKB_GMSS_RETIRE;
		TRY(finish_round(&layer, passed, MKB_GMSS_SIGN));
	}
	renew(state, number + 1);
	(void)grow_trees(state, &unlimited);
	return MKB_OK;
}

mkb_result mkb_gmss_skip(uint8_t *state, const struct mkb_count *target)
{
	struct mkb_gmss_head *head = head_of(state);
	/* The copy may have finished and released the links that this state has yet to make. */
	const unsigned int unlinked =
		head->renewing > 1 ? first_to_link(head) : MKB_GMSS_MAX_LAYERS;
	struct mkb_gmss_layer layer;
	struct mkb_count capacity;
	unsigned int number;

	if (mkb_count_less(target, &head->index)) {
		return MKB_OK;
	}
	TRY(mkb_gmss_grow(state, MKB_GMSS_UNLIMITED));
	mkb_gmss_capacity(&head->type, &capacity);
	if (!mkb_count_less(target, &capacity)) {
		exhaust(state);
		return MKB_OK;
	}
	number = first_difference(state, target);
	number = unlinked < number ? unlinked : number;
	if (number + 1 == head->type.layers) {
		while (mkb_count_less(&head->index, target)) {
			TRY(mkb_gmss_advance(state));
		}
		return MKB_OK;
	}

	/* The copy's leaf on each layer had signed, and the one after it was committed. */
	do {
		mkb_gmss_open_layer(&layer, state, number);
		if (mkb_gmss_digit(&layer, target) + 2 <= mkb_gmss_last_leaf(&layer)) {
			return jump(state, number, mkb_gmss_digit(&layer, target) + 2);
		}
	} while (number-- > 0);
	exhaust(state);
	return MKB_OK;
}

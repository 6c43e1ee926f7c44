/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Both the tag and the room for notes come from bytes that mean nothing between two offline steps.
 * The bottom layer's last leaf never does, nor in a ready state its unfinished hash.
 */

#include "gmss_stored.h"

#include "seal.h"
#include "wipe_stack.h"

#define SCRATCH_SIZE (MKB_SHA256_SIZE + MKB_SHA256_BLOCK_SIZE)

MKB_STATIC_ASSERT(offsetof(struct mkb_gmss_work, build_seed) ==
		  offsetof(struct mkb_gmss_work, hash_state) + SCRATCH_SIZE);

struct layout {
	size_t size;
	uint8_t *tag;
	/* Of the tree that is being built. They end the state. */
	unsigned int unbuilt;
	/* So many public bytes before those are stored in `scratch` instead. */
	unsigned int moved;
	uint8_t *scratch;
};

static void lay_out(struct layout *layout, uint8_t *state)
{
	const struct mkb_gmss_type *type = mkb_gmss_type_of(state);
	struct mkb_gmss_layer bottom;

	mkb_gmss_open_layer(&bottom, state, type->layers - 1U);
	*layout = (struct layout){
		.size = (size_t)(bottom.link - state),
		.tag = bottom.work->leaf,
		.scratch = (uint8_t *)bottom.work + offsetof(struct mkb_gmss_work, hash_state),
	};
	if (mkb_gmss_note_size(type) != 0 && mkb_gmss_is_ready(state)) {
		const uint32_t built = mkb_gmss_digit(&bottom, mkb_gmss_index(state));
		const unsigned int path = (unsigned int)type->n * bottom.key.height;

		layout->unbuilt = (unsigned int)(mkb_gmss_last_leaf(&bottom) + 1 - built) * type->n;
		layout->moved = path < SCRATCH_SIZE ? path : SCRATCH_SIZE;
	}
}

static bool is_sealed(uint8_t form)
{
	return form == MKB_GMSS_SEALED || form == MKB_GMSS_SEALING;
}

/* Encrypts or decrypts the generator, each chain that is being walked, and every seed. */
static void crypt_secrets(uint8_t *state, const struct mkb_seal *seal, const uint8_t *tag)
{
	const struct mkb_gmss_type *type = mkb_gmss_type_of(state);
	struct mkb_gmss_layer layer;
	struct mkb_gmss_tree tree;

	mkb_seal_crypt(tag, seal, state, offsetof(struct mkb_gmss_head, generator),
		       MKB_SHA256_SIZE);
	for (unsigned int number = 0; number < type->layers; number++) {
		mkb_gmss_open_layer(&layer, state, number);
		mkb_seal_crypt(tag, seal, state, (size_t)(layer.work->node - state), type->n);
		mkb_seal_crypt(tag, seal, state, (size_t)(layer.work->build_seed - state), type->n);
		for (unsigned int slot = number == 0 ? MKB_GMSS_BUILDING : MKB_GMSS_CURRENT;
		     slot <= MKB_GMSS_BUILDING; slot++) {
			mkb_gmss_open_tree(&tree, &layer, (enum mkb_gmss_slot)slot);
			mkb_seal_crypt(tag, seal, state, (size_t)(tree.seed - state),
				       (size_t)(tree.traversal.memory - tree.seed));
		}
	}
	mkb_wipe_stack();
}

unsigned int mkb_gmss_pack(uint8_t *state, const struct mkb_seal *seal)
{
	struct layout layout;
	size_t stored;

	if (seal->form == MKB_GMSS_WHOLE) {
		return 0;
	}
	lay_out(&layout, state);
	stored = layout.size - layout.unbuilt - layout.moved;
	mkb_copy(layout.scratch, state + stored, layout.moved);
	if (is_sealed(seal->form)) {
		state[0] = seal->form;
		mkb_wipe(layout.tag, MKB_SEAL_TAG_SIZE);
		mkb_seal_tag(layout.tag, seal, state, stored);
		crypt_secrets(state, seal, layout.tag);
	}
	return layout.unbuilt + layout.moved;
}

void mkb_gmss_unpack(uint8_t *state, const struct mkb_seal *seal)
{
	struct layout layout;

	if (is_sealed(seal->form)) {
		lay_out(&layout, state);
		crypt_secrets(state, seal, layout.tag);
		state[0] = MKB_GMSS_VERSION;
	}
}

static bool unseal(uint8_t *state, size_t stored, const struct mkb_seal *seal, uint8_t *tag)
{
	uint8_t given[MKB_SEAL_TAG_SIZE];

	crypt_secrets(state, seal, tag);
	mkb_copy(given, tag, sizeof(given));
	mkb_wipe(tag, sizeof(given));
	mkb_seal_tag(tag, seal, state, stored);
	return mkb_equal(tag, given, sizeof(given));
}

mkb_result mkb_gmss_open_stored(uint8_t *state, size_t size, unsigned int omitted,
				struct mkb_seal *seal)
{
	const size_t stored = size - omitted;
	struct layout layout;
	uint8_t form;

	if (stored < sizeof(struct mkb_gmss_head)) {
		return MKB_ERR_STATE;
	}
	form = state[0];
	state[0] = is_sealed(form) ? MKB_GMSS_VERSION : form;
	if (!mkb_gmss_check(state, size)) {
		return MKB_ERR_STATE;
	}
	lay_out(&layout, state);
	if (omitted != 0 && omitted != layout.unbuilt + layout.moved) {
		return MKB_ERR_STATE;
	}
	state[0] = form;
	if (is_sealed(form) &&
	    !(is_sealed(seal->form) && unseal(state, stored, seal, layout.tag))) {
		return MKB_ERR_SEAL;
	}
	state[0] = MKB_GMSS_VERSION;
	if (omitted != 0) {
		mkb_copy(state + stored, layout.scratch, layout.moved);
		mkb_wipe(state + stored + layout.moved, layout.unbuilt);
	}
	if (is_sealed(seal->form) && form != MKB_GMSS_SEALED) {
		seal->form = MKB_GMSS_SEALING;
	}
	return MKB_OK;
}

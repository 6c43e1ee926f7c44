/* SPDX-License-Identifier: Apache-2.0 */

/* <merkleboot/sign.h>: a GMSS state over store/index.h, and the lock. */

#include "../store/index.h"
#include "gmss_state.h"

enum mode {
	UNMOUNTED,
	GENERATING,
	MOUNTED,
};

static void enter(struct mkb_signer *signer)
{
	if (signer->lock) {
		signer->lock(signer->context);
	}
}

static void forget(struct mkb_signer *signer)
{
	mkb_wipe(signer->memory, signer->memory_size);
	signer->mode = UNMOUNTED;
}

static mkb_result leave(struct mkb_signer *signer, mkb_result result)
{
	if (result == MKB_ERR_STATE || result == MKB_ERR_FLASH || result == MKB_ERR_COUNTER ||
	    result == MKB_ERR_FAULT) {
		forget(signer);
	}
	if (signer->unlock) {
		signer->unlock(signer->context);
	}
	return result;
}

/* A checkpoint's slots end at the next multiple of 16 and never reach into another tree. */
static void describe(const uint8_t *state, struct mkb_state_info *info)
{
	const struct mkb_gmss_type *type = mkb_gmss_type_of(state);
	const uint32_t tree = UINT32_C(1) << type->height[type->layers - 1];
	const unsigned int interval = tree < MKB_MAX_SLOTS ? (unsigned int)tree : MKB_MAX_SLOTS;

	info->index = *mkb_gmss_index(state);
	mkb_gmss_capacity(type, &info->capacity);
	info->ready = mkb_gmss_is_ready(state);
	info->slots = 0;
	if (info->ready && mkb_count_less(&info->index, &info->capacity)) {
		info->slots =
			(uint8_t)(interval - info->index.bytes[MKB_COUNT_SIZE - 1] % interval);
	}
}

static uint32_t state_size(const uint8_t *state)
{
	return mkb_gmss_state_size(mkb_gmss_type_of(state));
}

static mkb_result advance(const struct mkb_index *index)
{
	return mkb_gmss_advance(index->state) == MKB_OK ? MKB_OK : MKB_ERR_FAULT;
}

static struct mkb_index index_of(struct mkb_signer *signer)
{
	static const struct mkb_state_ops ops = {
		mkb_gmss_check, state_size, describe, advance, mkb_gmss_skip, mkb_gmss_grow,
	};

	return (struct mkb_index){
		.ops = &ops,
		.flash = &signer->flash,
		.journal = &signer->journal,
		.state = signer->memory,
		.witness = signer->witness,
		.context = signer->context,
	};
}

static mkb_result if_mounted(struct mkb_signer *signer,
			     mkb_result (*step)(const struct mkb_index *index))
{
	const struct mkb_index index = index_of(signer);

	return signer->mode == MOUNTED ? step(&index) : MKB_ERR_UNMOUNTED;
}

static mkb_result create(struct mkb_signer *signer, const struct mkb_gmss_type *type)
{
	struct mkb_gmss_sizes sizes;

	if (mkb_gmss_get_sizes(type, &sizes) != MKB_OK) {
		return MKB_ERR_KEY;
	}
	if (signer->mode == MOUNTED) {
		return MKB_ERR_OCCUPIED;
	}
	if (sizes.state > signer->memory_size) {
		return MKB_ERR_SPACE;
	}
	return mkb_journal_create(&signer->journal, &signer->flash, sizes.state);
}

static mkb_result save_new_key(struct mkb_signer *signer)
{
	signer->mode = MOUNTED;
	return if_mounted(signer, mkb_index_prepare);
}

mkb_result mkb_signer_generate(struct mkb_signer *signer, const struct mkb_gmss_type *type,
			       const uint8_t seed[MKB_GMSS_SEED_SIZE])
{
	mkb_result result;

	enter(signer);
	result = create(signer, type);
	if (result == MKB_OK) {
		mkb_gmss_seed(signer->memory, type, seed);
		signer->mode = GENERATING;
	}
	return leave(signer, result);
}

mkb_result mkb_signer_generate_slice(struct mkb_signer *signer, uint32_t hashes)
{
	mkb_result result;

	enter(signer);
	result = signer->mode == GENERATING ? mkb_gmss_grow(signer->memory, hashes)
					    : MKB_ERR_UNMOUNTED;
	return leave(signer, result == MKB_OK ? save_new_key(signer) : result);
}

mkb_result mkb_signer_provision(struct mkb_signer *signer)
{
	mkb_result result;

	enter(signer);
	result = create(signer, mkb_gmss_type_of(signer->memory));
	return leave(signer, result == MKB_OK ? save_new_key(signer) : result);
}

mkb_result mkb_signer_mount(struct mkb_signer *signer)
{
	struct mkb_index index;
	mkb_result result;

	enter(signer);
	index = index_of(signer);
	result = mkb_index_mount(&index, signer->memory_size);
	signer->mode = MOUNTED;
	if (result != MKB_OK) {
		forget(signer);
	}
	return leave(signer, result);
}

void mkb_signer_unmount(struct mkb_signer *signer)
{
	enter(signer);
	forget(signer);
	(void)leave(signer, MKB_OK);
}

mkb_result mkb_signer_erase(struct mkb_signer *signer)
{
	enter(signer);
	forget(signer);
	return leave(signer, mkb_journal_erase(&signer->flash));
}

mkb_result mkb_signer_prepare(struct mkb_signer *signer)
{
	enter(signer);
	return leave(signer, if_mounted(signer, mkb_index_prepare));
}

static mkb_result release(uint8_t *state, const uint8_t *digest, const struct mkb_sink *sink,
			  bool whole)
{
	const bool ok = !whole || mkb_gmss_write_upper(state, sink);

	return ok && mkb_gmss_write_lower(state, digest, sink) ? MKB_OK : MKB_ERR_WRITE;
}

static mkb_result sign(struct mkb_signer *signer, const struct mkb_source *message,
		       const struct mkb_sink *sink, bool whole)
{
	uint8_t digest[MKB_SHA256_SIZE];
	mkb_result result;

	if (!mkb_gmss_digest(signer->memory, message, digest)) {
		return MKB_ERR_READ;
	}
	result = if_mounted(signer, mkb_index_spend);
	return result == MKB_OK ? release(signer->memory, digest, sink, whole) : result;
}

mkb_result mkb_signer_sign(struct mkb_signer *signer, const struct mkb_source *message,
			   const struct mkb_sink *signature)
{
	mkb_result result;

	enter(signer);
	result = if_mounted(signer, mkb_index_next);
	return leave(signer, result == MKB_OK ? sign(signer, message, signature, true) : result);
}

mkb_result mkb_signer_send_upper(struct mkb_signer *signer, const struct mkb_sink *signature)
{
	mkb_result result;

	enter(signer);
	result = if_mounted(signer, mkb_index_next);
	if (result == MKB_OK && !mkb_gmss_write_upper(signer->memory, signature)) {
		result = MKB_ERR_WRITE;
	}
	return leave(signer, result);
}

static bool is_upper_leaf(const uint8_t *state, const uint8_t *leaf)
{
	const struct mkb_gmss_type *type = mkb_gmss_type_of(state);

	return type->layers == 1 || mkb_equal(leaf, mkb_gmss_upper_leaf(state), type->n);
}

mkb_result mkb_signer_sign_lower(struct mkb_signer *signer, const uint8_t *upper_leaf,
				 const struct mkb_source *message, const struct mkb_sink *signature)
{
	mkb_result result;

	enter(signer);
	result = if_mounted(signer, mkb_index_next);
	if (result == MKB_OK) {
		result = is_upper_leaf(signer->memory, upper_leaf)
				 ? sign(signer, message, signature, false)
				 : MKB_ERR_LEAF;
	}
	return leave(signer, result);
}

mkb_result mkb_signer_get_status(struct mkb_signer *signer, struct mkb_signer_status *status)
{
	enter(signer);
	if (signer->mode != MOUNTED) {
		return leave(signer, MKB_ERR_UNMOUNTED);
	}
	status->type = *mkb_gmss_type_of(signer->memory);
	mkb_journal_spent(&signer->journal, &status->used);
	mkb_gmss_capacity(&status->type, &status->remaining);
	mkb_count_subtract(&status->remaining, &status->used);
	status->erases = signer->journal.laps;
	status->retired_sectors = 0;
	for (uint32_t retired = signer->journal.retired; retired != 0; retired &= retired - 1) {
		status->retired_sectors++;
	}
	status->public_key_size = mkb_gmss_public_key(signer->memory, status->public_key);
	return leave(signer, MKB_OK);
}

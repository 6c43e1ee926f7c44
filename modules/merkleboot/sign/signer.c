/* SPDX-License-Identifier: Apache-2.0 */

/* <merkleboot/sign.h>: a GMSS state over store/index.h, and the lock. */

#include "../store/index.h"
#include "gmss_stored.h"
#include "seal.h"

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
	mkb_wipe(&signer->seal, sizeof(signer->seal));
	signer->mode = UNMOUNTED;
}

static mkb_result leave(struct mkb_signer *signer, mkb_result result)
{
	if (result == MKB_ERR_FLASH || result == MKB_ERR_COUNTER || result == MKB_ERR_FAULT) {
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
	const unsigned int size = mkb_gmss_note_size(mkb_gmss_type_of(index->state));
	const uint8_t slot = (uint8_t)(mkb_gmss_index(index->state)->bytes[MKB_COUNT_SIZE - 1] -
				       index->journal->base.bytes[MKB_COUNT_SIZE - 1]);
	struct mkb_gmss_note note;

	if (size == 0) {
		return mkb_gmss_advance(index->state) == MKB_OK ? MKB_OK : MKB_ERR_FAULT;
	}
	note.given = mkb_journal_read_note(index->journal, index->flash, slot, note.bytes, size);
	if (mkb_gmss_advance_noted(index->state, &note) != MKB_OK) {
		return MKB_ERR_FAULT;
	}
	mkb_journal_write_note(index->journal, index->flash, slot, note.bytes, size);
	return MKB_OK;
}

static struct mkb_index index_of(struct mkb_signer *signer)
{
	static const struct mkb_state_ops ops = {
		.size = state_size,
		.describe = describe,
		.advance = advance,
		.skip = mkb_gmss_skip,
		.grow = mkb_gmss_grow,
		.pack = mkb_gmss_pack,
		.unpack = mkb_gmss_unpack,
	};

	return (struct mkb_index){
		.ops = &ops,
		.flash = &signer->flash,
		.journal = &signer->journal,
		.state = signer->memory,
		.seal = &signer->seal,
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

/* Readies the seal for a new state. */
static mkb_result ask_for_secret(struct mkb_signer *signer)
{
	signer->seal.form = signer->secret ? MKB_GMSS_SEALED : MKB_GMSS_CLEAR;
	return !signer->secret || mkb_seal_derive(&signer->seal, signer->secret, signer->context)
		       ? MKB_OK
		       : MKB_ERR_SEAL;
}

/* MKB_ERR_UNFINISHED is for a key that is being generated, and so has never had a slot. */
static mkb_result load(struct mkb_signer *signer, bool *outdated)
{
	const struct mkb_journal *journal = &signer->journal;
	const struct mkb_count zero = {{0}};
	size_t size = signer->memory_size;
	mkb_result result;

	result =
		mkb_journal_load(&signer->journal, &signer->flash, signer->memory, &size, outdated);
	if (result == MKB_OK) {
		result =
			mkb_gmss_open_stored(signer->memory, size, journal->omitted, &signer->seal);
	}
	if (result == MKB_OK && journal->slots == 0 && !mkb_count_less(&zero, &journal->base)) {
		return MKB_ERR_UNFINISHED;
	}
	return result;
}

/* Until its last checkpoint says that this is done, each mount does it again. */
static mkb_result erase_clear_copies(struct mkb_signer *signer)
{
	mkb_result result = MKB_OK;

	if (signer->seal.form == MKB_GMSS_SEALING) {
		result = if_mounted(signer, mkb_index_overwrite_all);
		signer->seal.form = MKB_GMSS_SEALED;
		result = result == MKB_OK ? if_mounted(signer, mkb_index_save) : result;
	}
	return result;
}

static mkb_result create(struct mkb_signer *signer, const struct mkb_gmss_type *type)
{
	const uint32_t size = mkb_gmss_state_size(type);

	signer->short_of_memory = size > signer->memory_size;
	return signer->short_of_memory ? MKB_ERR_SPACE
				       : mkb_journal_create(&signer->journal, &signer->flash, size);
}

static mkb_result save_new_key(struct mkb_signer *signer)
{
	mkb_result result;

	signer->mode = MOUNTED;
	result = if_mounted(signer, mkb_index_save);
	return result == MKB_OK ? erase_clear_copies(signer) : result;
}

static bool is_same_type(const struct mkb_gmss_type *a, const struct mkb_gmss_type *b)
{
	return a->n == b->n && a->layers == b->layers &&
	       mkb_equal(a->height, b->height, a->layers) &&
	       mkb_equal(a->width, b->width, a->layers);
}

static mkb_result start_or_resume(struct mkb_signer *signer, const struct mkb_gmss_type *type,
				  const uint8_t *seed)
{
	mkb_result result = create(signer, type);
	bool outdated;

	if (result != MKB_ERR_SPACE && ask_for_secret(signer) != MKB_OK) {
		return MKB_ERR_SEAL;
	}
	/* The journal never mounts an unfinished key once the finished one may have signed. */
	if (result == MKB_ERR_OCCUPIED && load(signer, &outdated) == MKB_ERR_UNFINISHED) {
		if (is_same_type(type, mkb_gmss_type_of(signer->memory))) {
			return MKB_OK;
		}
		mkb_wipe(signer->memory, signer->memory_size);
		result = mkb_journal_erase(&signer->flash);
		result = result == MKB_OK ? create(signer, type) : result;
	}
	if (result == MKB_OK) {
		mkb_gmss_seed(signer->memory, type, seed);
	}
	return result;
}

mkb_result mkb_signer_generate(struct mkb_signer *signer, const struct mkb_gmss_type *type,
			       const uint8_t seed[MKB_GMSS_SEED_SIZE])
{
	struct mkb_gmss_sizes sizes;
	mkb_result result;

	enter(signer);
	if (mkb_gmss_get_sizes(type, &sizes) != MKB_OK) {
		return leave(signer, MKB_ERR_KEY);
	}
	if (signer->mode == MOUNTED) {
		return leave(signer, MKB_ERR_OCCUPIED);
	}
	result = start_or_resume(signer, type, seed);
	signer->mode = GENERATING;
	if (result != MKB_OK) {
		forget(signer);
	}
	return leave(signer, result);
}

static mkb_result grow(struct mkb_signer *signer, uint32_t hashes)
{
	const uint32_t milestone = mkb_gmss_milestone(signer->memory);
	const struct mkb_index index = index_of(signer);
	mkb_result result = mkb_gmss_grow(signer->memory, hashes);

	if (result == MKB_OK) {
		return save_new_key(signer);
	}
	if (result == MKB_ERR_UNFINISHED && mkb_gmss_milestone(signer->memory) != milestone) {
		result = mkb_index_save(&index);
	}
	return result == MKB_OK ? MKB_ERR_UNFINISHED : result;
}

mkb_result mkb_signer_generate_slice(struct mkb_signer *signer, uint32_t hashes)
{
	enter(signer);
	return leave(signer, signer->mode == GENERATING ? grow(signer, hashes) : MKB_ERR_UNMOUNTED);
}

mkb_result mkb_signer_provision(struct mkb_signer *signer)
{
	mkb_result result;

	enter(signer);
	signer->seal.form = MKB_GMSS_WHOLE;
	result = create(signer, mkb_gmss_type_of(signer->memory));
	return leave(signer, result == MKB_OK ? save_new_key(signer) : result);
}

static mkb_result recover(struct mkb_signer *signer, bool outdated)
{
	const struct mkb_index index = index_of(signer);

	return mkb_index_recover(&index, outdated);
}

mkb_result mkb_signer_mount(struct mkb_signer *signer)
{
	bool outdated = false;
	mkb_result result;

	enter(signer);
	signer->mode = MOUNTED;
	signer->short_of_memory = true;
	result = ask_for_secret(signer);
	result = result == MKB_OK ? load(signer, &outdated) : result;
	result = result == MKB_OK ? recover(signer, outdated) : result;
	result = result == MKB_OK ? erase_clear_copies(signer) : result;
	if (result != MKB_OK) {
		forget(signer);
	}
	return leave(signer, result == MKB_ERR_UNFINISHED ? MKB_ERR_BLANK : result);
}

mkb_result mkb_signer_cause(struct mkb_signer *signer, mkb_result result)
{
	enter(signer);
	if (result == MKB_ERR_STATE) {
		result = mkb_journal_misfit(&signer->flash);
	} else if (result == MKB_ERR_SPACE) {
		result = mkb_journal_fit(&signer->flash, 0);
		if (result != MKB_ERR_GEOMETRY) {
			result = signer->short_of_memory ? MKB_ERR_MEMORY : MKB_ERR_PARTITION;
		}
	}
	(void)leave(signer, MKB_OK);
	return result;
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

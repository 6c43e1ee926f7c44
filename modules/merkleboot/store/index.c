/* SPDX-License-Identifier: Apache-2.0 */

#include "index.h"

/* After each failure, a new checkpoint moves on to other sectors. */
#define SPEND_ATTEMPTS 4U

mkb_result mkb_index_save(const struct mkb_index *index)
{
	const struct mkb_state_ops *ops = index->ops;
	struct mkb_state_info info;
	unsigned int omitted;
	mkb_result result;

	ops->describe(index->state, &info);
	omitted = ops->pack ? ops->pack(index->state, index->seal) : 0;
	result = mkb_journal_save(index->journal, index->flash, index->state,
				  ops->size(index->state), omitted, &info.index, info.slots);
	if (ops->unpack) {
		ops->unpack(index->state, index->seal);
	}
	return result;
}

/* Each checkpoint follows the one before, so these pass every sector that is not retired. */
static mkb_result save_for_a_lap(const struct mkb_index *index)
{
	const struct mkb_journal *journal = index->journal;
	const uint32_t laps = journal->laps;
	const uint8_t start = journal->last;
	mkb_result result;

	do {
		result = mkb_index_save(index);
	} while (result == MKB_OK && journal->laps - laps + (journal->last >= start) < 2);
	return result;
}

mkb_result mkb_index_overwrite_all(const struct mkb_index *index)
{
	/* A sector that is retired on the way gets its last try after a second lap. */
	for (unsigned int lap = 0; lap < 2; lap++) {
		const uint32_t retired = index->journal->retired;
		const mkb_result result = save_for_a_lap(index);

		if (result != MKB_OK) {
			return result;
		}
		mkb_journal_erase_retired(index->journal, index->flash, retired);
		if (index->journal->retired == retired) {
			break;
		}
	}
	return MKB_OK;
}

/* Only for a sound journal: no other is sure to give this count again at the next mount. */
static mkb_result tell_witness(const struct mkb_index *index)
{
	struct mkb_count spent;

	mkb_journal_spent(index->journal, &spent);
	return index->witness && index->witness(index->context, &spent) != 0 ? MKB_ERR_COUNTER
									     : MKB_OK;
}

/* This and the next keep `info` off the stack while the scheme works. */
static bool is_behind(const struct mkb_index *index)
{
	struct mkb_state_info info;
	struct mkb_count spent;

	index->ops->describe(index->state, &info);
	mkb_journal_spent(index->journal, &spent);
	return mkb_count_less(&info.index, &spent);
}

static bool is_ready(const struct mkb_index *index)
{
	struct mkb_state_info info;

	index->ops->describe(index->state, &info);
	return info.ready;
}

mkb_result mkb_index_prepare(const struct mkb_index *index)
{
	const struct mkb_journal *journal = index->journal;

	while (is_behind(index)) {
		const mkb_result result = index->ops->advance(index);

		if (result != MKB_OK) {
			return result;
		}
	}
	if (!journal->sound || (journal->slots > 0 && journal->used == journal->slots)) {
		return mkb_index_save(index);
	}
	return MKB_OK;
}

static bool agrees_with_journal(const struct mkb_index *index, bool outdated)
{
	const struct mkb_count *base = &index->journal->base;
	struct mkb_state_info info;
	struct mkb_count spent;

	index->ops->describe(index->state, &info);
	mkb_journal_spent(index->journal, &spent);
	return !mkb_count_less(&info.capacity, &spent) && !mkb_count_less(&spent, base) &&
	       !mkb_count_less(base, &info.index) &&
	       (outdated || !mkb_count_less(&info.index, base));
}

mkb_result mkb_index_mount(const struct mkb_index *index, size_t room)
{
	size_t size = room;
	mkb_result result;
	bool outdated = false;

	result = mkb_journal_load(index->journal, index->flash, index->state, &size, &outdated);
	if (result != MKB_OK) {
		return result;
	}
	return index->ops->check(index->state, size) ? mkb_index_recover(index, outdated)
						     : MKB_ERR_STATE;
}

mkb_result mkb_index_recover(const struct mkb_index *index, bool outdated)
{
	mkb_result result = MKB_OK;

	if (!agrees_with_journal(index, outdated)) {
		return MKB_ERR_STATE;
	}
	if (outdated && index->ops->skip) {
		result = index->ops->skip(index->state, &index->journal->base);
		if (result == MKB_OK && !is_ready(index)) {
			result = mkb_index_save(index);
		}
	}
	if (result == MKB_OK && !is_ready(index)) {
		result = index->ops->grow(index->state, UINT32_MAX);
		index->journal->sound = false;
	}
	if (result == MKB_OK) {
		result = mkb_index_prepare(index);
	}
	return result == MKB_OK ? tell_witness(index) : result;
}

mkb_result mkb_index_next(const struct mkb_index *index)
{
	mkb_result result;

	mkb_journal_recount(index->journal, index->flash);
	result = mkb_index_prepare(index);
	return result == MKB_OK && index->journal->slots == 0 ? MKB_ERR_EXHAUSTED : result;
}

mkb_result mkb_index_spend(const struct mkb_index *index)
{
	/* The mark was blank, so whatever a failed write leaves of it has signed nothing. */
	for (unsigned int attempt = 1; !mkb_journal_spend(index->journal, index->flash);
	     attempt++) {
		const mkb_result result =
			attempt < SPEND_ATTEMPTS ? mkb_index_save(index) : MKB_ERR_FLASH;

		if (result != MKB_OK) {
			return result;
		}
	}
	return tell_witness(index);
}

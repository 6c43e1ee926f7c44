/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Keeps a state that it does not look into, and a count of spent indices that no two faults of
 * the flash or its power can lower. docs/internals/journal.md has the reasons. Signers go through
 * index.h.
 *
 * Of struct mkb_journal, a caller may read:
 *   base    the index at the newest checkpoint
 *   slots   how many indices can be spent before another checkpoint is due
 *   used    how many of those have been
 *   omitted how many bytes at the end of the state that was loaded were not stored
 *   sound   false if a checkpoint must be saved before anything is spent, released or witnessed
 */

#ifndef MKB_STORE_JOURNAL_H_
#define MKB_STORE_JOURNAL_H_

#include "checkpoint.h"

/* MKB_OK if the partition has room for such a state, or MKB_ERR_GEOMETRY or MKB_ERR_PARTITION. */
mkb_result mkb_journal_fit(const struct mkb_flash *flash, uint32_t state_size);

/*
 * After MKB_ERR_STATE: MKB_ERR_GEOMETRY or MKB_ERR_PARTITION if the partition seems to have been
 * written for another, and otherwise MKB_ERR_STATE.
 */
mkb_result mkb_journal_misfit(const struct mkb_flash *flash);

/* Readies a journal for its first checkpoint, if the partition has room and holds no key. */
MKB_MUST_CHECK mkb_result mkb_journal_create(struct mkb_journal *journal,
					     const struct mkb_flash *flash, uint32_t state_size);

/*
 * Reads the newest state that is intact into `state`, which has `*size` bytes, and sets its size.
 * `*outdated` says that it is not the newest checkpoint's. Writes nothing.
 */
MKB_MUST_CHECK mkb_result mkb_journal_load(struct mkb_journal *journal,
					   const struct mkb_flash *flash, uint8_t *state,
					   size_t *size, bool *outdated);

/* `base` may not be below the spent count. `omitted` is in whole MKB_OMITTED_UNITs. */
MKB_MUST_CHECK mkb_result mkb_journal_save(struct mkb_journal *journal,
					   const struct mkb_flash *flash, const uint8_t *state,
					   uint32_t state_size, unsigned int omitted,
					   const struct mkb_count *base, unsigned int slots);

/* Counts as spent each next mark that is not blank. If there is one, the journal is not sound. */
void mkb_journal_recount(struct mkb_journal *journal, const struct mkb_flash *flash);

/*
 * Needs a sound journal with a free slot, just saved or recounted. A failure leaves it unsound.
 */
MKB_MUST_CHECK bool mkb_journal_spend(struct mkb_journal *journal, const struct mkb_flash *flash);

static inline void mkb_journal_spent(const struct mkb_journal *journal, struct mkb_count *spent)
{
	*spent = journal->base;
	mkb_count_add(spent, journal->used, 0);
}

/*
 * Each slot of the newest checkpoint but the last can take one note, as far as there is room. A
 * note may be lost or torn, so it must carry its own check. `size` is the same for all, and a
 * multiple of 4. Reading returns false if there is none.
 */
MKB_MUST_CHECK bool mkb_journal_read_note(const struct mkb_journal *journal,
					  const struct mkb_flash *flash, unsigned int slot,
					  uint8_t *note, unsigned int size);
void mkb_journal_write_note(const struct mkb_journal *journal, const struct mkb_flash *flash,
			    unsigned int slot, const uint8_t *note, unsigned int size);

/* Tries to erase those of `mask` that are retired. None may be of the last two checkpoints. */
void mkb_journal_erase_retired(const struct mkb_journal *journal, const struct mkb_flash *flash,
			       uint32_t mask);

MKB_MUST_CHECK mkb_result mkb_journal_erase(const struct mkb_flash *flash);

#endif /* MKB_STORE_JOURNAL_H_ */

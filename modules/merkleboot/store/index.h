/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The one owner of a key's index on the device: the order in which a signer's state, its journal
 * and the witness are touched. A signer calls mkb_index_next(), hashes its message, calls
 * mkb_index_spend(), and only then releases anything. After an error other than MKB_ERR_EXHAUSTED
 * it must drop the state, and mount again.
 */

#ifndef MKB_STORE_INDEX_H_
#define MKB_STORE_INDEX_H_

#include <merkleboot/sign.h>

#include "journal.h"

struct mkb_state_info {
	/* The next signature's. */
	struct mkb_count index;
	struct mkb_count capacity;
	/* How many signatures may follow before the state must be saved again. */
	uint8_t slots;
	/* False if `grow` is due. */
	bool ready;
};

struct mkb_index;

/* What a signature scheme does with its state, in memory. */
struct mkb_state_ops {
	/* For mkb_index_mount(): whether these bytes from flash are fit for the functions below. */
	bool (*check)(const uint8_t *state, size_t size);
	uint32_t (*size)(const uint8_t *state);
	void (*describe)(const uint8_t *state, struct mkb_state_info *info);
	/* Moves to the next index. */
	mkb_result (*advance)(const struct mkb_index *index);
	/*
	 * Optional, as a pair, for a scheme that has to give up more than indices when a later copy
	 * of its state is lost. The first moves to `target` or beyond, and may leave the state not
	 * ready. The second makes it ready, once it is saved.
	 */
	mkb_result (*skip)(uint8_t *state, const struct mkb_count *target);
	mkb_result (*grow)(uint8_t *state, uint32_t budget);
	/*
	 * Optional, as a pair. The first turns the state into what is stored, and returns how many
	 * bytes at its end are not. The second turns it back.
	 */
	unsigned int (*pack)(uint8_t *state, const struct mkb_seal *seal);
	void (*unpack)(uint8_t *state, const struct mkb_seal *seal);
};

/* A view of a signer. */
struct mkb_index {
	const struct mkb_state_ops *ops;
	const struct mkb_flash *flash;
	struct mkb_journal *journal;
	uint8_t *state;
	/* For `pack` and `unpack`. */
	const struct mkb_seal *seal;
	/* Optional, as in struct mkb_signer. */
	int (*witness)(void *context, const struct mkb_count *used);
	/* For the witness and `advance`. */
	void *context;
};

/* Loads a state of at most `room` bytes, recovers from any fault, and prepares. */
MKB_MUST_CHECK mkb_result mkb_index_mount(const struct mkb_index *index, size_t room);

/* The same, for a state that mkb_journal_load() has loaded and that passes `check`. */
MKB_MUST_CHECK mkb_result mkb_index_recover(const struct mkb_index *index, bool outdated);

/* Saves a state that is not behind the journal. */
MKB_MUST_CHECK mkb_result mkb_index_save(const struct mkb_index *index);

/* Saves a prepared state again and again, until each sector that can be has been erased. */
MKB_MUST_CHECK mkb_result mkb_index_overwrite_all(const struct mkb_index *index);

/*
 * Brings the state up to the journal's count, and saves it if that is due. After
 * mkb_journal_create(), this saves the new key.
 */
MKB_MUST_CHECK mkb_result mkb_index_prepare(const struct mkb_index *index);

/* Prepares, and leaves the state at an index whose mark is blank, or returns MKB_ERR_EXHAUSTED. */
MKB_MUST_CHECK mkb_result mkb_index_next(const struct mkb_index *index);

/* Records that very index as spent, in flash and then with the witness. The state stays at it. */
MKB_MUST_CHECK mkb_result mkb_index_spend(const struct mkb_index *index);

#endif /* MKB_STORE_INDEX_H_ */

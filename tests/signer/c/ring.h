/* SPDX-License-Identifier: Apache-2.0 */

/* A journal whose checkpoints are laid out, and damaged, directly. */

#ifndef TEST_RING_H_
#define TEST_RING_H_

#include "mishaps.h"

#include "store/index.h"

/* So that a checkpoint takes two sectors, with all of its state in the first. */
#define SIZE 104U

enum {
	OPENED = 1,
	CLOSED = 2,
};

static struct mkb_journal journal;
/* Its first byte is its index, and its second tells the checkpoints apart. */
static uint8_t state[SIZE];
static bool outdated;

static inline struct mkb_count count_of(uint8_t value)
{
	return (struct mkb_count){{[11] = value}};
}

static inline void ring_of(unsigned int count)
{
	char geometry[32];

	sprintf(geometry, "1024,%u,4,255,0", count);
	use_flash(geometry);
}

static inline uint32_t mark_at(uint32_t sector, unsigned int mark)
{
	return 1024 * (sector + 1) - 4 * (MKB_MARKS - mark);
}

/* With four slots, and its sequence number for its laps and the state's second byte. */
static inline void put(uint8_t first, uint8_t sequence, uint8_t base, unsigned int spent, int marks)
{
	const struct mkb_header header = {count_of(base), sequence, 0, SIZE, 0, first, 4};
	const uint8_t bytes[SIZE] = {base, sequence};
	struct mkb_run run;

	CHECK(mkb_run_find(&run, &sectors, &header));
	CHECK(mkb_checkpoint_write(&sectors, &header, &run, bytes, sequence,
				   &(struct mkb_placeholder){NULL, 0}) == 0);
	while (spent-- > 0) {
		CHECK(mkb_mark_set(&sectors, run.last, spent));
	}
	CHECK(!(marks & OPENED) || mkb_mark_set(&sectors, run.last, MKB_MARK_OPENED));
	CHECK(!(marks & CLOSED) || mkb_mark_set(&sectors, run.last, MKB_MARK_CLOSED));
}

/* Checkpoint 1 is in sectors 0 and 1. Checkpoint 2 follows, and has spent indices 4 and 5. */
static inline void healthy(unsigned int count)
{
	ring_of(count);
	put(0, 1, 0, 4, OPENED | CLOSED);
	put(2, 2, 4, 2, OPENED);
}

static inline void damage_state(uint32_t first)
{
	nor.bytes[1024 * first + 50] ^= 1;
}

static inline void set_header_byte(uint32_t sector, size_t at, uint8_t value)
{
	nor.bytes[1024 * sector + at] = value;
	mend_header(sector, flash.sector_count);
}

static inline void hide(uint32_t mask)
{
	for (uint32_t sector = 0; sector < flash.sector_count; sector++) {
		nor.faults[sector] = mask >> sector & 1 ? READ_FAILS : HEALTHY;
	}
}

static inline mkb_result load(void)
{
	const long operations = nor.operations;
	size_t size = SIZE;
	mkb_result result;

	memset(&journal, 0xA5, offsetof(struct mkb_journal, sound));
	journal.sound = true;
	result = mkb_journal_load(&journal, &flash, state, &size, &outdated);
	CHECK(nor.operations == operations && size == SIZE);
	return result;
}

static inline uint64_t spent(void)
{
	struct mkb_count count;

	mkb_journal_spent(&journal, &count);
	return low(&count);
}

/* The sectors that have been erased since the last call. */
static inline uint32_t erased(void)
{
	uint32_t mask = 0;

	for (uint32_t sector = 0; sector < flash.sector_count; sector++) {
		mask |= (uint32_t)(nor.erases[sector] > 0) << sector;
		nor.erases[sector] = 0;
	}
	return mask;
}

#endif /* TEST_RING_H_ */

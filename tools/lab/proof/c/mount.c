/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Mounting the journal, with the checkpoints that recovery writes, on flash that gives any bytes
 * and may fail at any step. The signature scheme is a model.
 */

#include "any.h"
#include "store/index.h"

#define MEMORY_SIZE 2500U
#define STATE_SIZE  2100U
#define NOTE_SIZE   40U

static uint8_t memory[MEMORY_SIZE];
static struct mkb_flash flash;
/* Eva keeps the paths on which the last read failed apart from the others. */
bool read_failed;

//@ requires offset + size <= flash.sector_size * flash.sector_count;
static void stay_in_partition(uint32_t offset, uint32_t size)
{
}

static int read_flash(void *context, uint32_t offset, void *buffer, size_t size)
{
	stay_in_partition(offset, size);
	if (either()) {
		read_failed = true;
		return -1;
	}
	read_failed = false;
	fill(buffer, size);
	return 0;
}

static int write_flash(void *context, uint32_t offset, const void *data, size_t size)
{
	stay_in_partition(offset, size);
	consume(data, size);
	return -either();
}

static int erase_flash(void *context, uint32_t offset)
{
	stay_in_partition(offset, flash.sector_size);
	return -either();
}

static bool check(const uint8_t *state, size_t size)
{
	consume(state, size);
	return either();
}

static uint32_t size_of(const uint8_t *state)
{
	return STATE_SIZE;
}

static void describe(const uint8_t *state, struct mkb_state_info *info)
{
	fill(&info->index, sizeof(info->index));
	fill(&info->capacity, sizeof(info->capacity));
	info->slots = (uint8_t)any_between(0, MKB_MAX_SLOTS);
	info->ready = either();
}

static mkb_result advance(const struct mkb_index *index)
{
	const unsigned int slot = (unsigned int)any_between(0, UINT8_MAX);
	uint8_t note[NOTE_SIZE] = {0};

	if (!mkb_journal_read_note(index->journal, index->flash, slot, note, sizeof(note))) {
		mkb_journal_write_note(index->journal, index->flash, slot, note, sizeof(note));
	}
	return any();
}

static mkb_result skip(uint8_t *state, const struct mkb_count *target)
{
	consume(target, sizeof(*target));
	return any();
}

static mkb_result grow(uint8_t *state, uint32_t budget)
{
	return any();
}

static unsigned int pack(uint8_t *state, const struct mkb_seal *seal)
{
	return 20 * MKB_OMITTED_UNIT;
}

static bool mount(uint32_t sector_size, uint32_t sector_count, uint8_t write_size,
		  uint8_t erased_value)
{
	static const struct mkb_state_ops ops = {check, size_of, describe, advance,
						 skip,  grow,    pack};
	struct mkb_journal journal = {.laps = 0};
	const struct mkb_index index = {&ops, &flash, &journal, memory};

	flash = (struct mkb_flash){read_flash,  write_flash,  erase_flash, NULL,
				   sector_size, sector_count, write_size,  erased_value};
	fill(memory, sizeof(memory));
	if (mkb_index_mount(&index, sizeof(memory)) == MKB_OK) {
		return true;
	}
	(void)mkb_journal_misfit(&flash);
	return false;
}

int main(void)
{
	if (mount(4096, 32, 4, 0xFF) && mount(256, 64, 1, 0xFF) && mount(2048, 8, 32, 0)) {
		//@ assert each_can_be_mounted: \true;
	}
	return 0;
}

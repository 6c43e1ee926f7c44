/* SPDX-License-Identifier: Apache-2.0 */

/*
 * NOR flash with faults:
 *   CUT             the power fails halfway through this write or erase, counted from 1
 *   FIRST_BAD_READ  from this read of the record, counted from 0,
 *   BAD_READS       this many fail
 *   TORN_CELLS      a bit for each cell of the record that can never be read
 *   READ_ONLY       writes to the record fail
 *   FICKLE_BYTE     the low bit of this byte of the flash reads wrong in every read but one
 *                   into the RAM for images; with FICKLE_COPY, in only that one
 */

#include "flash.h"

#include <assert.h>
#include <flash_map_backend/flash_map_backend.h>
#include <mcuboot_config/mcuboot_config.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysflash/sysflash.h>

#define CELL_SIZE 32
#define AREA(id)  {id, (id) * AREA_SIZE, AREA_SIZE}

static const struct flash_area areas[AREA_COUNT] = {AREA(0), AREA(1), AREA(2),
						    AREA(3), AREA(4), AREA(5)};

uint8_t *flash;

long setting(const char *name)
{
	const char *text = getenv(name);

	return text == NULL ? 0 : atol(text);
}

int flash_area_open(uint8_t id, const struct flash_area **area)
{
	if (id >= AREA_COUNT) {
		return -1;
	}
	*area = &areas[id];
	return 0;
}

static bool is_inside(uint32_t offset, uint32_t size)
{
	return offset <= AREA_SIZE && size <= AREA_SIZE - offset;
}

static bool record_read_fails(uint32_t offset)
{
	static long reads;
	const long since_first = reads++ - setting("FIRST_BAD_READ");

	return (since_first >= 0 && since_first < setting("BAD_READS")) ||
	       (setting("TORN_CELLS") >> offset / CELL_SIZE & 1) != 0;
}

int flash_area_read(const struct flash_area *area, uint32_t offset, void *buffer, uint32_t size)
{
	const uint32_t fickle = (uint32_t)setting("FICKLE_BYTE") - area->fa_off - offset;

	if (!is_inside(offset, size) || (area->fa_id == RECORD_AREA && record_read_fails(offset))) {
		return -1;
	}
	memcpy(buffer, flash + area->fa_off + offset, size);
	if (setting("FICKLE_BYTE") != 0 && fickle < size &&
	    ((uintptr_t)buffer - IMAGE_EXECUTABLE_RAM_START < IMAGE_EXECUTABLE_RAM_SIZE) ==
		    setting("FICKLE_COPY")) {
		((uint8_t *)buffer)[fickle] ^= 1;
	}
	return 0;
}

/* Programs `data`, or erases if there is none. */
static void change(const struct flash_area *area, uint32_t offset, const uint8_t *data,
		   uint32_t size)
{
	static long operations;
	const bool cut = ++operations == setting("CUT");
	uint8_t *bytes = flash + area->fa_off + offset;

	for (uint32_t i = 0; i < (cut ? size / 2 : size); i++) {
		assert(data == NULL || area->fa_id != RECORD_AREA || bytes[i] == 0xFF);
		bytes[i] = data == NULL ? 0xFF : bytes[i] & data[i];
	}
	if (cut) {
		puts("power cut");
		exit(0);
	}
}

int flash_area_write(const struct flash_area *area, uint32_t offset, const void *data,
		     uint32_t size)
{
	if (!is_inside(offset, size) || (offset | size) % WRITE_SIZE != 0 ||
	    (area->fa_id == RECORD_AREA && setting("READ_ONLY"))) {
		return -1;
	}
	change(area, offset, data, size);
	return 0;
}

int flash_area_erase(const struct flash_area *area, uint32_t offset, uint32_t size)
{
	if (!is_inside(offset, size) || (offset | size) % SECTOR_SIZE != 0) {
		return -1;
	}
	change(area, offset, NULL, size);
	return 0;
}

uint32_t flash_area_align(const struct flash_area *area)
{
	(void)area;
	return WRITE_SIZE;
}

int flash_area_get_sector(const struct flash_area *area, off_t offset, struct flash_sector *sector)
{
	*sector = (struct flash_sector){(uint32_t)offset / SECTOR_SIZE * SECTOR_SIZE, SECTOR_SIZE};
	return offset < area->fa_size ? 0 : -1;
}

int flash_area_get_sectors(int id, uint32_t *count, struct flash_sector *sectors)
{
	*count = AREA_SIZE / SECTOR_SIZE;
	for (uint32_t i = 0; i < *count; i++) {
		(void)flash_area_get_sector(&areas[id], i * SECTOR_SIZE, &sectors[i]);
	}
	return 0;
}

int flash_area_id_from_multi_image_slot(int image, int slot)
{
	return slot == 2 ? FLASH_AREA_IMAGE_SCRATCH : FLASH_AREA_IMAGE_PRIMARY(image) + slot;
}

int flash_area_id_to_multi_image_slot(int image, int id)
{
	return id / 2 == image ? id % 2 : -1;
}

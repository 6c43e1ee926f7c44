/* SPDX-License-Identifier: Apache-2.0 */

/* The flash map that MCUboot's PORTING.md asks of a port. flash.c has it in a file. */

#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct flash_area {
	uint8_t fa_id;
	uint32_t fa_off;
	uint32_t fa_size;
};

struct flash_sector {
	uint32_t fs_off;
	uint32_t fs_size;
};

#define flash_area_get_id(area)         ((area)->fa_id)
#define flash_area_get_off(area)        ((area)->fa_off)
#define flash_area_get_size(area)       ((area)->fa_size)
#define flash_area_get_device_id(area)  ((void)(area), 0)
#define flash_area_erased_val(area)     ((void)(area), 0xFF)
#define flash_area_erase_required(area) ((void)(area), 1)
#define flash_area_close(area)          ((void)(area))
#define flash_sector_get_off(sector)    ((sector)->fs_off)
#define flash_sector_get_size(sector)   ((sector)->fs_size)

int flash_area_open(uint8_t id, const struct flash_area **area);
int flash_area_read(const struct flash_area *area, uint32_t offset, void *buffer, uint32_t size);
int flash_area_write(const struct flash_area *area, uint32_t offset, const void *data,
		     uint32_t size);
int flash_area_erase(const struct flash_area *area, uint32_t offset, uint32_t size);
uint32_t flash_area_align(const struct flash_area *area);
int flash_area_get_sectors(int id, uint32_t *count, struct flash_sector *sectors);
int flash_area_get_sector(const struct flash_area *area, off_t offset, struct flash_sector *sector);
int flash_area_id_from_multi_image_slot(int image, int slot);
int flash_area_id_to_multi_image_slot(int image, int id);

#define flash_area_id_from_image_slot(slot) flash_area_id_from_multi_image_slot(0, slot)

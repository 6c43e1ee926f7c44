/* SPDX-License-Identifier: Apache-2.0 */

#include "trailer.h"

#include <string.h>
#include <sysflash/sysflash.h>

#include "flash.h"

static const uint8_t magic[16] = {0x77, 0xC2, 0x95, 0xF3, 0x60, 0xD2, 0xEF, 0x7F,
				  0x35, 0x52, 0x50, 0x0F, 0x2C, 0xB6, 0x79, 0x80};

static uint8_t flag(uint8_t byte)
{
	return byte == 0xFF ? BOOT_FLAG_UNSET : byte == 1 ? BOOT_FLAG_SET : BOOT_FLAG_BAD;
}

int boot_read_swap_state(const struct flash_area *fap, struct boot_swap_state *state)
{
	const uint8_t *end = flash + fap->fa_off + fap->fa_size;
	const uint8_t info = end[-SWAP_INFO];

	state->magic = memcmp(end - MAGIC, magic, sizeof(magic)) == 0 ? BOOT_MAGIC_GOOD
		       : end[-MAGIC] == 0xFF                          ? BOOT_MAGIC_UNSET
								      : BOOT_MAGIC_BAD;
	state->image_ok = flag(end[-IMAGE_OK]);
	state->copy_done = flag(end[-COPY_DONE]);
	state->swap_type = info == 0xFF ? BOOT_SWAP_TYPE_NONE : info & 15;
	state->image_num = info == 0xFF ? 0 : info >> 4;
	return 0;
}

uint32_t boot_swap_info_off(const struct flash_area *fap)
{
	return fap->fa_size - SWAP_INFO;
}

int boot_read_swap_state_by_id(int id, struct boot_swap_state *state)
{
	return boot_read_swap_state(area_of(id), state);
}

const struct flash_area *area_of(int id)
{
	const struct flash_area *area = NULL;

	flash_area_open((uint8_t)id, &area);
	return area;
}

struct boot_swap_state trailer_of(int id)
{
	struct boot_swap_state state;

	boot_read_swap_state_by_id(id, &state);
	return state;
}

void write_field(int id, enum trailer_field field, uint8_t value)
{
	const uint8_t block[WRITE_SIZE] = {value, 0xFF, 0xFF, 0xFF};

	flash_area_write(area_of(id), AREA_SIZE - field, block, sizeof(block));
}

void write_magic(int id)
{
	flash_area_write(area_of(id), AREA_SIZE - MAGIC, magic, sizeof(magic));
}

void erase_trailer(int id)
{
	flash_area_erase(area_of(id), AREA_SIZE - SECTOR_SIZE, SECTOR_SIZE);
}

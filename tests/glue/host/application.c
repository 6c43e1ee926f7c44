/* SPDX-License-Identifier: Apache-2.0 */

/* An application's side of an upgrade, which port/check/ has under Zephyr. */

#include "application.h"

#include <stdio.h>
#include <sysflash/sysflash.h>
#include <zephyr/sys/util.h>

#include "flash.h"
#include "image/gate.h"
#include "mcuboot/glue.h"

#define BLOCK_SIZE 64

static struct mkb_candidate candidate_in(int id)
{
	const struct flash_area *area;

	flash_area_open((uint8_t)id, &area);
	return (struct mkb_candidate){
		.id = {(uint8_t)(id / 2), id % 2},
		.source = {mkb_read_area, area, 0, AREA_SIZE},
		.erased_value = 0xFF,
		.start = IS_ENABLED(CONFIG_BOOT_SWAP_USING_OFFSET) ? SECTOR_SIZE : 0,
		.max_size = MAX_IMAGE_SIZE,
		.runs_in_place = IS_ENABLED(CONFIG_BOOT_DIRECT_XIP),
		.address = area->fa_off,
	};
}

void foresee(int area_id)
{
#ifdef MKB_REVOCATION
	const struct mkb_candidate candidate = candidate_in(area_id);

	mkb_open_record();
	printf("verdict: %s\n",
	       mkb_slot_result_text(mkb_slot_foresee(&mkb_bootloader, &mkb_slots, &candidate)));
#endif
}

static bool write_area(const void *area, uint32_t position, const void *data, size_t size)
{
	return flash_area_write(area, position, data, (uint32_t)size) == 0;
}

static uint32_t erase_sector(const void *area, uint32_t position)
{
	position -= position % SECTOR_SIZE;
	return flash_area_erase(area, position, SECTOR_SIZE) == 0 ? position + SECTOR_SIZE : 0;
}

void upload(size_t piece_size)
{
	static const uint8_t magic[] =
		"\x77\xc2\x95\xf3\x60\xd2\xef\x7f\x35\x52\x50\x0f\x2c\xb6\x79\x80";
	uint8_t blocks[2][BLOCK_SIZE], piece[AREA_SIZE];
	struct mkb_gate gate = {
		.boot = &mkb_bootloader,
		.slot = candidate_in(FLASH_AREA_IMAGE_SECONDARY(0)),
		.write = write_area,
		.erase = erase_sector,
		.write_size = WRITE_SIZE,
		.first_block = blocks[0],
		.block = blocks[1],
		.block_size = BLOCK_SIZE,
	};
	mkb_result result;
	size_t size;

#ifdef MKB_REVOCATION
	mkb_open_record();
#endif
	gate.slot.is_stock = true;
	gate.slot.scratch_magic = IS_ENABLED(CONFIG_BOOT_SWAP_USING_SCRATCH) ? magic : NULL;
	result = mkb_gate_open(&gate);
	while (result == MKB_OK && (size = fread(piece, 1, piece_size, stdin)) != 0) {
		result = mkb_gate_write(&gate, piece, size);
	}
	if (result == MKB_OK) {
		result = mkb_gate_close(&gate);
	}
	printf("verdict: %s\n", mkb_slot_result_text(result));
	/* A client may go on whatever the answer was. */
	if (mkb_gate_write(&gate, piece, 1) == MKB_OK || mkb_gate_close(&gate) == MKB_OK) {
		puts("verdict: still open");
	}
}

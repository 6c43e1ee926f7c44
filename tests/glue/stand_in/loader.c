/* SPDX-License-Identifier: Apache-2.0 */

/*
 * boot_go(), with MCUboot's order of checks and of changes to the trailers. The slots' contents
 * change places in one step, which no power cut divides. Dependencies are left out.
 */

#include <bootutil/bootutil.h>
#include <stdbool.h>
#include <string.h>
#include <sysflash/sysflash.h>
#include <zephyr/sys/util.h>

#include "flash.h"
#include "trailer.h"

#define PRIMARY(image)   FLASH_AREA_IMAGE_PRIMARY(image)
#define SECONDARY(image) FLASH_AREA_IMAGE_SECONDARY(image)
#define SCRATCH          FLASH_AREA_IMAGE_SCRATCH
#define UPGRADE_OFFSET   (IS_ENABLED(CONFIG_BOOT_SWAP_USING_OFFSET) ? SECTOR_SIZE : 0)
#define CHOOSES_SLOT     (IS_ENABLED(CONFIG_BOOT_DIRECT_XIP) || IS_ENABLED(CONFIG_BOOT_RAM_LOAD))

#if MKB_MCUBOOT_MINOR == 1
#define STATE_ARGUMENTS NULL, id / 2
#else
#define STATE_ARGUMENTS &state
#endif

static struct image_header headers[AREA_COUNT];

static void read_header(int id, uint32_t offset)
{
	flash_area_read(area_of(id), offset, &headers[id], sizeof(headers[id]));
}

static void erase(int id)
{
	flash_area_erase(area_of(id), 0, AREA_SIZE);
}

static bool is_valid(int id, uint32_t offset)
{
	struct boot_loader_state state = {area_of(id | 1), offset};
	uint8_t buffer[256];

	if (headers[id].ih_magic != IMAGE_MAGIC || (headers[id].ih_flags & IMAGE_F_NON_BOOTABLE)) {
		return false;
	}
	if (bootutil_img_validate(STATE_ARGUMENTS, &headers[id], area_of(id), buffer,
				  sizeof(buffer), NULL, 0, NULL OFFSET_ARGUMENT) == FIH_SUCCESS) {
		return true;
	}
	if (id % 2 == 1 || IS_ENABLED(CONFIG_BOOT_DIRECT_XIP)) {
		erase(id);
	}
	return false;
}

static bool load(int id)
{
	const struct image_header *header = &headers[id];
	const uint32_t start = header->ih_load_addr - IMAGE_EXECUTABLE_RAM_START;
	uint32_t size = header->ih_hdr_size + header->ih_img_size + header->ih_protect_tlv_size;
	uint16_t unprotected[2];

	if (!(header->ih_flags & IMAGE_F_RAM_LOAD) ||
	    flash_area_read(area_of(id), size, unprotected, sizeof(unprotected)) != 0) {
		return false;
	}
	size += unprotected[1];
	return start <= IMAGE_EXECUTABLE_RAM_SIZE && size <= IMAGE_EXECUTABLE_RAM_SIZE - start &&
	       flash_area_read(area_of(id), 0, (void *)(uintptr_t)header->ih_load_addr, size) == 0;
}

static bool may_run_in_place(int id)
{
	const struct boot_swap_state trailer = trailer_of(id);

	if (headers[id].ih_magic != IMAGE_MAGIC ||
	    ((headers[id].ih_flags & IMAGE_F_ROM_FIXED) &&
	     headers[id].ih_load_addr != area_of(id)->fa_off)) {
		return false;
	}
	if (IS_ENABLED(CONFIG_BOOT_DIRECT_XIP_REVERT)) {
		if (trailer.magic != BOOT_MAGIC_GOOD ||
		    (trailer.copy_done == BOOT_FLAG_SET && trailer.image_ok != BOOT_FLAG_SET)) {
			erase(id);
			return false;
		}
		write_field(id, COPY_DONE, 1);
	}
	return (!IS_ENABLED(CONFIG_BOOT_RAM_LOAD) || load(id)) && is_valid(id, 0);
}

/* Each of these two returns the area that will run, or -1. */
static int choose_slot(int image)
{
	int newer;

	read_header(PRIMARY(image), 0);
	read_header(SECONDARY(image), 0);
	newer = PRIMARY(image) + (headers[SECONDARY(image)].ih_ver.iv_major >
				  headers[PRIMARY(image)].ih_ver.iv_major);
	return may_run_in_place(newer) ? newer : may_run_in_place(newer ^ 1) ? newer ^ 1 : -1;
}

static int check_primary(int image)
{
	return is_valid(PRIMARY(image), 0) ? PRIMARY(image) : -1;
}

static void write_status(int id, int image, uint8_t type)
{
	erase_trailer(id);
	write_field(id, SWAP_INFO, (uint8_t)(image << 4 | type));
	if (trailer_of(SECONDARY(image)).image_ok == BOOT_FLAG_SET) {
		write_field(id, IMAGE_OK, 1);
	}
	write_magic(id);
}

static uint32_t offset_for(uint8_t type)
{
	return type == BOOT_SWAP_TYPE_REVERT ? 0 : UPGRADE_OFFSET;
}

static void start_swap(int image, uint8_t type)
{
	if (IS_ENABLED(CONFIG_BOOT_SWAP_USING_SCRATCH)) {
		write_status(SCRATCH, image, type);
	} else if (type == BOOT_SWAP_TYPE_REVERT &&
		   trailer_of(SECONDARY(image)).magic != BOOT_MAGIC_GOOD) {
		write_field(SECONDARY(image), UPGRADE_OFFSET ? COPY_DONE : IMAGE_OK, 1);
		write_magic(SECONDARY(image));
	}
	write_status(PRIMARY(image), image, type);
}

static void finish_swap(int image, uint8_t type)
{
	uint8_t *primary = flash + PRIMARY(image) * AREA_SIZE, *secondary = primary + AREA_SIZE;
	uint8_t old[MAX_IMAGE_SIZE];

	erase_trailer(SCRATCH);
	erase_trailer(SECONDARY(image));
	if (primary[AREA_SIZE - EXCHANGED] == 0xFF) {
		memcpy(old, primary, sizeof(old));
		memcpy(primary, secondary + offset_for(type), sizeof(old));
		memcpy(secondary, old, sizeof(old));
		primary[AREA_SIZE - EXCHANGED] = 1;
	}
	if (type != BOOT_SWAP_TYPE_TEST || IS_ENABLED(CONFIG_BOOT_UPGRADE_ONLY)) {
		write_field(PRIMARY(image), IMAGE_OK, 1);
	}
	write_field(PRIMARY(image), COPY_DONE, 1);
}

/* Returns false if there is none. */
static bool resume_swap(int image)
{
	const struct boot_swap_state scratch = trailer_of(SCRATCH);
	struct boot_swap_state primary;

	if (scratch.magic == BOOT_MAGIC_GOOD && scratch.image_num == image) {
		write_status(PRIMARY(image), image, scratch.swap_type);
	}
	primary = trailer_of(PRIMARY(image));
	if (primary.magic != BOOT_MAGIC_GOOD || primary.copy_done == BOOT_FLAG_SET ||
	    primary.swap_type == BOOT_SWAP_TYPE_NONE) {
		return false;
	}
	finish_swap(image, primary.swap_type);
	/* MCUboot 2.1 reads the headers as if the slots had yet to change places. */
	read_header(PRIMARY(image), 0);
	if (MKB_MCUBOOT_MINOR == 1 && IS_ENABLED(CONFIG_BOOT_SWAP_USING_SCRATCH)) {
		read_header(SECONDARY(image), 0);
		headers[PRIMARY(image)] = headers[SECONDARY(image)];
	}
	return true;
}

static uint8_t validated_swap_type(int image)
{
	const struct boot_swap_state primary = trailer_of(PRIMARY(image)),
				     secondary = trailer_of(SECONDARY(image));
	uint8_t type = BOOT_SWAP_TYPE_NONE;

	if (secondary.magic == BOOT_MAGIC_GOOD) {
		type = secondary.copy_done == BOOT_FLAG_SET && UPGRADE_OFFSET
			       ? BOOT_SWAP_TYPE_REVERT
		       : secondary.image_ok == BOOT_FLAG_SET ? BOOT_SWAP_TYPE_PERM
							     : BOOT_SWAP_TYPE_TEST;
	} else if (primary.magic == BOOT_MAGIC_GOOD && secondary.magic == BOOT_MAGIC_UNSET &&
		   primary.copy_done == BOOT_FLAG_SET && primary.image_ok == BOOT_FLAG_UNSET) {
		type = BOOT_SWAP_TYPE_REVERT;
	}
	read_header(PRIMARY(image), 0);
	read_header(SECONDARY(image), offset_for(type));
	return type != BOOT_SWAP_TYPE_NONE && is_valid(SECONDARY(image), offset_for(type))
		       ? type
		       : BOOT_SWAP_TYPE_NONE;
}

static void upgrade(void)
{
	uint8_t types[BOOT_IMAGE_NUMBER];

	for (int image = 0; image < BOOT_IMAGE_NUMBER; image++) {
		types[image] =
			resume_swap(image) ? BOOT_SWAP_TYPE_NONE : validated_swap_type(image);
	}
	for (int image = 0; image < BOOT_IMAGE_NUMBER; image++) {
		if (types[image] != BOOT_SWAP_TYPE_NONE) {
			start_swap(image, types[image]);
			finish_swap(image, types[image]);
			read_header(PRIMARY(image), 0);
		}
	}
}

fih_ret boot_go(struct boot_rsp *rsp)
{
	if (!CHOOSES_SLOT) {
		upgrade();
	}
	for (int image = 0; image < BOOT_IMAGE_NUMBER; image++) {
		const int id = CHOOSES_SLOT ? choose_slot(image) : check_primary(image);

		if (id < 0) {
			return FIH_FAILURE;
		}
		if (image == 0) {
			rsp->br_hdr = &headers[id];
			rsp->br_image_off = flash_area_get_off(area_of(id));
		}
	}
	return FIH_SUCCESS;
}

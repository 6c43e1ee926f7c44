/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The linker sends main()'s call of boot_go() here, and its report that an image is about to start.
 * By then a verdict has passed through several of MCUboot's functions, where one skipped
 * instruction can change it, or the slot that it is about. So we keep our own, and ask again.
 */

#include <bootutil/bootutil_log.h>
#include <bootutil/mcuboot_status.h>
#include <zephyr/sys/util.h>

#include "glue.h"

BOOT_LOG_MODULE_DECLARE(mcuboot);

#define EITHER_SLOT_RUNS                                                                           \
	(MKB_UPGRADE_MODE == MKB_DIRECT_XIP || MKB_UPGRADE_MODE == MKB_DIRECT_XIP_REVERT ||        \
	 IS_ENABLED(CONFIG_BOOT_FIRMWARE_LOADER))
#define CHECKS_WHAT_RUNS (IS_ENABLED(CONFIG_BOOT_VALIDATE_SLOT0) || EITHER_SLOT_RUNS)

/* The last on each slot, with all that MCUboot finds the entry point from. */
static struct verdict {
	mkb_result result;
	uint32_t offset;
	uint32_t load_address;
	uint16_t header_size;
} verdicts[BOOT_IMAGE_NUMBER][MKB_SLOTS];

static const struct boot_rsp *response;

void mkb_note_verdict(struct mkb_slot_id id, const struct flash_area *area,
		      const struct image_header *header, mkb_result result)
{
	if (id.image < BOOT_IMAGE_NUMBER) {
		verdicts[id.image][id.slot] =
			(struct verdict){result, flash_area_get_off(area), header->ih_load_addr,
					 header->ih_hdr_size};
	}
}

fih_ret __wrap_boot_go(struct boot_rsp *rsp)
{
	FIH_DECLARE(fih_rc, FIH_FAILURE);

	response = rsp;
#ifdef MKB_REVOCATION
	mkb_record_before_upgrade();
#endif
	FIH_CALL(__real_boot_go, fih_rc, rsp);
#ifdef MKB_REVOCATION
	if (FIH_EQ(fih_rc, FIH_SUCCESS)) {
		mkb_record_before_start();
	}
#endif
	FIH_RET(fih_rc);
}

static bool is_accepted(int image, int slot)
{
	const struct verdict *verdict = &verdicts[image][slot];

	if (verdict->result != MKB_OK) {
		return false;
	}
	/* MCUboot only starts image 0. */
	return image != 0 || (verdict->offset == response->br_image_off &&
			      verdict->load_address == response->br_hdr->ih_load_addr &&
			      verdict->header_size == response->br_hdr->ih_hdr_size);
}

const struct boot_rsp *mkb_accepted_response(void)
{
	if (response == NULL) {
		FIH_PANIC;
	}
	for (int image = 0; CHECKS_WHAT_RUNS && image < BOOT_IMAGE_NUMBER; image++) {
		if (!is_accepted(image, MKB_PRIMARY) &&
		    !(EITHER_SLOT_RUNS && is_accepted(image, MKB_SECONDARY))) {
			BOOT_LOG_ERR("merkleboot: image %d was not accepted", image);
			FIH_PANIC;
		}
	}
	return response;
}

/* The user's build may have a hook of its own. */
__attribute__((weak)) __typeof__(mcuboot_status_change) __real_mcuboot_status_change;
__typeof__(mcuboot_status_change) __wrap_mcuboot_status_change;

/* Serial recovery may still follow boot_go(), but only the jump follows this. */
void __wrap_mcuboot_status_change(mcuboot_status_type_t status)
{
	const bool starting = status == MCUBOOT_STATUS_BOOTABLE_IMAGE_FOUND;

	if (starting) {
		(void)mkb_accepted_response();
	}
	if (__real_mcuboot_status_change != NULL) {
		__real_mcuboot_status_change(status);
	}
#ifdef MKB_LOCK_BOOTLOADER
	if (starting) {
		mkb_lock();
	}
#endif
}

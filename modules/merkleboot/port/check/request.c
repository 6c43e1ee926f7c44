/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The linker sends here every request that MCUboot install a slot. The slot may hold what no upload
 * has put there, such as the image that the last swap took out.
 */

#include <bootutil/bootutil_public.h>
#include <zephyr/logging/log.h>

#include "check.h"

LOG_MODULE_REGISTER(merkleboot);

const char *mkb_refusal;

bool mkb_admit(mkb_result result)
{
	/* Our bootloader has the last word on an encrypted image. Stock MCUboot has none. */
	if (result == MKB_OK ||
	    (result == MKB_ERR_ENCRYPTED && !IS_ENABLED(CONFIG_MERKLEBOOT_STOCK_MCUBOOT))) {
		return true;
	}
	mkb_refusal = mkb_slot_result_text(result);
	LOG_ERR("refused: %s", mkb_refusal);
	return false;
}

__typeof__(boot_set_next) __real_boot_set_next, __wrap_boot_set_next;
__typeof__(boot_set_pending_multi) __real_boot_set_pending_multi, __wrap_boot_set_pending_multi;
__typeof__(boot_set_pending) __wrap_boot_set_pending;

int __wrap_boot_set_next(const struct flash_area *area, bool active, bool confirm)
{
	int error = BOOT_EBADIMAGE;

	k_mutex_lock(&mkb_check_lock, K_FOREVER);
	if (active || mkb_admit(mkb_slot_check(area->fa_id))) {
		error = __real_boot_set_next(area, active, confirm);
	}
	k_mutex_unlock(&mkb_check_lock);
	return error;
}

/* These two call that one from within its own file, where the linker does not wrap. */
int __wrap_boot_set_pending_multi(int image, int permanent)
{
	const int area_id = mkb_area_of((struct mkb_slot_id){(uint8_t)image, MKB_SECONDARY});
	int error = BOOT_EBADIMAGE;

	k_mutex_lock(&mkb_check_lock, K_FOREVER);
	if (mkb_admit(area_id < 0 ? MKB_ERR_NOT_A_SLOT : mkb_slot_check((uint8_t)area_id))) {
		error = __real_boot_set_pending_multi(image, permanent);
	}
	k_mutex_unlock(&mkb_check_lock);
	return error;
}

int __wrap_boot_set_pending(int permanent)
{
	return __wrap_boot_set_pending_multi(0, permanent);
}

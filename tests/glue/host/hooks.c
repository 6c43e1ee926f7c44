/* SPDX-License-Identifier: Apache-2.0 */

/* What a user may add to MCUboot. With UNLOCKABLE set to an area's id, that cannot be locked. */

#include <bootutil/mcuboot_status.h>
#include <stdio.h>

#include <merkleboot/lock.h>

#include "flash.h"

void mcuboot_status_change(mcuboot_status_type_t status)
{
	if (status == MCUBOOT_STATUS_BOOTABLE_IMAGE_FOUND) {
		puts("user's hook");
	}
}

int mkb_lock_area(const struct flash_area *area)
{
	printf("locking %d\n", area->fa_id);
	return area->fa_id == setting("UNLOCKABLE") ? -1 : 0;
}

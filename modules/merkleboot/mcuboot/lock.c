/* SPDX-License-Identifier: Apache-2.0 */

/* Takes from the application the power to change what judges it. */

#include <bootutil/bootutil_log.h>

#include <merkleboot/lock.h>

#include "../port/partition.h"
#include "glue.h"

BOOT_LOG_MODULE_DECLARE(mcuboot);

#if DT_HAS_CHOSEN(zephyr_code_partition)
#define BOOT_PARTITION DT_CHOSEN(zephyr_code_partition)
#else
#define BOOT_PARTITION DT_NODELABEL(boot_partition)
#endif

static void lock(uint8_t id, const char *name)
{
	const struct flash_area *area;

	if (flash_area_open(id, &area) != 0 || mkb_lock_area(area) != 0) {
		BOOT_LOG_ERR("merkleboot: cannot lock the %s partition", name);
		FIH_PANIC;
	}
}

void mkb_lock(void)
{
	lock(MKB_PARTITION_ID(BOOT_PARTITION, mcuboot), "boot");
#ifdef MKB_LOCK_RECORD
	lock(MKB_PARTITION_ID(DT_CHOSEN(merkleboot_revocation_partition), merkleboot_revocation),
	     "revocation");
#endif
}

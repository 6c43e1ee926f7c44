/* SPDX-License-Identifier: Apache-2.0 */

/* Where Zephyr has the measurements. CMakeLists.txt gives the MKB_ facts. */

#include <merkleboot/zephyr.h>

#include "token.h"

#ifdef MKB_MEASURED_BOOT

#include <zephyr/retention/retention.h>

static int read_retained(const void *device, mkb_offset offset, void *buffer, size_t size)
{
	return retention_read(device, offset, buffer, size);
}

bool mkb_measure(struct mkb_measurements *all)
{
	const struct device *shared = DEVICE_DT_GET(DT_CHOSEN(zephyr_bootloader_info));

	return device_is_ready(shared) &&
	       mkb_measure_boot(
		       all, &(struct mkb_source){read_retained, shared, 0, retention_size(shared)});
}

#else

#include <zephyr/storage/flash_map.h>

#include "../partition.h"

#define SLOT_ID(number) MKB_LABEL_ID(slot##number##_partition),

static int read_area(const void *area, mkb_offset offset, void *buffer, size_t size)
{
	return flash_area_read(area, offset, buffer, size);
}

bool mkb_measure(struct mkb_measurements *all)
{
	/* The slot that each image runs from. */
	static const uint8_t ids[] = {FOR_EACH(SLOT_ID, (), MKB_RUNNING_SLOTS)};
	const struct flash_area *area;

	for (uint8_t image = 0; image < ARRAY_SIZE(ids); image++) {
		if (flash_area_open(ids[image], &area) != 0 ||
		    !mkb_measure_slot(all, image,
				      &(struct mkb_source){read_area, area, 0, area->fa_size},
				      MKB_BOOT_HASH)) {
			return false;
		}
	}
	return true;
}

#endif

mkb_result mkb_zephyr_attest(const uint8_t *nonce, size_t nonce_size, const struct mkb_sink *token)
{
	return mkb_token_sign(&mkb_zephyr_signer, nonce, nonce_size, NULL, token);
}

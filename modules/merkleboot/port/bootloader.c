/* SPDX-License-Identifier: Apache-2.0 */

/* MCUboot has its own Kconfig options. For an application, check/CMakeLists.txt repeats them. */

#include "bootloader.h"

#include <zephyr/storage/flash_map.h>
#include <zephyr/sys/util.h>

/* From key_table.py: mkb_keys[], and in mkb_key_images[] a mask of images for each. */
#include "mkb_key_table.h"

static struct mkb_image_state images[MKB_IMAGE_COUNT];

#ifdef MKB_REVOCATION
struct mkb_revocation_store mkb_record;
#endif

#ifdef CONFIG_MERKLEBOOT_CHECK
const char *const mkb_key_names[] = {MKB_KEY_NAMES};
#endif

const struct mkb_bootloader mkb_bootloader = {
	.keys = mkb_keys,
	.key_images = mkb_key_images,
	.key_count = ARRAY_SIZE(mkb_keys),
	.images = images,
	.image_count = ARRAY_SIZE(images),
#ifdef MKB_REVOCATION
	.record = &mkb_record,
#endif
	.decrypts = IS_ENABLED(CONFIG_BOOT_ENCRYPT_IMAGE) || IS_ENABLED(MKB_BOOT_ENCRYPT_IMAGE),
	.hash = MKB_IMAGE_HASH,
	/* Nothing would check what stock MCUboot makes of a compressed image. */
	.form = (IS_ENABLED(CONFIG_BOOT_DECOMPRESSION) || IS_ENABLED(MKB_BOOT_DECOMPRESSION)) &&
				!IS_ENABLED(CONFIG_MERKLEBOOT_STOCK_MCUBOOT)
			? MKB_FORM_INSTALLED
			: MKB_FORM_PLAIN,
};

int mkb_read_area(const void *area, uint32_t offset, void *buffer, size_t size)
{
	return flash_area_read(area, offset, buffer, size);
}

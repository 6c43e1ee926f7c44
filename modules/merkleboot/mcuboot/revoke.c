/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Lets image/upgrade.c look at the slots before and after boot_go(), and before
 * boot_serial_start(), whose calls the linker sends here.
 */

#include <bootutil/bootutil_log.h>
#include <bootutil/bootutil_public.h>
#include <bootutil/crypto/sha.h>
#include <zephyr/sys/util.h>

#include "glue.h"
#include "trailer.h"

BOOT_LOG_MODULE_DECLARE(mcuboot);

/* What flash_area_id_from_multi_image_slot() calls the scratch area. */
#define SCRATCH 2

static const struct flash_area *open_slot(int image, int slot)
{
	const struct flash_area *area;

	return flash_area_open(flash_area_id_from_multi_image_slot(image, slot), &area) == 0 ? area
											     : NULL;
}

static bool is_in_scratch(int image)
{
	struct boot_swap_state state;

	return IS_ENABLED(CONFIG_BOOT_SWAP_USING_SCRATCH) &&
	       (boot_read_swap_state_by_id(flash_area_id_from_multi_image_slot(image, SCRATCH),
					   &state) != 0 ||
		(state.magic == BOOT_MAGIC_GOOD && state.image_num == image));
}

/* Closing a flash area does nothing under Zephyr, so the source stays good. */
static void describe(struct mkb_slot_id id, struct mkb_slot *slot)
{
	const struct flash_area *area = open_slot(id.image, id.slot);

	if (area == NULL) {
		return;
	}
	slot->source = (struct mkb_source){mkb_read_area, area, 0, flash_area_get_size(area)};
	slot->address = flash_area_get_off(area);
	slot->status_in_scratch = is_in_scratch(id.image);
	slot->trailer = mkb_read_trailer(area);
}

/*
 * From 2.2 on, MCUboot's check of a swapped slot needs the loader's state, which boot_go() has yet
 * to fill in. Ours is enough there: only MCUboot and the factory put an image in the primary slot.
 */
static bool validate_alone(struct mkb_slot_id id, const struct flash_area *area,
			   const struct image_header *header, uint8_t *buffer, uint32_t buffer_size)
{
	const struct mkb_source slot = {mkb_read_area, area, 0, flash_area_get_size(area)};
	const uint32_t size =
		header->ih_hdr_size + header->ih_img_size + header->ih_protect_tlv_size;
	uint8_t message[MKB_MESSAGE_SIZE(MKB_IMAGE_HASH)] = {0};
	struct mkb_key_claims claims;
	bootutil_sha_context sha;
	bool ok = true;

	bootutil_sha_init(&sha);
	bootutil_sha_update(&sha, header, sizeof(*header));
	for (uint32_t done = sizeof(*header); ok && done < size; done += buffer_size) {
		ok = flash_area_read(area, done, buffer, MIN(size - done, buffer_size)) == 0;
		bootutil_sha_update(&sha, buffer, MIN(size - done, buffer_size));
	}
	bootutil_sha_finish(&sha, message);
	bootutil_sha_drop(&sha);
	if (!ok || mkb_boot_verify(&mkb_bootloader, id, &slot, (const uint8_t *)header, message,
				   &claims) != MKB_OK) {
		return false;
	}
	mkb_boot_accept(&mkb_bootloader, id, claims);
	return true;
}

static bool validate(struct mkb_slot_id id)
{
	const struct flash_area *area = open_slot(id.image, id.slot);
	struct image_header header;
	uint32_t buffer[64];
	FIH_DECLARE(fih_rc, FIH_FAILURE);

	if (area == NULL || flash_area_read(area, 0, &header, sizeof(header)) != 0) {
		return false;
	}
	if (MKB_UPGRADE_MODE == MKB_SWAP) {
		return validate_alone(id, area, &header, (uint8_t *)buffer, sizeof(buffer));
	}
	FIH_CALL(__wrap_bootutil_img_validate, fih_rc, MKB_FIRST_WITHOUT_STATE(id.image), &header,
		 area, (uint8_t *)buffer, sizeof(buffer), NULL, 0, NULL MKB_LAST_WITHOUT_OFFSET);
	return FIH_EQ(fih_rc, FIH_SUCCESS);
}

const struct mkb_slots mkb_slots = {MKB_UPGRADE_MODE, describe, validate};

static void report(uint8_t keys)
{
	if (keys != 0) {
		BOOT_LOG_WRN("merkleboot: revoked keys 0x%02x", keys);
	}
}

void mkb_record_before_upgrade(void)
{
	mkb_open_record();
	report(mkb_revoke_before_upgrade(&mkb_bootloader, &mkb_slots));
}

void mkb_record_before_start(void)
{
	report(mkb_revoke_before_start(&mkb_bootloader, &mkb_slots));
}

#ifdef MKB_RECOVERY_COMES_FIRST

#include <boot_serial/boot_serial.h>

__typeof__(boot_serial_start) __real_boot_serial_start, __wrap_boot_serial_start;

void __wrap_boot_serial_start(const struct boot_uart_funcs *functions)
{
	mkb_open_record();
	report(mkb_revoke_before_recovery(&mkb_bootloader, &mkb_slots));
	__real_boot_serial_start(functions);
}

#endif

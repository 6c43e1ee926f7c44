/* SPDX-License-Identifier: Apache-2.0 */

/* The bootloader and its slots, as the application sees them. CMakeLists.txt gives the MKB_ facts.
 */

#include <zephyr/drivers/flash.h>

#include "../../mcuboot/trailer.h"
#include "../partition.h"
#include "check.h"

#ifndef MKB_HASH_LONG
#define MKB_HASH_LONG NULL
#endif

#define AREA_ID(label) COND_CODE_1(MKB_LABEL_EXISTS(label), (MKB_LABEL_ID(label)), (-1))

static const int area_ids[][MKB_SLOTS] = {
	{AREA_ID(slot0_partition), AREA_ID(slot1_partition)},
	{AREA_ID(slot2_partition), AREA_ID(slot3_partition)},
	{AREA_ID(slot4_partition), AREA_ID(slot5_partition)},
};

/* For each image, or 0 where the build cannot tell. */
static const uint32_t max_sizes[ARRAY_SIZE(area_ids)] = {MKB_MAX_SIZES};

BUILD_ASSERT(MKB_IMAGE_COUNT <= ARRAY_SIZE(area_ids), "merkleboot: Zephyr updates up to 3 images");

/* MCUboot's, from bootutil_public.c. No public header has it. */
extern const uint8_t boot_img_magic[MKB_TRAILER_MAGIC_SIZE];

K_MUTEX_DEFINE(mkb_check_lock);

#ifdef MKB_REVOCATION
#define RECORD DT_CHOSEN(merkleboot_revocation_partition)
MKB_CHECK_RESERVED(RECORD, merkleboot_revocation);
#endif

int mkb_area_of(struct mkb_slot_id id)
{
	return id.image < ARRAY_SIZE(area_ids) ? area_ids[id.image][id.slot] : -1;
}

bool mkb_find_slot(uint8_t area_id, struct mkb_slot_id *id)
{
	/* A stock bootloader may have more images than this build knows. No key signs those. */
	const size_t count = IS_ENABLED(CONFIG_MERKLEBOOT_STOCK_MCUBOOT) ? ARRAY_SIZE(area_ids)
									 : MKB_IMAGE_COUNT;

	for (id->image = 0; id->image < count; id->image++) {
		for (id->slot = 0; id->slot < MKB_SLOTS; id->slot++) {
			if (mkb_area_of(*id) == area_id) {
				return true;
			}
		}
	}
	return false;
}

/* Closing a flash area does nothing under Zephyr, so it stays good. */
static const struct flash_area *open_slot(struct mkb_slot_id id)
{
	const struct flash_area *area;

	return mkb_area_of(id) >= 0 && flash_area_open(mkb_area_of(id), &area) == 0 ? area : NULL;
}

bool mkb_describe_candidate(struct mkb_slot_id id, struct mkb_candidate *candidate)
{
	const bool is_stock = IS_ENABLED(CONFIG_MERKLEBOOT_STOCK_MCUBOOT);
	const struct flash_area *area = open_slot(id);
	const struct flash_area *primary = open_slot((struct mkb_slot_id){id.image, MKB_PRIMARY});
	struct flash_pages_info first = {.size = 0};

	if (area == NULL || primary == NULL ||
	    (IS_ENABLED(MKB_BOOT_SWAP_USING_OFFSET) && id.slot == MKB_SECONDARY &&
	     flash_get_page_info_by_offs(area->fa_dev, area->fa_off, &first) != 0)) {
		return false;
	}
	*candidate = (struct mkb_candidate){
		.id = id,
		.source = {mkb_read_area, area, 0, area->fa_size},
		.erased_value = flash_area_erased_val(area),
		.start = first.size,
		.max_size = boot_swap_info_off(area) - first.size,
		.runs_in_place = IS_ENABLED(MKB_BOOT_DIRECT_XIP),
		.address = area->fa_off,
		.is_stock = is_stock,
		.scratch_magic =
			is_stock && IS_ENABLED(MKB_BOOT_SWAP_USING_SCRATCH) ? boot_img_magic : NULL,
		.hash_long = MKB_HASH_LONG,
	};
	if (MKB_UPGRADE_MODE != MKB_SINGLE_SLOT) {
		const uint32_t room = max_sizes[id.image] != 0 ? max_sizes[id.image]
							       : primary->fa_size - MKB_FOOTER_SIZE;

		candidate->max_size = MIN(candidate->max_size, room);
	}
	return true;
}

/* The application does not run in the middle of a swap, so the scratch area holds no status. */
static void describe(struct mkb_slot_id id, struct mkb_slot *slot)
{
	const struct flash_area *area = open_slot(id);

	if (area != NULL) {
		slot->source = (struct mkb_source){mkb_read_area, area, 0, area->fa_size};
		slot->address = area->fa_off;
		slot->trailer = mkb_read_trailer(area);
	}
}

static bool validate(struct mkb_slot_id id)
{
	struct mkb_candidate candidate;

	return mkb_describe_candidate(id, &candidate) &&
	       mkb_slot_verify(&mkb_bootloader, &candidate) == MKB_OK;
}

static const struct mkb_slots slots = {MKB_UPGRADE_MODE, describe, validate};

static void open_record(void)
{
#ifdef MKB_REVOCATION
	const struct flash_area *area;

	/* Left empty, it cannot be read, and then only the last key may sign. */
	if (flash_area_open(MKB_PARTITION_ID(RECORD, merkleboot_revocation), &area) == 0) {
		mkb_record.source =
			(struct mkb_source){mkb_read_area, area, 0, MKB_REVOCATION_SIZE};
		mkb_record.erased_value = flash_area_erased_val(area);
	}
#endif
}

uint8_t mkb_read_revocations(uint8_t *coming)
{
	const struct mkb_bootloader *boot = &mkb_bootloader;

	open_record();
	*coming = mkb_foresee_revocations(boot, &slots);
	return boot->record != NULL ? mkb_revocation_read(boot->record, boot->key_count).revoked
				    : 0;
}

mkb_result mkb_slot_check(uint8_t area_id)
{
	struct mkb_candidate candidate;
	struct mkb_slot_id id;
	mkb_result result;

	if (!mkb_find_slot(area_id, &id) || !mkb_describe_candidate(id, &candidate)) {
		return MKB_ERR_NOT_A_SLOT;
	}
	k_mutex_lock(&mkb_check_lock, K_FOREVER);
	open_record();
	result = mkb_slot_foresee(&mkb_bootloader, &slots, &candidate);
	k_mutex_unlock(&mkb_check_lock);
	return result;
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The linker sends every call of bootutil_img_validate() here. MCUboot's own checks run first and
 * hand back the digest that they computed; ours then run over that digest.
 */

#include <bootutil/bootutil_log.h>
#include <bootutil/bootutil_public.h>
#include <zephyr/sys/util.h>

#include "../image/blame.h"
#include "../image/compressed.h"
#include "../image/ram.h"
#include "glue.h"

#if defined(CONFIG_BOOT_IMG_HASH_ALG_SHA384) || defined(CONFIG_BOOT_IMG_HASH_ALG_SHA512)
#include <bootutil/crypto/sha.h>

BUILD_ASSERT(IMAGE_HASH_SIZE == MKB_DIGEST_SIZE(MKB_IMAGE_HASH),
	     "merkleboot: this MCUboot ignores the image hash that Kconfig has chosen");
#endif

#ifdef MCUBOOT_HW_ROLLBACK_PROT
#include <bootutil/security_cnt.h>
#endif

BOOT_LOG_MODULE_DECLARE(mcuboot);

#ifdef MCUBOOT_RAM_LOAD

static int read_ram(const void *context, uint32_t address, void *buffer, size_t size)
{
	(void)context;
	return mkb_read_memory((const void *)(uintptr_t)address, 0, buffer, size);
}

static const struct mkb_source ram = {read_ram, NULL, IMAGE_EXECUTABLE_RAM_START,
				      IMAGE_EXECUTABLE_RAM_SIZE};

#endif

#ifdef CONFIG_BOOT_DECOMPRESSION

/* What MCUboot lets an image take of the primary slot when it overwrites it. */
static uint32_t primary_room(int image)
{
	const struct flash_area *area;

	return flash_area_open(flash_area_id_from_multi_image_slot(image, MKB_PRIMARY), &area) == 0
		       ? boot_swap_info_off(area)
		       : 0;
}

#endif

/* Not from MCUboot's argument, which serial recovery gives as 0 for every image. */
static struct mkb_slot_id slot_of(const struct flash_area *fap)
{
	struct mkb_slot_id id = {0, 0};

	for (id.image = 0; id.image < BOOT_IMAGE_NUMBER; id.image++) {
		for (id.slot = 0; id.slot < MKB_SLOTS; id.slot++) {
			if (flash_area_id_from_multi_image_slot(id.image, id.slot) ==
			    flash_area_get_id(fap)) {
				return id;
			}
		}
	}
	return id;
}

static mkb_result verify(const struct image_header *hdr, const struct flash_area *fap,
			 uint32_t offset, uint8_t *message, struct mkb_key_claims *claims)
{
	const struct mkb_slot_id id = slot_of(fap);
	const uint8_t *header = (const uint8_t *)hdr;
#ifdef MCUBOOT_RAM_LOAD
	(void)offset;
	return mkb_ram_verify(&mkb_bootloader, id, &ram, header, message, claims);
#else
	const struct mkb_source slot = {mkb_read_area, fap, offset,
					flash_area_get_size(fap) - offset};

#ifdef MKB_REVOCATION
	mkb_open_record();
#endif
#ifdef CONFIG_BOOT_DECOMPRESSION
	if (mkb_is_compressed_upgrade(id, header)) {
		return mkb_compressed_verify(&mkb_bootloader, id, &slot, header, message,
					     primary_room(id.image), claims);
	}
#endif
	return mkb_boot_verify(&mkb_bootloader, id, &slot, header, message, claims);
#endif
}

static void refuse(const struct flash_area *fap, mkb_result result)
{
	BOOT_LOG_ERR("merkleboot: refused: %s",
		     MKB_IMAGE_HASH != MKB_IMAGE_SHA256 && result == MKB_ERR_DIGEST
			     ? "image does not match its " MKB_IMAGE_HASH_NAME " TLV"
			     : mkb_boot_result_text(result));
#ifdef MKB_REVOCATION
	if (result == MKB_ERR_RECORD &&
	    mkb_refusal_erases_last_image(&mkb_bootloader, &mkb_slots, slot_of(fap))) {
		FIH_PANIC;
	}
#endif
}

#if defined(MCUBOOT_UUID_VID) || defined(MCUBOOT_UUID_CID)
#define OTHER_CAUSES ", or wrong UUID"
#elif defined(CONFIG_BOOT_DECOMPRESSION)
#define OTHER_CAUSES ", or decompression failed"
#else
#define OTHER_CAUSES ""
#endif

/* Only a refusal comes here, so a good boot pays nothing for it. */
MKB_OWN_FRAME static void log_mcuboots_reason(const struct image_header *hdr,
					      const struct flash_area *fap, uint32_t offset,
					      uint32_t max_size)
{
	const struct mkb_source slot = {mkb_read_area, fap, offset,
					flash_area_get_size(fap) - offset};
	const uint32_t *counter = NULL;
	mkb_result reason;

#ifdef MCUBOOT_HW_ROLLBACK_PROT
	/* MCUboot accepts no image if it cannot read the counter. */
	uint32_t value = UINT32_MAX;
	fih_int encoded;
	FIH_DECLARE(fih_rc, FIH_FAILURE);

	FIH_CALL(boot_nv_security_counter_get, fih_rc, slot_of(fap).image, &encoded);
	if (FIH_EQ(fih_rc, FIH_SUCCESS)) {
		value = (uint32_t)fih_int_decode(encoded);
	}
	counter = &value;
#endif
	reason = mkb_blame(&slot, (const uint8_t *)hdr, max_size, counter);
	BOOT_LOG_ERR("merkleboot: refused: %s%s", mkb_boot_result_text(reason),
		     reason == MKB_ERR_CLASSICAL ? OTHER_CAUSES : "");
}

fih_ret __wrap_bootutil_img_validate(MKB_FIRST_PARAMETERS, struct image_header *hdr,
				     const struct flash_area *fap, uint8_t *tmp_buf,
				     uint32_t tmp_buf_sz, uint8_t *seed, int seed_len,
				     uint8_t *out_hash MKB_LAST_PARAMETERS)
{
	/* Cleared, so that a glitch cannot leave the digest of another image here. */
	uint8_t message[MKB_MESSAGE_SIZE(MKB_IMAGE_HASH)] = {0};
	volatile mkb_result result = MKB_ERR_UNSIGNED;
	struct mkb_key_claims claims;
	struct image_header *as_stored = hdr;
	FIH_DECLARE(theirs, FIH_FAILURE);
	FIH_DECLARE(verdict, FIH_FAILURE);

	/*
	 * After it has finished an interrupted swap with scratch, MCUboot 2.1 holds the other
	 * slot's header. It would take the entry point from that one, which no signature here
	 * covers.
	 */
	if (MKB_UPGRADE_MODE == MKB_SWAP &&
	    flash_area_read(fap, MKB_IMAGE_OFFSET, hdr, sizeof(*hdr)) != 0) {
		hdr->ih_magic = 0;
	}
	mkb_note_verdict(slot_of(fap), fap, hdr, result);
#ifdef MCUBOOT_RAM_LOAD
	/* Serial recovery checks images that it has not loaded, at any address that they name. */
	struct mkb_source copy;
	const mkb_result found = mkb_ram_find_copy(&copy, &ram, (const uint8_t *)hdr);

	if (found != MKB_OK) {
		refuse(fap, found);
		FIH_RET(verdict);
	}
#endif
#ifdef CONFIG_BOOT_DECOMPRESSION
	/*
	 * MCUboot's check tries the decompressor out, even after a bad signature. Without the
	 * flags, it only checks the bytes that are in the slot.
	 */
	struct image_header unflagged = *hdr;

	unflagged.ih_flags &= ~MKB_FLAGS_COMPRESSED;
	as_stored = &unflagged;
#endif
	FIH_CALL(__real_bootutil_img_validate, theirs, MKB_FIRST_ARGUMENTS, as_stored, fap, tmp_buf,
		 tmp_buf_sz, seed, seed_len, message MKB_LAST_ARGUMENTS);
	if (out_hash != NULL) {
		mkb_copy(out_hash, message, MKB_DIGEST_SIZE(MKB_IMAGE_HASH));
	}

	/* Even if MCUboot has refused, since it gives no reason and we may find one. */
	result = verify(hdr, fap, MKB_IMAGE_OFFSET, message, &claims);
#ifdef CONFIG_BOOT_DECOMPRESSION
	if (hdr->ih_flags != as_stored->ih_flags && FIH_EQ(result, MKB_OK) &&
	    FIH_EQ(theirs, FIH_SUCCESS)) {
		FIH_CALL(__real_bootutil_img_validate, theirs, MKB_FIRST_ARGUMENTS, hdr, fap,
			 tmp_buf, tmp_buf_sz, seed, seed_len, NULL MKB_LAST_ARGUMENTS);
	}
#endif
	if (FIH_NOT_EQ(result, MKB_OK)) {
		refuse(fap, result);
	} else if (FIH_NOT_EQ(theirs, FIH_SUCCESS)) {
		log_mcuboots_reason(hdr, fap, MKB_IMAGE_OFFSET, MKB_MAX_IMAGE_SIZE);
	} else if (FIH_EQ(result, MKB_OK)) {
		mkb_boot_accept(&mkb_bootloader, slot_of(fap), claims);
		mkb_note_verdict(slot_of(fap), fap, hdr, result);
		/* By arithmetic, so that skipping a branch is not enough. */
		verdict = (int)((uint32_t)theirs ^ result ^ MKB_OK);
	}
	FIH_RET(verdict);
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The verdict that a bootloader will give on a slot, for a caller that is not that bootloader. */

#ifndef MKB_IMAGE_SLOT_H_
#define MKB_IMAGE_SLOT_H_

#include <merkleboot/slot.h>

#include "appendix.h"
#include "upgrade.h"

/* Bytes that nothing signs could pass for the status of a swap with scratch. */
#define MKB_ERR_FALSE_STATUS UINT32_C(22)

#define MKB_TRAILER_MAGIC_SIZE 16U

/* What MCUboot will make of a slot, beyond struct mkb_bootloader. */
struct mkb_candidate {
	struct mkb_slot_id id;
	/* The whole slot. */
	struct mkb_source source;
	uint8_t erased_value;
	/* Where MCUboot looks for the image, and the most bytes that it may have from there. */
	uint32_t start;
	uint32_t max_size;
	/* In Direct-XIP, an image for a fixed address must name the slot's. */
	bool runs_in_place;
	uint32_t address;
	/* MCUboot is stock, so the signature is in an appendix and no later check will follow. */
	bool is_stock;
	/* A trailer's magic, if stock MCUboot swaps with scratch. Otherwise NULL. */
	const uint8_t *scratch_magic;
	/* Hashes all of `bytes`. Needed only where the image hash is not SHA-256. */
	bool (*hash_long)(const struct mkb_source *bytes, uint8_t *digest);
};

/* Hashes the image and judges it. On success it has called mkb_boot_accept(). */
MKB_MUST_CHECK mkb_result mkb_slot_verify(const struct mkb_bootloader *boot,
					  const struct mkb_candidate *candidate);

/*
 * Leaves in `boot->images` the revocations that will bind an upgrade at the next reset, and writes
 * none. Returns the keys that the bootloader will then record.
 */
uint8_t mkb_foresee_revocations(const struct mkb_bootloader *boot, const struct mkb_slots *slots);

/* Those two in turn: the verdict at the next reset, on an upgrade or on the image to revert to. */
MKB_MUST_CHECK mkb_result mkb_slot_foresee(const struct mkb_bootloader *boot,
					   const struct mkb_slots *slots,
					   const struct mkb_candidate *candidate);

#endif /* MKB_IMAGE_SLOT_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * When a revocation takes effect, in each of MCUboot's ways to upgrade. Two rules pull against each
 * other: a confirmed image's revocation binds every upgrade that is judged after it, and no key is
 * revoked that the device may need in order to boot. docs/guide/keys.md has the user's view.
 */

#ifndef MKB_IMAGE_UPGRADE_H_
#define MKB_IMAGE_UPGRADE_H_

#include "boot.h"

enum mkb_upgrade_mode {
	MKB_SINGLE_SLOT,
	MKB_OVERWRITE,
	/* By move, by offset or with scratch. */
	MKB_SWAP,
	MKB_DIRECT_XIP,
	MKB_DIRECT_XIP_REVERT,
};

enum mkb_trailer_magic {
	MKB_MAGIC_UNREADABLE,
	MKB_MAGIC_UNSET,
	MKB_MAGIC_GOOD,
	MKB_MAGIC_BAD,
};

/* The end of a slot, as MCUboot's design.md describes it under "Image trailer". */
struct mkb_trailer {
	enum mkb_trailer_magic magic;
	bool image_ok;
	bool copy_done;
	bool has_swap_type;
};

struct mkb_slot {
	/* Empty if the slot cannot be opened. */
	struct mkb_source source;
	/* What the header of an image for a fixed address must name. */
	uint32_t address;
	struct mkb_trailer trailer;
	/* The scratch area holds the status of a swap of this image. */
	bool status_in_scratch;
};

/* The facts that only the bootloader has. */
struct mkb_slots {
	enum mkb_upgrade_mode mode;
	/* Fills in what it can of `slot`, which is all zeros. */
	void (*describe)(struct mkb_slot_id id, struct mkb_slot *slot);
	/* The whole check, which on success has called mkb_boot_accept(). It changes no flash. */
	bool (*validate)(struct mkb_slot_id id);
};

/* The three that record need `boot->record`, and return the keys that they have newly revoked. */

/* Before MCUboot looks at any slot. It hashes no image unless a revocation and an upgrade wait. */
uint8_t mkb_revoke_before_upgrade(const struct mkb_bootloader *boot, const struct mkb_slots *slots);

/* Before serial recovery, which can overwrite the image that revokes. */
uint8_t mkb_revoke_before_recovery(const struct mkb_bootloader *boot,
				   const struct mkb_slots *slots);

/* Once MCUboot has accepted every image that will run. */
uint8_t mkb_revoke_before_start(const struct mkb_bootloader *boot, const struct mkb_slots *slots);

/*
 * Whether to halt on MKB_ERR_RECORD rather than refuse the slot. Direct-XIP erases what is refused,
 * and the record may read well after a reset.
 */
bool mkb_refusal_erases_last_image(const struct mkb_bootloader *boot, const struct mkb_slots *slots,
				   struct mkb_slot_id id);

#endif /* MKB_IMAGE_UPGRADE_H_ */

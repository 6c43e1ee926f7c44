/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A bootloader's verdict on one slot: its keys, the images that each may sign, and those that are
 * revoked. Masks of keys are those of policy.h.
 */

#ifndef MKB_IMAGE_BOOT_H_
#define MKB_IMAGE_BOOT_H_

#include <merkleboot/slot.h>

#include "revocation.h"

/* The image's key may be revoked: the record cannot be read. */
#define MKB_ERR_RECORD    UINT32_C(14)
/* The image is not for the RAM that it may be loaded into, or that RAM holds another header. */
#define MKB_ERR_RAM_COPY  UINT32_C(15)
/* Decompressing the image would not leave one that boots. */
#define MKB_ERR_INSTALL   UINT32_C(16)
/* The image's security counter is missing, or lower than the device's. */
#define MKB_ERR_ROLLBACK  UINT32_C(19)
/* MCUboot finds no good RSA, ECDSA or Ed25519 signature. */
#define MKB_ERR_CLASSICAL UINT32_C(20)

#define MKB_PRIMARY   0U
#define MKB_SECONDARY 1U
#define MKB_SLOTS     2U

/* Flash that is no image's slot has an `image` past the last. */
struct mkb_slot_id {
	uint8_t image;
	uint8_t slot;
};

/* What one boot learns of an image. All zeros at reset. */
struct mkb_image_state {
	/* Of the slot that was accepted last, which is the one that MCUboot runs. */
	struct mkb_key_claims claims;
	uint8_t slot;
	/* For each slot, keys that count as revoked whatever the record says. */
	uint8_t revoked[MKB_SLOTS];
	/* For each slot that held a confirmed, valid image before any upgrade, its claims. */
	struct mkb_key_claims confirmed[MKB_SLOTS];
};

struct mkb_bootloader {
	const struct mkb_key *keys;
	/* For each key, a bit for each image that it may sign. */
	const uint32_t *key_images;
	size_t key_count;
	struct mkb_image_state *images;
	size_t image_count;
	/* NULL if no key can be revoked. */
	const struct mkb_revocation_store *record;
	bool decrypts;
	/* An enum mkb_image_hash. */
	uint8_t hash;
	/* MKB_FORM_PLAIN, or MKB_FORM_INSTALLED if it decompresses upgrades. */
	uint8_t form;
};

/*
 * mkb_policy_verify() with the keys that may sign this slot. `raw_header` is the copy that the
 * caller has hashed and will act on.
 */
MKB_MUST_CHECK mkb_result mkb_boot_verify(const struct mkb_bootloader *boot, struct mkb_slot_id id,
					  const struct mkb_source *slot,
					  const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE],
					  uint8_t *message, struct mkb_key_claims *claims);

/* For a slot that has passed that, and every check of the caller's own. */
static inline void mkb_boot_accept(const struct mkb_bootloader *boot, struct mkb_slot_id id,
				   struct mkb_key_claims claims)
{
	boot->images[id.image].claims = claims;
	boot->images[id.image].slot = id.slot;
}

/* mkb_policy_unverified_claims() with the same keys. */
struct mkb_key_claims mkb_boot_unverified_claims(const struct mkb_bootloader *boot,
						 struct mkb_slot_id id,
						 const struct mkb_source *slot,
						 const struct mkb_image_header *header);

/* mkb_result_text(), with the errors of this header too. */
const char *mkb_boot_result_text(mkb_result result);

#endif /* MKB_IMAGE_BOOT_H_ */

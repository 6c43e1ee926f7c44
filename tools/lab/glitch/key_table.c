/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A caller of the boot policy as the MCUboot glue is one: with keys that are bound to images and
 * can be revoked, and flash behind a read callback.
 */

#include "board.h"
#include "image/boot.h"

/* From boots.py: keys[], and where it puts the mask of images that each may sign. */
#include "keys.h"

static int read_flash(const void *context, uint32_t offset, void *buffer, size_t size)
{
	return mkb_read_memory(context, offset, buffer, size);
}

static const struct mkb_revocation_store record = {
	.source = {read_flash, (const void *)RECORD_ADDRESS, 0, MKB_REVOCATION_SIZE},
	.erased_value = 0xFF,
};

/* Only read here, and the engine has no RAM but the stack. */
static const struct mkb_image_state image;

static const struct mkb_bootloader bootloader = {
	.keys = keys,
	.key_images = (const uint32_t *)BINDINGS_ADDRESS,
	.key_count = sizeof(keys) / sizeof(keys[0]),
	.images = (struct mkb_image_state *)&image,
	.image_count = 1,
	.record = &record,
};

int main(void)
{
	const struct mkb_source slot = {read_flash, board_slot.context, 0, board_slot.size};
	const struct mkb_slot_id id = {0, MKB_PRIMARY};
	volatile mkb_result result = MKB_ERR_UNSIGNED;
	uint8_t message[MKB_IMAGE_MESSAGE_SIZE] = {0};
	struct mkb_image_header header;
	struct mkb_key_claims claims;
	struct mkb_sha256 sha;

	board_confine();
	if (mkb_image_parse_header(&header, slot.context, slot.size) != MKB_OK) {
		return 1;
	}
	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, slot.context, mkb_image_hashed_size(&header));
	if (!mkb_sha256_final(&sha, message)) {
		return 1;
	}
	result = mkb_boot_verify(&bootloader, id, &slot, slot.context, message, &claims);
	if (mkb_is_ok(result) && mkb_is_ok(result)) {
		board_jump(board_slot_address + header.header_size);
	}
	return 1;
}

/* SPDX-License-Identifier: Apache-2.0 */

#include "boot.h"

/* MCUboot's IMAGE_F_* bits. */
#define FLAG_ENCRYPTED_AES128 UINT32_C(0x4)
#define FLAG_ENCRYPTED_AES256 UINT32_C(0x8)
#define FLAG_NON_BOOTABLE     UINT32_C(0x10)
#define FLAGS_COMPRESSED      UINT32_C(0xE00)

/*
 * MCUboot tests these too, but after it has finished an interrupted swap with scratch, it tests
 * them in the other slot's header.
 */
static bool is_bootable(const struct mkb_bootloader *boot, uint32_t flags)
{
	const uint32_t both = FLAG_ENCRYPTED_AES128 | FLAG_ENCRYPTED_AES256;

	return (flags & (FLAG_NON_BOOTABLE | FLAGS_COMPRESSED)) == 0 &&
	       (boot->decrypts ? (flags & both) != both : (flags & both) == 0);
}

/* Adds the keys that may not sign the slot. Returns those whose record cannot be read. */
MKB_OWN_FRAME static uint8_t exclude_keys(struct mkb_key_table *table,
					  const struct mkb_bootloader *boot, struct mkb_slot_id id)
{
	struct mkb_revocations recorded = {0, 0};

	if (id.image >= boot->image_count) {
		table->unbound = UINT8_MAX;
		return 0;
	}
	for (size_t i = 0; i < boot->key_count; i++) {
		if ((boot->key_images[i] >> id.image & 1) == 0) {
			table->unbound |= (uint8_t)(1U << i);
		}
	}
	if (boot->record != NULL) {
		recorded = mkb_revocation_read(boot->record, boot->key_count);
	}
	table->revoked |= recorded.revoked | boot->images[id.image].revoked[id.slot];
	return recorded.unreadable & (uint8_t)~boot->images[id.image].revoked[id.slot];
}

mkb_result mkb_boot_verify(const struct mkb_bootloader *boot, struct mkb_slot_id id,
			   const struct mkb_source *slot,
			   const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE],
			   uint8_t message[MKB_IMAGE_MESSAGE_SIZE], struct mkb_key_claims *claims)
{
	struct mkb_key_table table = {boot->keys, boot->key_count, boot->key_images, 0, 0};
	struct mkb_image_header header;
	volatile mkb_result result = mkb_image_parse_header(&header, raw_header, slot->size);
	uint8_t unreadable;

	if (!mkb_is_ok(result)) {
		return mkb_error(result);
	}
	/* From here on, a glitch that skips an assignment leaves a refusal. */
	result = MKB_ERR_PLACEMENT;
	if (is_bootable(boot, header.flags)) {
		/* Twice, in case a glitch spoils one. */
		unreadable = exclude_keys(&table, boot, id);
		unreadable |= exclude_keys(&table, boot, id);
		result = mkb_policy_verify(slot, &header, message, &table, claims);
		if (result == MKB_ERR_REVOKED && unreadable != 0) {
			result = MKB_ERR_RECORD;
		}
	}
	return result;
}

struct mkb_key_claims mkb_boot_unverified_claims(const struct mkb_bootloader *boot,
						 struct mkb_slot_id id,
						 const struct mkb_source *slot,
						 const struct mkb_image_header *header)
{
	struct mkb_key_table table = {boot->keys, boot->key_count, boot->key_images, 0, 0};

	(void)exclude_keys(&table, boot, id);
	return mkb_policy_unverified_claims(slot, header, &table);
}

const char *mkb_boot_result_text(mkb_result result)
{
	return result == MKB_ERR_RECORD ? "cannot read whether its key is revoked"
					: mkb_result_text(result);
}

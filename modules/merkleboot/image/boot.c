/* SPDX-License-Identifier: Apache-2.0 */

#include "boot.h"

/*
 * MCUboot tests these too, but after it has finished an interrupted swap with scratch, it tests
 * them in the other slot's header.
 */
static bool is_bootable(const struct mkb_bootloader *boot, uint32_t flags)
{
	const uint32_t both = MKB_FLAG_ENCRYPTED_AES128 | MKB_FLAG_ENCRYPTED_AES256;

	return (flags & MKB_FLAG_NON_BOOTABLE) == 0 &&
	       ((flags & MKB_FLAGS_COMPRESSED) != 0) == (boot->form >= MKB_FORM_COMPRESSED) &&
	       (boot->decrypts ? (flags & both) != both : (flags & both) == 0);
}

static struct mkb_key_table table_of(const struct mkb_bootloader *boot)
{
	return (struct mkb_key_table){.keys = boot->keys,
				      .count = boot->key_count,
				      .images = boot->key_images,
				      .hash = boot->hash,
				      .form = boot->form};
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
			   const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE], uint8_t *message,
			   struct mkb_key_claims *claims)
{
	struct mkb_key_table table = table_of(boot);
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
	struct mkb_key_table table = table_of(boot);

	(void)exclude_keys(&table, boot, id);
	return mkb_policy_unverified_claims(slot, header, &table);
}

const char *mkb_boot_result_text(mkb_result result)
{
	switch (result) {
	case MKB_ERR_RECORD:
		return "cannot read whether its key is revoked";
	case MKB_ERR_RAM_COPY:
		return "not the image that is in RAM";
	case MKB_ERR_INSTALL:
		return "would not boot once decompressed";
	case MKB_ERR_SIZE:
		return "too large for its slot";
	case MKB_ERR_ROLLBACK:
		return "security counter missing or too low";
	case MKB_ERR_CLASSICAL:
		return "classical signature missing or invalid";
	default:
		return mkb_result_text(result);
	}
}

/* SPDX-License-Identifier: Apache-2.0 */

#include "slot.h"

#include "../verify/tlv.h"
#include "compressed.h"
#include "gate.h"

/* An image that has been found in its slot. */
struct found_image {
	/* From its header to the end of the slot, or `joined.source`. */
	const struct mkb_source *source;
	struct mkb_source stored;
	struct mkb_joined_image joined;
	uint8_t raw_header[MKB_IMAGE_HEADER_SIZE];
	struct mkb_image_header header;
};

static mkb_result find_header(struct found_image *image, const struct mkb_candidate *candidate)
{
	const struct mkb_source *slot = &candidate->source;
	uint8_t *raw = image->raw_header;

	if (slot->size < MKB_IMAGE_HEADER_SIZE ||
	    candidate->start > slot->size - MKB_IMAGE_HEADER_SIZE) {
		return MKB_ERR_FORMAT;
	}
	if (!mkb_source_read(slot, 0, raw, MKB_IMAGE_HEADER_SIZE)) {
		return MKB_ERR_READ;
	}
	/* Swap-using-offset installs nothing from a slot with a header in the sector before. */
	if (candidate->start != 0 && mkb_get_le32(raw) == MKB_IMAGE_MAGIC) {
		return MKB_ERR_PLACEMENT;
	}
	image->stored = *slot;
	image->stored.offset += candidate->start;
	image->stored.size -= candidate->start;
	image->source = &image->stored;
	if (!mkb_source_read(image->source, 0, raw, MKB_IMAGE_HEADER_SIZE)) {
		return MKB_ERR_READ;
	}
	return mkb_image_parse_header(&image->header, raw, image->source->size);
}

static mkb_result find_image(struct found_image *image, const struct mkb_candidate *candidate)
{
	const struct mkb_image_header *header = &image->header;
	struct mkb_tlv_cursor tlv;
	mkb_result result = find_header(image, candidate);

	if (result == MKB_OK && candidate->is_stock) {
		result = mkb_appendix_join(&image->joined, &image->stored, header);
		image->source = &image->joined.source;
	}
	if (result == MKB_OK) {
		result = mkb_tlv_open(&tlv, image->source, header, false);
	}
	if (result != MKB_OK) {
		return result;
	}
	if (tlv.end + (candidate->is_stock ? MKB_TLV_PREFIX_SIZE : 0) > candidate->max_size) {
		return MKB_ERR_SIZE;
	}
	return candidate->runs_in_place && (header->flags & MKB_FLAG_ROM_FIXED) != 0 &&
			       header->load_address != candidate->address
		       ? MKB_ERR_PLACEMENT
		       : MKB_OK;
}

/*
 * A swap copies whole sectors to the scratch area, and after a power cut takes a magic at the end
 * of that area for its own status. With a false one, it would install whatever the area holds. A
 * torn write or erase leaves any of the programmed bits erased, so a superset of the magic's will
 * do.
 */
static mkb_result check_unsigned_bytes(const struct found_image *image,
				       const struct mkb_candidate *candidate)
{
	uint8_t bytes[MKB_TRAILER_MAGIC_SIZE];
	uint32_t position = mkb_image_hashed_size(&image->header);

	position -= position % MKB_TRAILER_MAGIC_SIZE;
	for (; position + sizeof(bytes) <= candidate->max_size; position += sizeof(bytes)) {
		uint8_t missing = 0;

		if (!mkb_source_read(&image->stored, position, bytes, sizeof(bytes))) {
			return MKB_ERR_READ;
		}
		for (size_t i = 0; i < sizeof(bytes); i++) {
			missing |=
				(uint8_t)((candidate->scratch_magic[i] ^ candidate->erased_value) &
					  ~(bytes[i] ^ candidate->erased_value));
		}
		if (missing == 0) {
			return MKB_ERR_FALSE_STATUS;
		}
	}
	return MKB_OK;
}

/* The policy objects if there are several. */
static mkb_result read_stated_digest(const struct found_image *image, uint8_t hash, uint8_t *digest)
{
	struct mkb_tlv_cursor tlv;
	mkb_result result = mkb_tlv_open(&tlv, image->source, &image->header, false);

	while (result == MKB_OK && tlv.next != tlv.end) {
		result = mkb_tlv_next(&tlv, image->source);
		if (result == MKB_OK && tlv.type == MKB_TLV_SHA256 + hash &&
		    tlv.size == MKB_DIGEST_SIZE(hash)) {
			return mkb_source_read(image->source, tlv.value, digest, tlv.size)
				       ? MKB_OK
				       : MKB_ERR_READ;
		}
	}
	return result == MKB_OK ? MKB_ERR_DIGEST : result;
}

static mkb_result hash_body(const struct found_image *image, const struct mkb_candidate *candidate,
			    uint8_t hash, uint8_t *digest)
{
	struct mkb_source hashed = image->stored;
	struct mkb_image_header header;

	if (hash == MKB_IMAGE_SHA256) {
		return mkb_image_digest(&hashed, &header, digest);
	}
	hashed.size = mkb_image_hashed_size(&image->header);
	return candidate->hash_long(&hashed, digest) ? MKB_OK : MKB_ERR_READ;
}

mkb_result mkb_slot_verify(const struct mkb_bootloader *boot, const struct mkb_candidate *candidate)
{
	const struct mkb_slot_id id = candidate->id;
	uint8_t message[MKB_MESSAGE_SIZE(MKB_IMAGE_SHA512)] = {0};
	struct mkb_key_claims claims;
	struct found_image image;
	bool is_opaque;
	mkb_result result = find_image(&image, candidate);

	if (result == MKB_OK && candidate->scratch_magic != NULL) {
		result = check_unsigned_bytes(&image, candidate);
	}
	if (!mkb_is_ok(result)) {
		return mkb_error(result);
	}
	/* The flag stays on an image that has been decrypted into the primary slot. */
	is_opaque = (id.slot == MKB_SECONDARY || (image.header.flags & MKB_FLAG_RAM_LOAD)) &&
		    (image.header.flags & (MKB_FLAG_ENCRYPTED_AES128 | MKB_FLAG_ENCRYPTED_AES256));
	result = is_opaque ? read_stated_digest(&image, boot->hash, message)
			   : hash_body(&image, candidate, boot->hash, message);
	if (!mkb_is_ok(result)) {
		return mkb_error(result);
	}
	result = boot->form == MKB_FORM_INSTALLED && mkb_is_compressed_upgrade(id, image.raw_header)
			 ? mkb_compressed_verify(boot, id, image.source, image.raw_header, message,
						 candidate->max_size, &claims)
			 : mkb_boot_verify(boot, id, image.source, image.raw_header, message,
					   &claims);
	if (!mkb_is_ok(result)) {
		return mkb_error(result);
	}
	if (is_opaque) {
		return MKB_ERR_ENCRYPTED;
	}
	mkb_boot_accept(boot, id, claims);
	return result;
}

static void program_nothing(const void *context, uint32_t offset, const void *data, size_t size)
{
	(void)context;
	(void)offset;
	(void)data;
	(void)size;
}

uint8_t mkb_foresee_revocations(const struct mkb_bootloader *boot, const struct mkb_slots *slots)
{
	struct mkb_bootloader rehearsal = *boot;
	struct mkb_revocation_store record;

	mkb_wipe(boot->images, boot->image_count * sizeof(*boot->images));
	if (boot->record == NULL) {
		return 0;
	}
	record = *boot->record;
	record.program = program_nothing;
	rehearsal.record = &record;
	/* This is what runs before an upgrade is judged, once one waits. */
	return mkb_revoke_before_recovery(&rehearsal, slots);
}

/* The image that is to come back lies where the swap has put it: at the start of its slot. */
static bool will_revert(const struct mkb_slots *slots, uint8_t image)
{
	struct mkb_slot primary = {.address = 0}, secondary = {.address = 0};

	slots->describe((struct mkb_slot_id){image, MKB_PRIMARY}, &primary);
	slots->describe((struct mkb_slot_id){image, MKB_SECONDARY}, &secondary);
	return primary.trailer.magic == MKB_MAGIC_GOOD && primary.trailer.copy_done &&
	       !primary.trailer.image_ok && secondary.trailer.magic != MKB_MAGIC_GOOD;
}

mkb_result mkb_slot_foresee(const struct mkb_bootloader *boot, const struct mkb_slots *slots,
			    const struct mkb_candidate *candidate)
{
	struct mkb_candidate placed = *candidate;

	if (placed.start != 0 && will_revert(slots, placed.id.image)) {
		placed.start = 0;
	}
	(void)mkb_foresee_revocations(boot, slots);
	return mkb_slot_verify(boot, &placed);
}

const char *mkb_slot_result_text(mkb_result result)
{
	switch (result) {
	case MKB_ERR_ENCRYPTED:
		return "encrypted, so only the bootloader can check its body";
	case MKB_ERR_NOT_A_SLOT:
		return "not one of the bootloader's slots";
	case MKB_ERR_NO_APPENDIX:
		return "not signed for stock MCUboot";
	case MKB_ERR_FALSE_STATUS:
		return "unsigned bytes could pass for a swap's status";
	case MKB_ERR_NO_UPLOAD:
		return "no upload is under way";
	case MKB_ERR_FLASH:
		return "cannot write to the slot";
	default:
		return mkb_boot_result_text(result);
	}
}

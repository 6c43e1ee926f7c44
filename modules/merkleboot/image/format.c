/* SPDX-License-Identifier: Apache-2.0 */

/* Lengths here come from the image, so each is compared with what is left and never added first. */

#include "format.h"

mkb_result mkb_image_parse_header(struct mkb_image_header *header,
				  const uint8_t raw[MKB_IMAGE_HEADER_SIZE], mkb_offset slot_size)
{
	header->load_address = mkb_get_le32(raw + 4);
	header->header_size = mkb_get_le16(raw + 8);
	header->protected_size = mkb_get_le16(raw + 10);
	header->body_size = mkb_get_le32(raw + 12);
	header->flags = mkb_get_le32(raw + 16);

	if (mkb_get_le32(raw) != MKB_IMAGE_MAGIC || header->header_size < MKB_IMAGE_HEADER_SIZE ||
	    header->body_size > slot_size ||
	    (uint32_t)header->header_size + header->protected_size >
		    slot_size - header->body_size) {
		return MKB_ERR_FORMAT;
	}
	return MKB_OK;
}

static mkb_result read_prefix(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot)
{
	uint8_t prefix[MKB_TLV_PREFIX_SIZE];

	if (cursor->end - cursor->next < MKB_TLV_PREFIX_SIZE) {
		return MKB_ERR_FORMAT;
	}
	if (!mkb_source_read(slot, cursor->next, prefix, MKB_TLV_PREFIX_SIZE)) {
		return MKB_ERR_READ;
	}
	cursor->type = mkb_get_le16(prefix);
	cursor->size = mkb_get_le16(prefix + 2);
	cursor->value = cursor->next + MKB_TLV_PREFIX_SIZE;
	return MKB_OK;
}

mkb_result mkb_tlv_open(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot,
			const struct mkb_image_header *header, bool protected_area)
{
	mkb_result result;

	cursor->next = mkb_image_hashed_size(header);
	cursor->end = slot->size;
	if (protected_area) {
		cursor->end = cursor->next;
		cursor->next -= header->protected_size;
		if (header->protected_size == 0) {
			return MKB_OK;
		}
	}
	result = read_prefix(cursor, slot);
	if (result != MKB_OK) {
		return result;
	}
	if (cursor->type !=
		    (protected_area ? MKB_TLV_PROTECTED_MAGIC : MKB_TLV_UNPROTECTED_MAGIC) ||
	    cursor->size < MKB_TLV_PREFIX_SIZE || cursor->size > cursor->end - cursor->next ||
	    (protected_area && cursor->size != header->protected_size)) {
		return MKB_ERR_FORMAT;
	}
	cursor->end = cursor->next + cursor->size;
	cursor->next = cursor->value;
	return MKB_OK;
}

mkb_result mkb_tlv_next(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot)
{
	mkb_result result = read_prefix(cursor, slot);

	if (result != MKB_OK) {
		return result;
	}
	if (cursor->size > cursor->end - cursor->value) {
		return MKB_ERR_FORMAT;
	}
	cursor->next = cursor->value + cursor->size;
	return MKB_OK;
}

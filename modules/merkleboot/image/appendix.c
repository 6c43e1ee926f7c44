/* SPDX-License-Identifier: Apache-2.0 */

#include "appendix.h"

#include "../verify/tlv.h"

static bool is_our_signature(uint16_t type)
{
	return MKB_TLV_IS_SIGNATURE(type) && type > MKB_TLV_LAST_CLASSICAL;
}

static int read_joined(const void *context, mkb_offset offset, void *buffer, size_t size)
{
	const struct mkb_joined_image *image = context;
	uint8_t *bytes = buffer;
	const uint32_t to_seam = offset < image->seam ? image->seam - offset : 0;
	const size_t before = size < to_seam ? size : (size_t)to_seam;

	if ((before != 0 && !mkb_source_read(image->stored, offset, bytes, before)) ||
	    (before != size &&
	     !mkb_source_read(image->stored, offset + (uint32_t)before + MKB_TLV_PREFIX_SIZE,
			      bytes + before, size - before))) {
		return -1;
	}
	for (unsigned int i = 0; i < sizeof(image->area_size); i++) {
		/* One before the buffer wraps around, to one after it. */
		const uint32_t place = image->area + 2 + i - offset;

		if (place < size) {
			bytes[place] = (uint8_t)(image->area_size >> 8 * i);
		}
	}
	return 0;
}

/* Walks to the end of the TLV area, or of the appendix. */
static mkb_result check_types(struct mkb_tlv_cursor *tlv, const struct mkb_source *stored,
			      bool is_appendix)
{
	while (tlv->next != tlv->end) {
		const mkb_result result = mkb_tlv_next(tlv, stored);

		if (result != MKB_OK) {
			return result;
		}
		if (tlv->type != MKB_TLV_KEYHASH && is_our_signature(tlv->type) != is_appendix) {
			return is_appendix ? MKB_ERR_TLV : MKB_ERR_NO_APPENDIX;
		}
	}
	return MKB_OK;
}

mkb_result mkb_appendix_join(struct mkb_joined_image *joined, const struct mkb_source *stored,
			     const struct mkb_image_header *header)
{
	const uint32_t area = mkb_image_hashed_size(header);
	uint8_t prefix[MKB_TLV_PREFIX_SIZE];
	struct mkb_tlv_cursor tlv;
	uint32_t seam, size;
	mkb_result result = mkb_tlv_open(&tlv, stored, header, false);

	if (result == MKB_OK) {
		result = check_types(&tlv, stored, false);
	}
	if (result != MKB_OK) {
		return result;
	}
	seam = tlv.end;
	if (stored->size - seam < sizeof(prefix)) {
		return MKB_ERR_UNSIGNED;
	}
	if (!mkb_source_read(stored, seam, prefix, sizeof(prefix))) {
		return MKB_ERR_READ;
	}
	if (mkb_get_le16(prefix) != MKB_APPENDIX_MAGIC) {
		return MKB_ERR_UNSIGNED;
	}
	size = mkb_get_le16(prefix + 2);
	if (size < sizeof(prefix) || size > stored->size - seam ||
	    seam - area + size - sizeof(prefix) > UINT16_MAX) {
		return MKB_ERR_FORMAT;
	}
	tlv.next = seam + MKB_TLV_PREFIX_SIZE;
	tlv.end = seam + size;
	size = tlv.end - MKB_TLV_PREFIX_SIZE;
	*joined = (struct mkb_joined_image){
		{read_joined, joined, 0, size}, stored, area, seam, (uint16_t)(size - area)};
	return check_types(&tlv, stored, true);
}

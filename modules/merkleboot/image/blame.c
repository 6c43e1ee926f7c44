/* SPDX-License-Identifier: Apache-2.0 */

#include "blame.h"

#include "../verify/tlv.h"

static bool has_reached(const struct mkb_source *slot, const struct mkb_image_header *header,
			uint32_t counter)
{
	struct mkb_tlv_cursor tlv;
	uint8_t value[4];
	mkb_result result = mkb_tlv_open(&tlv, slot, header, true);

	while (result == MKB_OK && tlv.next != tlv.end) {
		result = mkb_tlv_next(&tlv, slot);
		if (result == MKB_OK && tlv.type == MKB_TLV_SECURITY_COUNTER) {
			return tlv.size == sizeof(value) &&
			       mkb_source_read(slot, tlv.value, value, sizeof(value)) &&
			       mkb_get_le32(value) >= counter;
		}
	}
	return false;
}

mkb_result mkb_blame(const struct mkb_source *slot, const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE],
		     uint32_t max_size, const uint32_t *counter)
{
	struct mkb_image_header header;
	struct mkb_tlv_cursor tlv;

	if (mkb_image_parse_header(&header, raw_header, slot->size) != MKB_OK ||
	    mkb_tlv_open(&tlv, slot, &header, false) != MKB_OK || tlv.end > max_size) {
		return MKB_ERR_SIZE;
	}
	return counter != NULL && !has_reached(slot, &header, *counter) ? MKB_ERR_ROLLBACK
									: MKB_ERR_CLASSICAL;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The layout of an MCUboot image: header, body, protected TLVs, unprotected TLVs. */

#ifndef MKB_IMAGE_FORMAT_H_
#define MKB_IMAGE_FORMAT_H_

#include <merkleboot/image.h>

#include "../verify/scheme.h"

#define MKB_IMAGE_MAGIC       UINT32_C(0x96F3B83D)
#define MKB_IMAGE_HEADER_SIZE 32U

/* MCUboot's IMAGE_F_* bits. */
#define MKB_FLAG_ENCRYPTED_AES128 UINT32_C(0x4)
#define MKB_FLAG_ENCRYPTED_AES256 UINT32_C(0x8)
#define MKB_FLAG_NON_BOOTABLE     UINT32_C(0x10)
#define MKB_FLAG_RAM_LOAD         UINT32_C(0x20)
#define MKB_FLAG_ROM_FIXED        UINT32_C(0x100)
#define MKB_FLAGS_COMPRESSED      UINT32_C(0xE00)

/* An area starts with (magic, total size) and a TLV with (type, size of the value). */
#define MKB_TLV_PREFIX_SIZE       4U
#define MKB_TLV_UNPROTECTED_MAGIC 0x6907U
#define MKB_TLV_PROTECTED_MAGIC   0x6908U

/* A position in one of the two TLV areas. Positions count from the start of the slot. */
struct mkb_tlv_cursor {
	/* The area is finished when next == end. */
	mkb_offset next;
	mkb_offset end;
	/* The TLV that was read last. */
	mkb_offset value;
	uint16_t size;
	uint16_t type;
};

/* Succeeds only if the header, the body and the protected TLVs lie within `slot_size` bytes. */
MKB_MUST_CHECK mkb_result mkb_image_parse_header(struct mkb_image_header *header,
						 const uint8_t raw[MKB_IMAGE_HEADER_SIZE],
						 mkb_offset slot_size);

/* How many bytes the digest covers. The unprotected TLVs start there. */
static inline mkb_offset mkb_image_hashed_size(const struct mkb_image_header *header)
{
	return header->body_size + header->header_size + header->protected_size;
}

/* Places the cursor before the first TLV of an area, which then lies within the slot. */
MKB_MUST_CHECK mkb_result mkb_tlv_open(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot,
				       const struct mkb_image_header *header, bool protected_area);

/* Moves to the next TLV, whose value then lies within the area. */
MKB_MUST_CHECK mkb_result mkb_tlv_next(struct mkb_tlv_cursor *cursor,
				       const struct mkb_source *slot);

#endif /* MKB_IMAGE_FORMAT_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

#include "ram.h"

mkb_result mkb_ram_find_copy(struct mkb_source *copy, const struct mkb_source *ram,
			     const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE])
{
	uint8_t loaded[MKB_IMAGE_HEADER_SIZE];
	struct mkb_image_header header;
	uint32_t start;

	if (mkb_image_parse_header(&header, raw_header, ram->size) != MKB_OK) {
		return MKB_ERR_FORMAT;
	}
	/* An address below the RAM wraps around, to one above it. */
	start = header.load_address - ram->offset;
	if ((header.flags & MKB_FLAG_RAM_LOAD) == 0 ||
	    start > ram->size - mkb_image_hashed_size(&header)) {
		return MKB_ERR_RAM_COPY;
	}
	*copy = *ram;
	copy->offset += start;
	copy->size -= start;
	if (!mkb_source_read(copy, 0, loaded, sizeof(loaded))) {
		return MKB_ERR_READ;
	}
	return mkb_equal(loaded, raw_header, sizeof(loaded)) ? MKB_OK : MKB_ERR_RAM_COPY;
}

mkb_result mkb_ram_verify(const struct mkb_bootloader *boot, struct mkb_slot_id id,
			  const struct mkb_source *ram,
			  const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE], uint8_t *message,
			  struct mkb_key_claims *claims)
{
	struct mkb_source copy;
	const mkb_result found = mkb_ram_find_copy(&copy, ram, raw_header);

	if (!mkb_is_ok(found)) {
		return mkb_error(found);
	}
	return mkb_boot_verify(boot, id, &copy, raw_header, message, claims);
}

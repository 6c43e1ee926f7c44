/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * Verification of MCUboot images. <merkleboot/verify.h> states the conventions.
 */

#ifndef MERKLEBOOT_IMAGE_H_
#define MERKLEBOOT_IMAGE_H_

#include <merkleboot/verify.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most keys that one call takes. */
#define MKB_MAX_KEYS 8U

/** The fields of MCUboot's image header that say where things are. */
struct mkb_image_header {
	/** Where the image was built to lie, if its flags say RAM_LOAD or ROM_FIXED. */
	uint32_t load_address;
	/** Without the header and the TLV areas. */
	mkb_offset body_size;
	/** MCUboot's IMAGE_F_* bits. */
	uint32_t flags;
	/** The body starts this many bytes into the slot. */
	uint16_t header_size;
	/** The size of the protected TLV area, which follows the body. */
	uint16_t protected_size;
};

/**
 * Hashes the image at the start of @p slot and checks that one of @p keys has signed it.
 *
 * Of several signatures, that of the last of @p keys is the one checked. Revocations are not
 * recorded. @p header receives the authenticated header, and is left untouched on failure.
 */
MKB_MUST_CHECK mkb_result mkb_image_verify(const struct mkb_source *slot,
					   const struct mkb_key *keys, size_t key_count,
					   struct mkb_image_header *header);

/**
 * Checks that a verified image may be run where it lies, in a slot at @p slot_address: it is
 * bootable, neither encrypted nor compressed, and not built for RAM or for another address.
 */
MKB_MUST_CHECK mkb_result mkb_image_check_placement(const struct mkb_image_header *header,
						    uint32_t slot_address);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_IMAGE_H_ */

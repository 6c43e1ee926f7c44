/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A bootloader that decompresses an upgrade over the primary slot. The image changes its digest on
 * the way, so a key signs it twice. docs/reference/formats.md has the layout.
 */

#ifndef MKB_IMAGE_COMPRESSED_H_
#define MKB_IMAGE_COMPRESSED_H_

#include "boot.h"

/* Whether this is an image for the function below. mkb_boot_verify() refuses all that are. */
bool mkb_is_compressed_upgrade(struct mkb_slot_id id,
			       const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE]);

/*
 * mkb_boot_verify() of the compressed form, with its digest in `message`, which this overwrites.
 * The decompressor may see the image only after success.
 *
 * Nothing signs the unprotected TLVs, which are copied, and the old image is lost by then. So this
 * also checks that the installed image will be signed, and will fit in `room` bytes. It is left to
 * the caller that decompression gives the digest which the protected TLVs promise.
 */
MKB_MUST_CHECK mkb_result mkb_compressed_verify(const struct mkb_bootloader *boot,
						struct mkb_slot_id id,
						const struct mkb_source *slot,
						const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE],
						uint8_t *message, uint32_t room,
						struct mkb_key_claims *claims);

#endif /* MKB_IMAGE_COMPRESSED_H_ */

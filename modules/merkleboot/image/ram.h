/* SPDX-License-Identifier: Apache-2.0 */

/* A bootloader that copies an image into RAM, and hashes and runs the copy. */

#ifndef MKB_IMAGE_RAM_H_
#define MKB_IMAGE_RAM_H_

#include "boot.h"

/*
 * Sets `copy` to where the image with this header has been loaded. Only then is it safe to hash.
 * `ram` is all that images may be loaded into, and its offsets are addresses.
 *
 * The slot may have changed since it was copied, and the header, which gives the entry point, was
 * read before that. So the copy must start with that header, and everything else is read from it.
 */
MKB_MUST_CHECK mkb_result mkb_ram_find_copy(struct mkb_source *copy, const struct mkb_source *ram,
					    const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE]);

/* mkb_boot_verify() of that copy. */
MKB_MUST_CHECK mkb_result mkb_ram_verify(const struct mkb_bootloader *boot, struct mkb_slot_id id,
					 const struct mkb_source *ram,
					 const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE],
					 uint8_t *message, struct mkb_key_claims *claims);

#endif /* MKB_IMAGE_RAM_H_ */

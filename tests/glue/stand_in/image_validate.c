/* SPDX-License-Identifier: Apache-2.0 */

/* MCUboot's own check with no classical key: the size, and the hash in the first TLV. */

#include <assert.h>
#include <bootutil/bootutil.h>
#include <bootutil/crypto/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysflash/sysflash.h>

#include "flash.h"

#if defined(MCUBOOT_SWAP_USING_MOVE) || defined(MCUBOOT_SWAP_USING_OFFSET)
#define ROOM MAX_IMAGE_SIZE
#else
/* All but the trailer. */
#define ROOM (AREA_SIZE - 40)
#endif

#ifdef MCUBOOT_SWAP_USING_OFFSET
uint32_t boot_get_state_secondary_offset(struct boot_loader_state *state,
					 const struct flash_area *fap)
{
	return state != NULL && state->secondary == fap ? state->secondary_offset : 0;
}
#endif

#if MKB_MCUBOOT_MINOR == 1
uint32_t bootutil_max_image_size(const struct flash_area *fap)
#else
uint32_t bootutil_max_image_size(struct boot_loader_state *state, const struct flash_area *fap)
#endif
{
	return ROOM;
}

fih_ret bootutil_img_validate(STATE_PARAMETERS, struct image_header *hdr,
			      const struct flash_area *fap, uint8_t *tmp_buf, uint32_t tmp_buf_sz,
			      uint8_t *seed, int seed_len, uint8_t *out_hash OFFSET_PARAMETER)
{
	const size_t size = (size_t)hdr->ih_hdr_size + hdr->ih_img_size + hdr->ih_protect_tlv_size;
	const uint8_t *image = flash + fap->fa_off;
	bootutil_sha_context sha;

#if MKB_MCUBOOT_MINOR > 1 && !defined(MCUBOOT_DIRECT_XIP) && !defined(MCUBOOT_OVERWRITE_ONLY) &&   \
	!defined(MCUBOOT_RAM_LOAD)
	/* The real one takes the largest size of an image from it. */
	assert(state != NULL);
#endif
#ifdef MCUBOOT_SWAP_USING_OFFSET
	image += boot_get_state_secondary_offset(state, fap);
#endif
#ifdef MCUBOOT_RAM_LOAD
	image = (const uint8_t *)(uintptr_t)hdr->ih_load_addr;
#endif
#ifdef MCUBOOT_DECOMPRESS_IMAGES
	/* The real one tries that out, whatever signatures the image has. The model ends here. */
	if (fap->fa_id % 2 == 1 && (hdr->ih_flags & COMPRESSIONFLAGS) != 0) {
		puts("decompressing");
		exit(0);
	}
#endif
	if (size >= ROOM) {
		return FIH_FAILURE;
	}
	bootutil_sha_init(&sha);
	bootutil_sha_update(&sha, image, size);
	bootutil_sha_finish(&sha, out_hash);
	if (size + mkb_get_le16(image + size + 2) > ROOM) {
		return FIH_FAILURE;
	}
#ifdef MCUBOOT_HW_ROLLBACK_PROT
	/* The counter is the last protected TLV, if there is one. */
	if (hdr->ih_protect_tlv_size == 0 || mkb_get_le32(image + size - 4) < setting("COUNTER")) {
		return FIH_FAILURE;
	}
#endif
	return memcmp(image + size + 8, out_hash, MKB_SHA256_SIZE) == 0 ? FIH_SUCCESS : FIH_FAILURE;
}

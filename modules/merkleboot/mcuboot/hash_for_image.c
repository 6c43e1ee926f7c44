/* SPDX-License-Identifier: Apache-2.0 */

/*
 * From MCUboot 2.3 on, the linker can send its hashing of a whole image here. That serves every
 * crypto library, and spares the copy out of flash that is mapped.
 */

#include <bootutil/crypto/sha.h>
#include <string.h>
#include <zephyr/sys/util.h>

#include "glue.h"

#ifdef CONFIG_MERKLEBOOT_HASH_MAPPED_FLASH
#include <zephyr/device.h>
#endif

/* An Mbed TLS that is configured for a driver keeps it. */
#if defined(MBEDTLS_SHA256_ALT) || defined(MBEDTLS_PSA_ACCEL_ALG_SHA_256)
#define HAS_ACCELERATOR 1
#endif

__typeof__(bootutil_img_hash) __real_bootutil_img_hash, __wrap_bootutil_img_hash;

/* Returns NULL for an area that only its driver can read. */
static const uint8_t *address_of(const struct flash_area *area)
{
#ifdef CONFIG_MERKLEBOOT_HASH_MAPPED_FLASH
	if (area->fa_dev == DEVICE_DT_GET(DT_PARENT(DT_CHOSEN(zephyr_flash)))) {
		return (const uint8_t *)DT_REG_ADDR(DT_CHOSEN(zephyr_flash)) +
		       flash_area_get_off(area);
	}
#endif
	(void)area;
	return NULL;
}

/* An image keeps its flag in the primary slot, where it is in the clear. */
static bool needs_decryption(const struct image_header *hdr, const struct flash_area *fap)
{
	for (int image = 0; image < BOOT_IMAGE_NUMBER; image++) {
		if (flash_area_id_from_multi_image_slot(image, MKB_PRIMARY) ==
		    flash_area_get_id(fap)) {
			return false;
		}
	}
	return IS_ENCRYPTED(hdr);
}

int __wrap_bootutil_img_hash(struct boot_loader_state *state, struct image_header *hdr,
			     const struct flash_area *fap, uint8_t *tmp_buf, uint32_t tmp_buf_sz,
			     uint8_t *hash_result, uint8_t *seed, int seed_len)
{
	const uint32_t start = MKB_IMAGE_OFFSET;
	const uint8_t *mapped = address_of(fap);
	struct mkb_image_header header;
	struct mkb_sha256 sha;
	uint32_t size;
	bool ok = true;

	if (IS_ENABLED(HAS_ACCELERATOR) ||
	    (IS_ENABLED(CONFIG_BOOT_ENCRYPT_IMAGE) && needs_decryption(hdr, fap))) {
		return __real_bootutil_img_hash(state, hdr, fap, tmp_buf, tmp_buf_sz, hash_result,
						seed, seed_len);
	}
	/* Only split images have a seed, and Zephyr has none. */
	if (seed_len > 0 || mkb_image_parse_header(&header, (const uint8_t *)hdr,
						   flash_area_get_size(fap) - start) != MKB_OK) {
		return -1;
	}
	size = mkb_image_hashed_size(&header);

	/* So that a glitch cannot leave the digest of an earlier boot's image here. */
	memset(hash_result, 0, MKB_SHA256_SIZE);
	mkb_sha256_init(&sha);
	if (mapped != NULL) {
		mkb_sha256_update(&sha, mapped + start, size);
	}
	for (uint32_t done = 0; mapped == NULL && ok && done < size; done += tmp_buf_sz) {
		ok = flash_area_read(fap, start + done, tmp_buf, MIN(size - done, tmp_buf_sz)) == 0;
		mkb_sha256_update(&sha, tmp_buf, MIN(size - done, tmp_buf_sz));
	}
	return mkb_sha256_final(&sha, hash_result) && ok ? 0 : -1;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* Everything in C that depends on MCUboot's version. compat.cmake sets MKB_MCUBOOT_MINOR. */

#ifndef MKB_MCUBOOT_COMPAT_H_
#define MKB_MCUBOOT_COMPAT_H_

#include <bootutil/bootutil.h>
#include <bootutil/image.h>
#include <flash_map_backend/flash_map_backend.h>

/* The parameters of bootutil_img_validate() before the image's header, and after the digest. */
#if MKB_MCUBOOT_MINOR == 1
#define MKB_FIRST_PARAMETERS           struct enc_key_data *enc_state, int image_index
#define MKB_FIRST_ARGUMENTS            enc_state, image_index
#define MKB_FIRST_WITHOUT_STATE(image) NULL, image
#else
#define MKB_FIRST_PARAMETERS           struct boot_loader_state *state
#define MKB_FIRST_ARGUMENTS            state
#define MKB_FIRST_WITHOUT_STATE(image) NULL
#endif

#if MKB_MCUBOOT_MINOR == 2 && defined(MCUBOOT_SWAP_USING_OFFSET) && defined(MCUBOOT_SERIAL_RECOVERY)
#define MKB_LAST_PARAMETERS     , uint32_t start_off
#define MKB_LAST_ARGUMENTS      , start_off
#define MKB_LAST_WITHOUT_OFFSET , 0
#define MKB_EXTRA_OFFSET        start_off
#else
#define MKB_LAST_PARAMETERS
#define MKB_LAST_ARGUMENTS
#define MKB_LAST_WITHOUT_OFFSET
#define MKB_EXTRA_OFFSET 0
#endif

/* MCUboot's limit on an image's size, in terms of those parameters. No public header has it. */
#if MKB_MCUBOOT_MINOR == 1
uint32_t bootutil_max_image_size(const struct flash_area *fap);
#define MKB_MAX_IMAGE_SIZE bootutil_max_image_size(fap)
#else
uint32_t bootutil_max_image_size(struct boot_loader_state *state, const struct flash_area *fap);
#define MKB_MAX_IMAGE_SIZE bootutil_max_image_size(state, fap)
#endif

/* Where the image starts in its slot, in terms of those parameters. */
#ifdef MCUBOOT_SWAP_USING_OFFSET
#define MKB_IMAGE_OFFSET (boot_get_state_secondary_offset(state, fap) + MKB_EXTRA_OFFSET)
#else
#define MKB_IMAGE_OFFSET 0
#endif

#if defined(MCUBOOT_SWAP_USING_OFFSET) || defined(CONFIG_BOOT_SWAP_USING_MOVE) ||                  \
	defined(CONFIG_BOOT_SWAP_USING_SCRATCH)
#define MKB_UPGRADE_MODE MKB_SWAP
#elif defined(CONFIG_BOOT_DIRECT_XIP_REVERT) || defined(CONFIG_BOOT_RAM_LOAD_REVERT)
#define MKB_UPGRADE_MODE MKB_DIRECT_XIP_REVERT
#elif defined(CONFIG_BOOT_DIRECT_XIP) || defined(CONFIG_BOOT_RAM_LOAD)
#define MKB_UPGRADE_MODE MKB_DIRECT_XIP
#elif defined(CONFIG_BOOT_UPGRADE_ONLY)
#define MKB_UPGRADE_MODE MKB_OVERWRITE
#elif defined(CONFIG_SINGLE_APPLICATION_SLOT) || defined(CONFIG_BOOT_FIRMWARE_LOADER) ||           \
	defined(CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD)
#define MKB_UPGRADE_MODE MKB_SINGLE_SLOT
#else
#error "merkleboot does not know this upgrade mode of MCUboot"
#endif

typedef fih_ret mkb_validate_function(MKB_FIRST_PARAMETERS, struct image_header *hdr,
				      const struct flash_area *fap, uint8_t *tmp_buf,
				      uint32_t tmp_buf_sz, uint8_t *seed, int seed_len,
				      uint8_t *out_hash MKB_LAST_PARAMETERS);
typedef fih_ret mkb_boot_function(struct boot_rsp *rsp);

/* The linker would join any two functions of the right names, whatever their arguments. */
_Static_assert(__builtin_types_compatible_p(__typeof__(bootutil_img_validate),
					    mkb_validate_function) &&
		       __builtin_types_compatible_p(__typeof__(boot_go), mkb_boot_function),
	       "merkleboot does not know this version of MCUboot");

#endif /* MKB_MCUBOOT_COMPAT_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <flash_map_backend/flash_map_backend.h>
#include <mcuboot_config/mcuboot_config.h>

/* Success is the medium profile's, so that no test can pass by taking 0 for it. */
typedef int fih_ret;
#define FIH_SUCCESS                     0x1AAAAAAA
#define FIH_FAILURE                     0x15555555
#define FIH_DECLARE(name, value)        fih_ret name = (value)
#define FIH_CALL(function, result, ...) ((result) = function(__VA_ARGS__))
#define FIH_EQ(a, b)                    ((a) == (b))
#define FIH_NOT_EQ(a, b)                ((a) != (b))
#define FIH_RET(value)                  return (value)
#define FIH_PANIC                       for (;;)

#define IMAGE_MAGIC          0x96F3B83DU
#define IMAGE_F_NON_BOOTABLE 0x10U
#define IMAGE_F_RAM_LOAD     0x20U
#define IMAGE_F_ROM_FIXED    0x100U
#define COMPRESSIONFLAGS     0xE00U

struct image_header {
	uint32_t ih_magic, ih_load_addr;
	uint16_t ih_hdr_size, ih_protect_tlv_size;
	uint32_t ih_img_size, ih_flags;
	struct {
		uint8_t iv_major, rest[7];
	} ih_ver;
	uint32_t padding;
};

#if MKB_MCUBOOT_MINOR == 1
struct enc_key_data;
#define STATE_PARAMETERS struct enc_key_data *enc_state, int image_index
#else
struct boot_loader_state;
#define STATE_PARAMETERS struct boot_loader_state *state
#endif

#if MKB_MCUBOOT_MINOR == 2 && defined(MCUBOOT_SWAP_USING_OFFSET) && defined(MCUBOOT_SERIAL_RECOVERY)
#define OFFSET_PARAMETER , uint32_t start_off
#define OFFSET_ARGUMENT  , 0
#else
#define OFFSET_PARAMETER
#define OFFSET_ARGUMENT
#endif

fih_ret bootutil_img_validate(STATE_PARAMETERS, struct image_header *hdr,
			      const struct flash_area *fap, uint8_t *tmp_buf, uint32_t tmp_buf_sz,
			      uint8_t *seed, int seed_len, uint8_t *out_hash OFFSET_PARAMETER);

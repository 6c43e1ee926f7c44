/* SPDX-License-Identifier: Apache-2.0 */

/* As much of the nRF Connect SDK's compression interface as its MCUboot uses. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CONFIG_NRF_COMPRESS_LZMA_VERSION_LZMA2 1
#define CONFIG_NRF_COMPRESS_CHUNK_SIZE         128
#define CONFIG_BOOT_DECOMPRESSION_BUFFER_SIZE  128

enum {
	NRF_COMPRESS_TYPE_LZMA,
	NRF_COMPRESS_TYPE_ARM_THUMB
};

struct nrf_compress_implementation {
	/* Later releases pass the image's size too. */
	int (*init)(void *instance, ...);
	int (*deinit)(void *instance);
	size_t (*decompress_bytes_needed)(void *instance);
	int (*decompress)(void *instance, const uint8_t *input, size_t input_size, bool last,
			  uint32_t *used, uint8_t **output, uint32_t *output_size);
};

struct nrf_compress_implementation *nrf_compress_implementation_find(uint16_t type);

/* SPDX-License-Identifier: Apache-2.0 */

/* Where MCUboot hashes the image with Mbed TLS, as it does for RSA, the blocks come here. */

#include <mbedtls/sha256.h>

#include "../hash/compress.h"

/* A driver that replaces all of Mbed TLS's SHA-256 never calls this. */
#ifndef MBEDTLS_SHA256_ALT

int mbedtls_internal_sha256_process(mbedtls_sha256_context *context, const unsigned char data[64])
{
	uint32_t *state = context->MBEDTLS_PRIVATE(state);
	uint32_t aligned[16];

	if ((uintptr_t)data % 4 != 0) {
		mkb_copy((uint8_t *)aligned, data, sizeof(aligned));
		data = (const uint8_t *)aligned;
	}
	mkb_sha256_compress_blocks(state, data, 1, aligned);
	return 0;
}

#endif

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * SHA-256 of a byte stream.
 *
 * A build compiles every file of this folder and picks the back end by defining at most one of:
 *
 *   (none)               portable C
 *   MKB_SHA256_CORTEX_M  Thumb-2 assembly
 *   MKB_SHA256_AVR       8-bit AVR assembly
 *   MKB_SHA256_MSP430    16-bit MSP430 assembly
 *   MKB_SHA256_HOST      x86 or Armv8 SHA instructions, or portable C; see compress_host.h
 *   MKB_SHA256_MBEDTLS   Mbed TLS's mbedtls_sha256_*()
 *   MKB_SHA256_PSA       the PSA Crypto API
 *
 * The first five also offer the compression function (compress.h). The libraries do not.
 *
 * MKB_SMALL, with any back end, gives up speed for flash. On AVR it leaves only the stream.
 */

#ifndef MKB_HASH_SHA256_H_
#define MKB_HASH_SHA256_H_

#include <merkleboot/verify.h>

#include "bytes.h"

#define MKB_SHA256_SIZE       32U
#define MKB_SHA256_BLOCK_SIZE 64U

#if defined(MKB_SHA256_CORTEX_M) + defined(MKB_SHA256_AVR) + defined(MKB_SHA256_MSP430) +          \
		defined(MKB_SHA256_HOST) + defined(MKB_SHA256_MBEDTLS) + defined(MKB_SHA256_PSA) > \
	1
#error "define at most one SHA-256 back end (MKB_SHA256_*)"
#endif

#if defined(MKB_SHA256_CORTEX_M) || defined(MKB_SHA256_AVR) || defined(MKB_SHA256_MSP430)
#define MKB_SHA256_ASSEMBLY
#endif

#if defined(MKB_SHA256_PSA)

#include <psa/crypto.h>

struct mkb_sha256 {
	psa_hash_operation_t operation;
	bool failed;
};

#elif defined(MKB_SHA256_MBEDTLS)

#include <mbedtls/sha256.h>

struct mkb_sha256 {
	mbedtls_sha256_context context;
	bool failed;
};

#elif defined(MKB_SHA256_AVR) && defined(MKB_SMALL)

#define MKB_SHA256_AVR_STREAM

/* sha256_avr.S has the layout. */
struct mkb_sha256 {
	uint8_t bytes[100];
};

/* Starts a stream with a big-endian number of `size` bytes, from 1 to 63, and needs no buffer. */
void mkb_sha256_init_number(struct mkb_sha256 *sha, uint8_t size, uint8_t number);

#else

#define MKB_SHA256_HAS_COMPRESS

struct mkb_sha256 {
	uint32_t state[8];
	/* Holds bytes; words only for their alignment. */
	uint32_t pending[16];
	uint32_t blocks;
	uint8_t pending_size;
};

#endif

void mkb_sha256_init(struct mkb_sha256 *sha);
void mkb_sha256_update(struct mkb_sha256 *sha, const uint8_t *data, size_t size);

/*
 * Must end every stream, since a library may hold an accelerator until then. Returns false, with
 * a zeroed digest, if the library failed at any point of the stream.
 */
#ifndef MKB_SHA256_AVR_STREAM
MKB_MUST_CHECK bool mkb_sha256_final(struct mkb_sha256 *sha, uint8_t digest[MKB_SHA256_SIZE]);
#else
void mkb_sha256_finish(struct mkb_sha256 *sha, uint8_t digest[MKB_SHA256_SIZE]);

/* In line, so that the compiler drops what its callers would do on failure. */
MKB_MUST_CHECK static inline bool mkb_sha256_final(struct mkb_sha256 *sha,
						   uint8_t digest[MKB_SHA256_SIZE])
{
	mkb_sha256_finish(sha, digest);
	return true;
}
#endif

#endif /* MKB_HASH_SHA256_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* SHA-256 of a byte stream. backend.h says how a build picks what computes it. */

#ifndef MKB_HASH_SHA256_H_
#define MKB_HASH_SHA256_H_

#include <merkleboot/verify.h>

#include "backend.h"
#include "bytes.h"

#define MKB_SHA256_SIZE       32U
#define MKB_SHA256_BLOCK_SIZE 64U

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

/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include "hash/sha256.h"

typedef struct mkb_sha256 bootutil_sha_context;

#define bootutil_sha_init                    mkb_sha256_init
#define bootutil_sha_update(sha, data, size) mkb_sha256_update(sha, (const uint8_t *)(data), size)
#define bootutil_sha_drop(sha)               ((void)(sha))

static inline int bootutil_sha_finish(bootutil_sha_context *sha, uint8_t *digest)
{
	return mkb_sha256_final(sha, digest) ? 0 : -1;
}

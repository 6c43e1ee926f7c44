/* SPDX-License-Identifier: Apache-2.0 */

/* The image's hash, for a bootloader that uses SHA-384 or SHA-512. */

#include "../../mcuboot/sha512/bootutil/crypto/sha.h"
#include "check.h"

bool mkb_hash_long(const struct mkb_source *bytes, uint8_t *digest)
{
	uint8_t block[TC_SHA512_BLOCK_SIZE];
	bootutil_sha_context sha;

	bootutil_sha_init(&sha);
	for (uint32_t done = 0; done < bytes->size; done += sizeof(block)) {
		const uint32_t size = MIN(sizeof(block), bytes->size - done);

		if (!mkb_source_read(bytes, done, block, size)) {
			return false;
		}
		bootutil_sha_update(&sha, block, size);
	}
	bootutil_sha_finish(&sha, digest);
	return true;
}

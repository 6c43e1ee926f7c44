/* SPDX-License-Identifier: Apache-2.0 */

/* Buffering and padding (FIPS 180-4, 5.1.1) over our own compression function. */

#include "sha256.h"

#ifdef MKB_SHA256_HAS_COMPRESS

#include "compress.h"

void mkb_sha256_init(struct mkb_sha256 *sha)
{
	mkb_copy_words(sha->state, mkb_sha256_iv, 8);
	sha->blocks = 0;
	sha->pending_size = 0;
}

void mkb_sha256_update(struct mkb_sha256 *sha, const uint8_t *data, size_t size)
{
	while (size > 0) {
		const size_t used = sha->pending_size;
		const uint8_t *blocks = data;
		size_t take = size - size % MKB_SHA256_BLOCK_SIZE, count = 1;

		if (take == 0 || (used | (uintptr_t)data % 4) != 0) {
			const size_t room = MKB_SHA256_BLOCK_SIZE - used;

			take = size < room ? size : room;
			sha->pending_size = (uint8_t)((used + take) % MKB_SHA256_BLOCK_SIZE);
			mkb_copy((uint8_t *)sha->pending + used, data, take);
			if (sha->pending_size != 0) {
				return;
			}
			blocks = (const uint8_t *)sha->pending;
		} else {
			count = size / MKB_SHA256_BLOCK_SIZE;
		}
		sha->blocks += (uint32_t)count;
		data += take;
		size -= take;
		mkb_sha256_compress_blocks(sha->state, blocks, count, sha->pending);
	}
}

bool mkb_sha256_final(struct mkb_sha256 *sha, uint8_t digest[MKB_SHA256_SIZE])
{
	mkb_sha256_last_block(sha);
	mkb_sha256_compress(sha->state, sha->state, sha->pending);
	mkb_put_words(digest, sha->state, 8);
	return true;
}

void mkb_sha256_last_block(struct mkb_sha256 *sha)
{
	uint8_t *pending = (uint8_t *)sha->pending;
	size_t size = sha->pending_size;
	size_t words = size / 4 + 1;

	pending[size] = 0x80;
	for (size_t i = size + 1; i < 4 * words; i++) {
		pending[i] = 0;
	}
	mkb_get_words(sha->pending, pending, words);
	mkb_zero_words(sha->pending + words, 16 - words);
	if (size >= MKB_SHA256_BLOCK_SIZE - 8) {
		mkb_sha256_compress(sha->state, sha->state, sha->pending);
		mkb_zero_words(sha->pending, 14);
	}
	sha->pending[14] = sha->blocks >> 23;
	sha->pending[15] = sha->blocks << 9 | (uint32_t)size << 3;
}

#endif /* MKB_SHA256_HAS_COMPRESS */

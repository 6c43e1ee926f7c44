/* SPDX-License-Identifier: Apache-2.0 */

/* hash/, for the layers above it: reads its inputs, gives any digest, and may fail. */

#include "any.h"
#include "hash/compress.h"

/* For a proof that keeps the paths with a digest apart from those without. */
bool has_hashed;

void mkb_sha256_init(struct mkb_sha256 *sha)
{
	fill(sha, sizeof(*sha));
}

void mkb_sha256_update(struct mkb_sha256 *sha, const uint8_t *data, size_t size)
{
	consume(sha, sizeof(*sha));
	consume(data, size);
}

bool mkb_sha256_final(struct mkb_sha256 *sha, uint8_t digest[MKB_SHA256_SIZE])
{
	consume(sha, sizeof(*sha));
	fill(digest, MKB_SHA256_SIZE);
	has_hashed = true;
	return either();
}

void mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16])
{
	consume(in, 32);
	consume(block, 64);
	fill(out, 32);
}

void mkb_sha256_start(struct mkb_sha256_head *head, const uint32_t in[8], const uint32_t *block,
		      unsigned int pairs)
{
	//@ assert 1 <= pairs <= 7;
	consume(in, 32);
	consume(block, 8 * pairs);
	fill(head, sizeof(*head));
}

void mkb_sha256_resume(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
		       const struct mkb_sha256_head *head)
{
	consume(head, sizeof(*head));
	mkb_sha256_compress(out, in, block);
}

void mkb_sha256_end_96(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
		       const struct mkb_sha256_head *head)
{
	if (head != NULL) {
		consume(head, sizeof(*head));
	}
	mkb_sha256_compress(out, in, block);
}

void mkb_sha256_end_60(uint32_t out[8], const uint32_t in[8])
{
	consume(in, 32);
	fill(out, 32);
}

void mkb_sha256_end_128(uint32_t out[8], const uint32_t in[8])
{
	mkb_sha256_end_60(out, in);
}

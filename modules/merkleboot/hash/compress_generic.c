/* SPDX-License-Identifier: Apache-2.0 */

/* The shortcuts of compress.h, for builds that gain nothing by them or have no room. */

#include "compress.h"

#if defined(MKB_SHA256_HAS_COMPRESS) && !defined(MKB_SHA256_SHORTCUTS)

#ifndef MKB_SHA256_ASSEMBLY
void mkb_sha256_compress_bytes(uint32_t out[8], const uint32_t in[8], const uint8_t block[64])
{
	uint32_t words[16];

	mkb_get_words(words, block, 16);
	mkb_sha256_compress(out, in, words);
}
#endif

void mkb_sha256_start(struct mkb_sha256_head *head, const uint32_t in[8], const uint32_t *block,
		      unsigned int pairs)
{
	(void)in;
	(void)block;
	(void)pairs;
	head->pairs = 0;
}

void mkb_sha256_resume(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
		       const struct mkb_sha256_head *head)
{
	(void)head;
	mkb_sha256_compress(out, in, block);
}

void mkb_sha256_end_96(uint32_t out[8], const uint32_t in[8], const uint32_t block[16],
		       const struct mkb_sha256_head *head)
{
	mkb_sha256_resume(out, in, block, head);
}

void mkb_sha256_end_60(uint32_t out[8], const uint32_t in[8])
{
	static const uint32_t block[16] = {[15] = 60 * 8};

	mkb_sha256_compress(out, in, block);
}

void mkb_sha256_end_128(uint32_t out[8], const uint32_t in[8])
{
	static const uint32_t block[16] = {[0] = MKB_SHA256_PAD_WORD, [15] = 128 * 8};

	mkb_sha256_compress(out, in, block);
}

#endif

/* SPDX-License-Identifier: Apache-2.0 */

#include "seal.h"

#include "../hash/compress.h"
#include "poly1305.h"
#include "wipe_stack.h"

#ifdef MKB_SHA256_HAS_COMPRESS

/* A keystream's purposes are offsets in the data, which are all lower. */
#define FOR_KEY      UINT32_C(0xFFFFFFFF)
#define FOR_POLY1305 UINT32_C(0xFFFFFFFE)
#define FOR_TAG      UINT32_C(0xFFFFFFFD)

/* The SHA-256 of key, purpose and value, as big-endian words. `out` may be any of them. */
static MKB_OWN_FRAME void prf(uint32_t out[8], const uint32_t key[8], uint32_t purpose,
			      const uint32_t value[4])
{
	uint32_t block[16];

	mkb_copy_words(block, key, 8);
	block[8] = purpose;
	mkb_copy_words(block + 9, value, 4);
	block[13] = MKB_SHA256_PAD_WORD;
	block[14] = 0;
	block[15] = 13 * 32;
	mkb_sha256_compress(out, mkb_sha256_iv, block);
}

bool mkb_seal_derive(struct mkb_seal *seal, int (*secret)(void *context, uint8_t *secret),
		     void *context)
{
	const bool ok = secret(context, (uint8_t *)seal->key) == 0;
	uint32_t label[4];

	/* "merkleboot seal", and the version. On AVR a constant array would take RAM for good. */
	label[0] = UINT32_C(0x6D65726B);
	label[1] = UINT32_C(0x6C65626F);
	label[2] = UINT32_C(0x6F742073);
	label[3] = UINT32_C(0x65616C01);
	mkb_get_words(seal->key, (const uint8_t *)seal->key, 8);
	prf(seal->key, seal->key, FOR_KEY, label);
	mkb_wipe_stack();
	return ok;
}

void mkb_seal_tag(uint8_t tag[MKB_SEAL_TAG_SIZE], const struct mkb_seal *seal, const uint8_t *data,
		  size_t size)
{
	uint32_t words[8] = {0};

	prf(words, seal->key, FOR_POLY1305, words);
	mkb_poly1305(words + 4, words, data, size);
	prf(words, seal->key, FOR_TAG, words + 4);
	mkb_put_words(tag, words, 4);
	mkb_wipe_stack();
}

MKB_OWN_FRAME void mkb_seal_crypt(const uint8_t tag[MKB_SEAL_TAG_SIZE], const struct mkb_seal *seal,
				  uint8_t *data, size_t offset, size_t size)
{
	uint32_t value[4], stream[8];

	mkb_get_words(value, tag, 4);
	for (size_t i = 0; i < size; i += 4) {
		uint8_t *word = data + offset + i;

		if (i % sizeof(stream) == 0) {
			prf(stream, seal->key, (uint32_t)(offset + i), value);
		}
		mkb_put_be32(word, mkb_get_be32(word) ^ stream[i / 4 % 8]);
	}
}

#endif /* MKB_SHA256_HAS_COMPRESS */

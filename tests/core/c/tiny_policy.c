/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Puts images through both tiny/image.c and image/, and prints the two results for each. A case on
 * standard input is a key of KEY_SIZE bytes, a 32-bit size and that many bytes of the slot.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <merkleboot/image.h>

#define mkb_image_verify tiny_image_verify
#include "tiny/image.c"
#undef mkb_image_verify

static uint8_t key[KEY_SIZE];
static uint8_t flash[MKB_TINY_SLOT_SIZE];

const struct mkb_key mkb_only_key = {&SCHEME, key, sizeof(key)};

static const struct mkb_source slot = {mkb_read_memory, flash, 0, sizeof(flash)};

void mkb_tiny_read(void *buffer, mkb_tiny_offset offset, size_t size)
{
	if (!mkb_source_read(&slot, offset, buffer, size)) {
		abort();
	}
}

/* tiny/image.c gives a signature's source only its range. */
mkb_result __real_mkb_verify(const struct mkb_key *signer, const uint8_t *message, size_t size,
			     const struct mkb_source *signature);

mkb_result __wrap_mkb_verify(const struct mkb_key *signer, const uint8_t *message, size_t size,
			     const struct mkb_source *signature)
{
	const struct mkb_source whole = {mkb_read_memory, flash, signature->offset,
					 signature->size};

	return __real_mkb_verify(signer, message, size, &whole);
}

int main(void)
{
	uint32_t size;

	while (fread(key, sizeof(key), 1, stdin) == 1) {
		struct mkb_image_header tiny = {0}, full = {0};

		memset(flash, 0xFF, sizeof(flash));
		if (fread(&size, sizeof(size), 1, stdin) != 1 || size > sizeof(flash) ||
		    fread(flash, 1, size, stdin) != size) {
			return 1;
		}
		printf("%x ", tiny_image_verify(&slot, &mkb_only_key, 1, &tiny));
		printf("%x\n", mkb_image_verify(&slot, &mkb_only_key, 1, &full));
		if (memcmp(&tiny, &full, sizeof(tiny)) != 0) {
			fputs("the headers differ\n", stderr);
		}
	}
	return 0;
}

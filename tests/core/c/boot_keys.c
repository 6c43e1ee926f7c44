/* SPDX-License-Identifier: Apache-2.0 */

/* Answers test_boot_keys.py. A question is hexadecimal numbers; bytes follow their count. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "image/revocation.h"

struct bytes {
	uint8_t *data;
	uint32_t size;
};

struct flash {
	uint8_t *data;
	uint8_t erased;
	/* How many more bytes are programmed before the power fails. */
	uint32_t power;
};

static uint32_t number(void)
{
	unsigned int value = 0;

	return scanf("%x", &value) == 1 ? value : 0;
}

static struct bytes bytes(void)
{
	const uint32_t size = number();
	uint8_t *data = malloc(size);

	for (uint32_t i = 0; i < size; i++) {
		data[i] = (uint8_t)number();
	}
	return (struct bytes){data, size};
}

static void verify(struct bytes raw_keys, struct bytes image, uint8_t revoked, uint8_t unbound)
{
	const struct mkb_source slot = {mkb_read_memory, image.data, 0, image.size};
	const size_t size = raw_keys.size / MKB_MAX_KEYS;
	struct mkb_key keys[MKB_MAX_KEYS];
	const struct mkb_key_table table = {
		.keys = keys, .count = MKB_MAX_KEYS, .revoked = revoked, .unbound = unbound};
	uint8_t message[MKB_IMAGE_MESSAGE_SIZE];
	struct mkb_image_header header;
	struct mkb_key_claims claims = {0};
	struct mkb_sha256 sha;
	mkb_result result = mkb_image_parse_header(&header, image.data, image.size);

	for (size_t i = 0; i < MKB_MAX_KEYS; i++) {
		keys[i] = (struct mkb_key){&mkb_lms, raw_keys.data + i * size, size};
	}
	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, image.data, mkb_image_hashed_size(&header));
	if (mkb_sha256_final(&sha, message)) {
		result = mkb_policy_verify(&slot, &header, message, &table, &claims);
	}
	printf("%x", result);
	if (result == MKB_OK) {
		printf(" %x %x", claims.signer, claims.revokes);
	}
}

static int read_flash(const void *context, uint32_t offset, void *buffer, size_t size)
{
	return mkb_read_memory(((const struct flash *)context)->data, offset, buffer, size);
}

static void program(const void *context, uint32_t offset, const void *data, size_t size)
{
	struct flash *flash = (struct flash *)context;

	for (size_t i = 0; i < size && flash->power > 0; i++, flash->power--) {
		assert(flash->data[offset + i] == flash->erased);
		flash->data[offset + i] = ((const uint8_t *)data)[i];
	}
}

static void record(struct bytes contents, struct bytes keys, uint8_t erased, uint32_t power)
{
	struct flash flash = {contents.data, erased, power};
	const struct mkb_revocation_store store = {
		{read_flash, &flash, 0, contents.size}, program, erased};

	mkb_revocation_record(&store, keys.data[0]);
	printf("%x", mkb_revocation_read(&store, MKB_MAX_KEYS).revoked);
	for (size_t i = 0; i < contents.size; i++) {
		printf(" %x", contents.data[i]);
	}
}

int main(void)
{
	for (uint32_t question = number(); question != 0; question = number()) {
		const struct bytes first = bytes(), second = bytes();
		const uint32_t third = number(), fourth = number();

		if (question == 1) {
			verify(first, second, (uint8_t)third, (uint8_t)fourth);
		} else {
			record(first, second, (uint8_t)third, fourth);
		}
		printf("\n");
		free(first.data);
		free(second.data);
	}
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* <merkleboot/image.h>: the whole check, for a loader that has no MCUboot to hash the image. */

#include "policy.h"

/* An AVR has little RAM, and its flash is not in the address space of data. */
#ifdef __AVR__
#define READ_SIZE       MKB_IMAGE_HEADER_SIZE
#define IS_MEMORY(slot) false
#else
#define READ_SIZE       (4 * MKB_SHA256_BLOCK_SIZE)
#define IS_MEMORY(slot) ((slot)->read == mkb_read_memory)
#endif

MKB_OWN_FRAME mkb_result mkb_image_digest(const struct mkb_source *slot,
					  struct mkb_image_header *header,
					  uint8_t digest[MKB_SHA256_SIZE])
{
	uint32_t aligned[READ_SIZE / 4];
	uint8_t *buffer = (uint8_t *)aligned;
	mkb_offset position = MKB_IMAGE_HEADER_SIZE;
	struct mkb_sha256 sha;
	mkb_result result;

	if (slot->size < MKB_IMAGE_HEADER_SIZE) {
		return MKB_ERR_FORMAT;
	}
	if (!mkb_source_read(slot, 0, buffer, MKB_IMAGE_HEADER_SIZE)) {
		return MKB_ERR_READ;
	}
	result = mkb_image_parse_header(header, buffer, slot->size);
	if (result != MKB_OK) {
		return result;
	}

	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, buffer, MKB_IMAGE_HEADER_SIZE);
	if (IS_MEMORY(slot)) {
		mkb_sha256_update(&sha, (const uint8_t *)slot->context + slot->offset + position,
				  (size_t)(mkb_image_hashed_size(header) - position));
		position = mkb_image_hashed_size(header);
	}
	while (position < mkb_image_hashed_size(header)) {
		/* Reads end on block borders, where the hash needs no second copy. */
		mkb_offset left = mkb_image_hashed_size(header) - position;
		size_t size = sizeof(aligned) - (size_t)(position % sizeof(aligned));

		if (size > left) {
			size = (size_t)left;
		}
		if (!mkb_source_read(slot, position, buffer, size)) {
			result = MKB_ERR_READ;
			break;
		}
		mkb_sha256_update(&sha, buffer, size);
		position += (mkb_offset)size;
	}
	return mkb_sha256_final(&sha, digest) ? result : MKB_ERR_HASH;
}

mkb_result mkb_image_verify(const struct mkb_source *slot, const struct mkb_key *keys,
			    size_t key_count, struct mkb_image_header *header)
{
	uint8_t message[MKB_IMAGE_MESSAGE_SIZE];
	struct mkb_image_header parsed;
	volatile mkb_result result = MKB_ERR_UNSIGNED;
	mkb_result hashed;

	/* A good image's digest survives a reset here, and a glitch could leave it in place. */
	mkb_wipe(message, MKB_SHA256_SIZE);
	hashed = mkb_image_digest(slot, &parsed, message);
	if (!mkb_is_ok(hashed)) {
		return mkb_error(hashed);
	}
	result = mkb_image_authenticate(slot, &parsed, message, keys, key_count);
	if (mkb_is_ok(result)) {
		*header = parsed;
	}
	return result;
}

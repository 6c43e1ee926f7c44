/* SPDX-License-Identifier: Apache-2.0 */

/*
 * In place of image/'s parser and policy: "What the bootloader accepts" (docs/reference/formats.md)
 * for one key, with the same result for every image. Errors have 8 bits until they leave this file.
 *
 * Lengths come from the image, so each is compared with what is left and never added first.
 */

#include "../hash/sha256.h"
#include "../image/format.h"
#include "../image/tlv_role.h"
#include "tiny.h"

/* Both structs are read as they lie in the image. */
MKB_STATIC_ASSERT(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

struct raw_header {
	uint32_t magic;
	uint32_t load_address;
	uint16_t header_size;
	uint16_t protected_size;
	uint32_t body_size;
	uint32_t flags;
	uint8_t rest[12];
};

struct prefix {
	uint16_t type;
	uint16_t size;
};

MKB_STATIC_ASSERT(sizeof(struct raw_header) == MKB_IMAGE_HEADER_SIZE);
MKB_STATIC_ASSERT(sizeof(struct prefix) == MKB_TLV_PREFIX_SIZE);
MKB_STATIC_ASSERT(MKB_MAX_KEYS == 8);

/* Returns where the protected TLVs start, or 0 if they are not within the slot. */
static mkb_tiny_offset end_of_body(const struct raw_header *header)
{
	mkb_tiny_offset end;

	if (header->magic != MKB_IMAGE_MAGIC || header->header_size < MKB_IMAGE_HEADER_SIZE ||
	    header->body_size > MKB_TINY_SLOT_SIZE) {
		return 0;
	}
	end = (mkb_tiny_offset)header->body_size;
	if (header->header_size > (mkb_tiny_offset)MKB_TINY_SLOT_SIZE - end) {
		return 0;
	}
	end += header->header_size;
	return header->protected_size > (mkb_tiny_offset)MKB_TINY_SLOT_SIZE - end ? 0 : end;
}

/* Hashes `size` bytes at `start`, then the slot from there up to `end`. `digest` may be `start`. */
MKB_OWN_FRAME static void hash_slot(uint8_t digest[MKB_SHA256_SIZE], const void *start,
				    uint8_t size, mkb_tiny_offset end)
{
	struct mkb_sha256 sha;
	mkb_tiny_offset position = size;

	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, start, size);
	while (position < end) {
		const mkb_tiny_offset left = end - position;

		size = left < MKB_SHA256_SIZE ? (uint8_t)left : MKB_SHA256_SIZE;
		mkb_tiny_read(digest, position, size);
		mkb_sha256_update(&sha, digest, size);
		position += size;
	}
	/* The back ends without a library cannot fail. */
	(void)!mkb_sha256_final(&sha, digest);
}

MKB_OWN_FRAME static bool slot_has_hash(mkb_tiny_offset position,
					const uint8_t digest[MKB_SHA256_SIZE])
{
	uint8_t value[MKB_SHA256_SIZE];

	mkb_tiny_read(value, position, sizeof(value));
	return mkb_equal(value, digest, sizeof(value));
}

/* What the walk over the TLVs has met. */
enum {
	HAS_DIGEST = 1,
	HAS_SIGNATURE = 2,
	REVOKES_OUR_KEY = 4,
	/* Of the TLV before the one in hand. */
	AFTER_KEY = 8,
	AFTER_OUR_KEY = 16,
};

/* Walks both areas, of which the first starts at `next`. */
MKB_OWN_FRAME static uint8_t find_signature(struct mkb_source *signature, mkb_tiny_offset next,
					    uint16_t protected_size, const uint8_t *digest)
{
	struct prefix tlv;
	uint8_t key_hash[MKB_SHA256_SIZE];
	uint8_t seen = 0;

	hash_slot(key_hash, mkb_only_key.raw, (uint8_t)mkb_only_key.size, 0);
	/* protected_size is 0 in the unprotected area. */
	for (;; protected_size = 0) {
		uint16_t left;

		if (next > MKB_TINY_SLOT_SIZE - sizeof(tlv)) {
			return MKB_ERR_FORMAT;
		}
		mkb_tiny_read(&tlv, next, sizeof(tlv));
		left = tlv.size;
		if (left < sizeof(tlv) || left > (mkb_tiny_offset)MKB_TINY_SLOT_SIZE - next) {
			return MKB_ERR_FORMAT;
		}
		if (protected_size != 0) {
			if (tlv.type != MKB_TLV_PROTECTED_MAGIC || left != protected_size) {
				return MKB_ERR_FORMAT;
			}
		} else if (tlv.type != MKB_TLV_UNPROTECTED_MAGIC) {
			return MKB_ERR_FORMAT;
		}
		next += sizeof(tlv);
		left -= sizeof(tlv);
		for (; left != 0; next += tlv.size, left -= tlv.size) {
			enum tlv_role role;

			if (left < sizeof(tlv)) {
				return MKB_ERR_FORMAT;
			}
			mkb_tiny_read(&tlv, next, sizeof(tlv));
			next += sizeof(tlv);
			left -= sizeof(tlv);
			if (tlv.size > left) {
				return MKB_ERR_FORMAT;
			}
			if (protected_size != 0) {
				if (tlv.type != MKB_TLV_REVOKE) {
					continue;
				}
				/* Whole hashes, and fewer than MKB_MAX_KEYS. */
				if ((tlv.size & ~((MKB_MAX_KEYS - 1) * MKB_SHA256_SIZE)) != 0) {
					return MKB_ERR_REVOCATION;
				}
				for (uint8_t at = 0; at < tlv.size; at += MKB_SHA256_SIZE) {
					if (slot_has_hash(next + at, key_hash)) {
						seen |= REVOKES_OUR_KEY;
					}
				}
				continue;
			}
			role = role_of(tlv.type);
			if (seen & AFTER_KEY) {
				if (role != SIGNATURE) {
					return MKB_ERR_TLV;
				}
				if (seen & AFTER_OUR_KEY) {
					if ((seen & HAS_SIGNATURE) ||
					    tlv.type != mkb_only_key.scheme->tlv) {
						return MKB_ERR_TLV;
					}
					signature->offset = next;
					signature->size = tlv.size;
					seen |= HAS_SIGNATURE;
				}
				seen &= (uint8_t)~(AFTER_KEY | AFTER_OUR_KEY);
			} else if (role == PUBLIC_KEY) {
				seen |= AFTER_KEY;
			} else if (role == KEY_HASH && tlv.size == MKB_SHA256_SIZE) {
				seen |= AFTER_KEY;
				if (slot_has_hash(next, key_hash)) {
					seen |= AFTER_OUR_KEY;
				}
			} else if (role == DIGEST && tlv.size == MKB_SHA256_SIZE &&
				   !(seen & HAS_DIGEST)) {
				if (!slot_has_hash(next, digest)) {
					return MKB_ERR_DIGEST;
				}
				seen |= HAS_DIGEST;
			} else if (role != OTHER) {
				return MKB_ERR_TLV;
			}
		}
		if (protected_size == 0) {
			break;
		}
	}
	if (seen & AFTER_KEY) {
		return MKB_ERR_TLV;
	}
	if (!(seen & HAS_DIGEST)) {
		return MKB_ERR_DIGEST;
	}
	if (!(seen & HAS_SIGNATURE)) {
		return MKB_ERR_UNSIGNED;
	}
	/* No key comes before ours, so it may revoke no trusted key. */
	return seen & REVOKES_OUR_KEY ? MKB_ERR_REVOCATION : MKB_STEP_PASSED;
}

mkb_result mkb_image_verify(const struct mkb_source *slot, const struct mkb_key *keys,
			    size_t key_count, struct mkb_image_header *header)
{
	const struct mkb_key *key = &mkb_only_key;
	union {
		struct raw_header raw;
		uint8_t message[MKB_SHA256_SIZE + MKB_COUNTER_SIZE];
	} buffer;
	uint8_t *message = buffer.message;
	size_t message_size = MKB_SHA256_SIZE;
	struct mkb_source signature;
	struct mkb_image_header parsed;
	mkb_tiny_offset end;
	mkb_result result;
	uint8_t error;

	(void)slot;
	(void)keys;
	(void)key_count;
	mkb_tiny_read(&buffer.raw, 0, sizeof(buffer.raw));
	end = end_of_body(&buffer.raw);
	if (end == 0) {
		return MKB_ERR_FORMAT;
	}
	parsed.load_address = buffer.raw.load_address;
	parsed.body_size = buffer.raw.body_size;
	parsed.flags = buffer.raw.flags;
	parsed.header_size = buffer.raw.header_size;
	parsed.protected_size = buffer.raw.protected_size;
	/* The header is hashed as it was read, so the digest vouches for its fields. */
	hash_slot(message, &buffer.raw, sizeof(buffer.raw), end + parsed.protected_size);
	error = find_signature(&signature, end, parsed.protected_size, message);
	if (error != MKB_STEP_PASSED) {
		return error;
	}
	if (key->scheme->counter_offset != NULL &&
	    signature.size == key->scheme->counter_offset(key) + MKB_COUNTER_SIZE) {
		signature.size -= MKB_COUNTER_SIZE;
		mkb_tiny_read(message + message_size,
			      (mkb_tiny_offset)(signature.offset + signature.size),
			      MKB_COUNTER_SIZE);
		message_size += MKB_COUNTER_SIZE;
	}
	result = mkb_verify(key, message, message_size, &signature);
	if (result == MKB_OK) {
		*header = parsed;
	}
	return result;
}

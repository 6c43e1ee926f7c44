/* SPDX-License-Identifier: Apache-2.0 */

/*
 * policy.c's rules for MKB_TINY's one key, in a third of the flash. There is no key to revoke, so
 * the protected TLVs are left to the signature.
 */

#include "../image/policy.h"

#ifdef MKB_TINY

#include "../image/tlv_role.h"

MKB_OWN_FRAME static bool hash_key(uint8_t hash[MKB_SHA256_SIZE])
{
	struct mkb_sha256 sha;

	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, mkb_only_key.raw, mkb_only_key.size);
	return mkb_sha256_final(&sha, hash);
}

MKB_OWN_FRAME static bool holds(const struct mkb_source *slot, mkb_offset position,
				const uint8_t hash[MKB_SHA256_SIZE])
{
	uint8_t value[MKB_SHA256_SIZE];

	return mkb_source_read(slot, position, value, sizeof(value)) &&
	       mkb_equal(value, hash, sizeof(value));
}

MKB_OWN_FRAME static mkb_result find_signature(struct mkb_source *signature,
					       const struct mkb_source *slot,
					       const struct mkb_image_header *header,
					       const uint8_t *digest)
{
	bool has_digest = false, has_signature = false, after_key = false, after_ours = false;
	uint8_t key_hash[MKB_SHA256_SIZE];
	struct mkb_tlv_cursor tlv;

	if (!hash_key(key_hash)) {
		return MKB_ERR_HASH;
	}
	if (mkb_tlv_open(&tlv, slot, header, false) != MKB_OK) {
		return MKB_ERR_FORMAT;
	}
	while (tlv.next != tlv.end) {
		enum tlv_role role;

		if (mkb_tlv_next(&tlv, slot) != MKB_OK) {
			return MKB_ERR_FORMAT;
		}
		role = role_of(tlv.type);
		if (role == FORBIDDEN || after_key != (role == SIGNATURE) ||
		    ((role == DIGEST || role == KEY_HASH) && tlv.size != MKB_SHA256_SIZE)) {
			return MKB_ERR_TLV;
		}
		if (after_ours) {
			if (has_signature || tlv.type != mkb_only_key.scheme->tlv) {
				return MKB_ERR_TLV;
			}
			signature->offset = slot->offset + tlv.value;
			signature->size = tlv.size;
			has_signature = true;
		}
		if (role == DIGEST) {
			if (has_digest) {
				return MKB_ERR_TLV;
			}
			if (!holds(slot, tlv.value, digest)) {
				return MKB_ERR_DIGEST;
			}
			has_digest = true;
		}
		after_key = role == KEY_HASH || role == PUBLIC_KEY;
		after_ours = role == KEY_HASH && holds(slot, tlv.value, key_hash);
	}
	if (after_key) {
		return MKB_ERR_TLV;
	}
	if (!has_digest) {
		return MKB_ERR_DIGEST;
	}
	return has_signature ? MKB_OK : MKB_ERR_UNSIGNED;
}

static mkb_result authenticate_with_one_key(const struct mkb_source *slot,
					    const struct mkb_image_header *header,
					    uint8_t message[MKB_IMAGE_MESSAGE_SIZE],
					    const struct mkb_key *keys, size_t key_count)
{
	const struct mkb_key *key = &mkb_only_key;
	struct mkb_source signature;
	size_t message_size = MKB_SHA256_SIZE;
	const mkb_result result = find_signature(&signature, slot, header, message);

	(void)keys;
	(void)key_count;
	if (result != MKB_OK) {
		return mkb_error(result);
	}
	if (key->scheme->counter_offset != NULL &&
	    signature.size == key->scheme->counter_offset(key) + MKB_COUNTER_SIZE) {
		signature.size -= MKB_COUNTER_SIZE;
		mkb_read_flash(message + message_size, signature.offset + signature.size,
			       MKB_COUNTER_SIZE);
		message_size += MKB_COUNTER_SIZE;
	}
	return mkb_verify(key, message, message_size, &signature);
}

#endif /* MKB_TINY */

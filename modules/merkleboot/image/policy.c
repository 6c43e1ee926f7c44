/* SPDX-License-Identifier: Apache-2.0 */

#include "policy.h"

#include "tlv_role.h"

/* Its mask is 0. */
#define NO_KEY MKB_MAX_KEYS

/* What the walk over the TLVs has learnt. */
struct tlv_summary {
	const struct mkb_key_table *table;
	struct mkb_key_claims claims;
	/* The mask of every key that has a signature here. */
	uint8_t present;
	/* The key of claims.signer, and where its signature is. */
	const struct mkb_key *signer;
	struct mkb_source signature;
	size_t message_size;
};

static uint8_t mask_of(size_t place)
{
	return (uint8_t)(1U << place);
}

static mkb_result check_digest(const struct mkb_source *slot, const struct mkb_tlv_cursor *tlv,
			       const uint8_t *digest, size_t size)
{
	uint8_t hash[MKB_DIGEST_SIZE(MKB_IMAGE_SHA512)];

	if (tlv->size != size || size > sizeof(hash)) {
		return MKB_ERR_TLV;
	}
	if (digest == NULL) {
		return MKB_OK;
	}
	if (!mkb_source_read(slot, tlv->value, hash, size)) {
		return MKB_ERR_READ;
	}
	return mkb_equal(hash, digest, size) ? MKB_OK : MKB_ERR_DIGEST;
}

/* Sets *found to the place in the table of the key whose hash is at `position`, or to NO_KEY. */
static mkb_result find_key(size_t *found, const struct mkb_key_table *table,
			   const struct mkb_source *slot, uint32_t position)
{
	uint8_t wanted[MKB_SHA256_SIZE];

	if (!mkb_source_read(slot, position, wanted, MKB_SHA256_SIZE)) {
		return MKB_ERR_READ;
	}
	*found = NO_KEY;
	for (size_t i = 0; i < table->count && *found == NO_KEY; i++) {
		uint8_t hash[MKB_SHA256_SIZE];
		struct mkb_sha256 sha;

		mkb_sha256_init(&sha);
		mkb_sha256_update(&sha, table->keys[i].raw, table->keys[i].size);
		if (!mkb_sha256_final(&sha, hash)) {
			return MKB_ERR_HASH;
		}
		if (mkb_equal(hash, wanted, MKB_SHA256_SIZE)) {
			*found = i;
		}
	}
	return MKB_OK;
}

/* Keys that are not in the table are another bootloader's. */
static mkb_result take_revocations(struct tlv_summary *summary, const struct mkb_source *slot,
				   const struct mkb_tlv_cursor *tlv)
{
	if (tlv->size % MKB_SHA256_SIZE != 0 || tlv->size >= MKB_MAX_KEYS * MKB_SHA256_SIZE) {
		return MKB_ERR_REVOCATION;
	}
	for (uint32_t position = tlv->value; position < tlv->next; position += MKB_SHA256_SIZE) {
		size_t place;
		const mkb_result result = find_key(&place, summary->table, slot, position);

		if (result != MKB_OK) {
			return result;
		}
		summary->claims.revokes |= mask_of(place);
	}
	return MKB_OK;
}

/* A supplier's key for one image must not lock out the owner of another. */
static uint8_t revocable_by(const struct mkb_key_table *table, size_t signer)
{
	uint8_t mask = 0;

	for (size_t i = 0; i < signer; i++) {
		if (table->images == NULL || (table->images[i] & ~table->images[signer]) == 0) {
			mask |= mask_of(i);
		}
	}
	return mask;
}

/* Reads the signature TLV that must follow the key TLV at the cursor. */
static mkb_result take_signature(struct tlv_summary *summary, const struct mkb_source *slot,
				 struct mkb_tlv_cursor *tlv, size_t place)
{
	const struct mkb_key_table *table = summary->table;
	const uint8_t mask = mask_of(place);
	mkb_result result = tlv->next == tlv->end ? MKB_ERR_TLV : mkb_tlv_next(tlv, slot);

	if (result != MKB_OK) {
		return result;
	}
	if (role_of(tlv->type) != SIGNATURE) {
		return MKB_ERR_TLV;
	}
	if (place == NO_KEY) {
		return MKB_OK;
	}
	if (tlv->type != table->keys[place].scheme->tlv || (summary->present & mask) != 0) {
		return MKB_ERR_TLV;
	}
	summary->present |= mask;
	if ((mask & ~(table->revoked | table->unbound)) > summary->claims.signer &&
	    (summary->claims.revokes & ~revocable_by(table, place)) == 0) {
		summary->claims.signer = mask;
		summary->signer = &table->keys[place];
		summary->signature = *slot;
		summary->signature.offset += tlv->value;
		summary->signature.size = tlv->size;
	}
	return MKB_OK;
}

/* role_of(), which tiny/ shares, knows only SHA-256 and no compression. */
static enum tlv_role role_for(const struct mkb_key_table *table, uint16_t type)
{
	if (type >= MKB_TLV_SHA256 && type <= MKB_TLV_SHA512) {
		return type == MKB_TLV_SHA256 + table->hash ? DIGEST : OTHER;
	}
	return type == MKB_TLV_COMPRESSED_SIGNATURE && table->form != MKB_FORM_PLAIN
		       ? OTHER
		       : role_of(type);
}

/* If the TLV at the cursor belongs to the chosen signature, it takes that one's place. */
static void take_compressed_signature(struct tlv_summary *summary, const struct mkb_source *slot,
				      const struct mkb_tlv_cursor *tlv)
{
	struct mkb_source *signature = &summary->signature;

	if (signature->offset + signature->size + MKB_TLV_PREFIX_SIZE ==
	    slot->offset + tlv->value) {
		signature->offset = slot->offset + tlv->value;
		signature->size = tlv->size;
	}
}

/* Without a `digest`, the image's own is not compared. */
MKB_OWN_FRAME static mkb_result walk_tlvs(struct tlv_summary *summary,
					  const struct mkb_source *slot,
					  const struct mkb_image_header *header,
					  const uint8_t *digest)
{
	const struct mkb_key_table *table = summary->table;
	const size_t digest_size = MKB_DIGEST_SIZE(table->hash);
	struct mkb_tlv_cursor tlv;
	bool has_digest = false;
	mkb_result result = mkb_tlv_open(&tlv, slot, header, true);

	while (result == MKB_OK && tlv.next != tlv.end) {
		result = mkb_tlv_next(&tlv, slot);
		if (result == MKB_OK && tlv.type == MKB_TLV_REVOKE) {
			result = take_revocations(summary, slot, &tlv);
		}
	}
	if (result == MKB_OK) {
		result = mkb_tlv_open(&tlv, slot, header, false);
	}
	while (result == MKB_OK && tlv.next != tlv.end) {
		size_t place = NO_KEY;

		result = mkb_tlv_next(&tlv, slot);
		if (result != MKB_OK) {
			break;
		}
		switch (role_for(table, tlv.type)) {
		case DIGEST:
			result = has_digest ? MKB_ERR_TLV
					    : check_digest(slot, &tlv, digest, digest_size);
			has_digest = true;
			break;
		case KEY_HASH:
			/* Ours is always SHA-256. MCUboot names its keys by the image's hash. */
			if (tlv.size == MKB_SHA256_SIZE) {
				result = find_key(&place, table, slot, tlv.value);
			} else if (tlv.size != digest_size) {
				result = MKB_ERR_TLV;
			}
			if (result == MKB_OK) {
				result = take_signature(summary, slot, &tlv, place);
			}
			break;
		case PUBLIC_KEY:
			result = take_signature(summary, slot, &tlv, NO_KEY);
			break;
		case OTHER:
			if (tlv.type == MKB_TLV_COMPRESSED_SIGNATURE &&
			    table->form == MKB_FORM_COMPRESSED) {
				take_compressed_signature(summary, slot, &tlv);
			}
			break;
		default:
			/* A forbidden type, or a signature with no key before it. */
			result = MKB_ERR_TLV;
		}
	}
	return result == MKB_OK && !has_digest ? MKB_ERR_DIGEST : result;
}

/* A counter after the signature is the end of the message. */
static mkb_result take_counter(struct tlv_summary *summary, uint8_t *message)
{
	const struct mkb_key *key = summary->signer;
	uint32_t offset;

	summary->message_size = MKB_DIGEST_SIZE(summary->table->hash);
	if (key->scheme->counter_offset == NULL) {
		return MKB_OK;
	}
	offset = key->scheme->counter_offset(key);
	if (summary->signature.size == offset + MKB_COUNTER_SIZE) {
		if (!mkb_source_read(&summary->signature, offset, message + summary->message_size,
				     MKB_COUNTER_SIZE)) {
			return MKB_ERR_READ;
		}
		summary->signature.size = offset;
		summary->message_size += MKB_COUNTER_SIZE;
	}
	return MKB_OK;
}

/* All of the policy but the signature itself. */
MKB_OWN_FRAME static mkb_result select_signature(struct tlv_summary *summary,
						 const struct mkb_source *slot,
						 const struct mkb_image_header *header,
						 uint8_t *message)
{
	const struct mkb_key_table *table = summary->table;
	const uint8_t *digest = table->form == MKB_FORM_TO_INSTALL ? NULL : message;
	const mkb_result result = table->count > MKB_MAX_KEYS
					  ? MKB_ERR_KEY
					  : walk_tlvs(summary, slot, header, digest);

	if (result != MKB_OK) {
		return result;
	}
	if (summary->present == 0) {
		return MKB_ERR_UNSIGNED;
	}
	if ((summary->present & ~(table->revoked | table->unbound)) == 0) {
		return (summary->present & table->revoked) != 0 ? MKB_ERR_REVOKED : MKB_ERR_UNBOUND;
	}
	return summary->signer == NULL ? MKB_ERR_REVOCATION : take_counter(summary, message);
}

static bool may_sign(const struct mkb_key_table *table, const struct mkb_key *key)
{
	const size_t place = (size_t)(key - table->keys);

	return place < table->count && (mask_of(place) & (table->revoked | table->unbound)) == 0;
}

struct mkb_key_claims mkb_policy_unverified_claims(const struct mkb_source *slot,
						   const struct mkb_image_header *header,
						   const struct mkb_key_table *table)
{
	struct tlv_summary found = {.table = table};
	const struct mkb_key_claims none = {0, 0};

	return walk_tlvs(&found, slot, header, NULL) == MKB_OK && found.signer != NULL
		       ? found.claims
		       : none;
}

mkb_result mkb_policy_verify(const struct mkb_source *slot, const struct mkb_image_header *header,
			     uint8_t *message, const struct mkb_key_table *table,
			     struct mkb_key_claims *claims)
{
	struct tlv_summary found = {.table = table};
	const mkb_result result = select_signature(&found, slot, header, message);

	/* Whatever a glitch did to select_signature(), the key must be fit and its signature good.
	 */
	if (!mkb_is_ok(result) || !may_sign(table, found.signer)) {
		return mkb_error(result);
	}
	*claims = found.claims;
	return mkb_verify(found.signer, message, found.message_size, &found.signature);
}

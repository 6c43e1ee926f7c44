/* SPDX-License-Identifier: Apache-2.0 */

/* The boot policy: which TLVs an image may have, and whose signature it needs. */

#ifndef MKB_IMAGE_POLICY_H_
#define MKB_IMAGE_POLICY_H_

#include "../hash/sha256.h"
#include "format.h"

/* The hash of the image, in the order of MCUboot's TLV types. The schemes always use SHA-256. */
enum mkb_image_hash {
	MKB_IMAGE_SHA256,
	MKB_IMAGE_SHA384,
	MKB_IMAGE_SHA512,
};

#define MKB_DIGEST_SIZE(hash)  (MKB_SHA256_SIZE + 16U * (hash))
#define MKB_MESSAGE_SIZE(hash) (MKB_DIGEST_SIZE(hash) + MKB_COUNTER_SIZE)
#define MKB_IMAGE_MESSAGE_SIZE (MKB_SHA256_SIZE + MKB_COUNTER_SIZE)

/* Where an image stands in decompression, which decides whose digest a message holds. */
enum mkb_image_form {
	/* The bootloader does not decompress, and forbids MKB_TLV_COMPRESSED_SIGNATURE. */
	MKB_FORM_PLAIN,
	/* Not compressed, but that TLV may be left from when it was. */
	MKB_FORM_INSTALLED,
	/* Compressed, with its own digest, which that TLV signs. */
	MKB_FORM_COMPRESSED,
	/* Compressed, with the digest that it will have. Its hash TLV is not compared. */
	MKB_FORM_TO_INSTALL,
};

/*
 * The keys that a bootloader trusts, and what they must have signed. In a mask, bit i stands for
 * keys[i]. Against glitches, work each mask out twice and OR both results in.
 */
struct mkb_key_table {
	const struct mkb_key *keys;
	size_t count;
	/* For each key, a bit for each image that it may sign. NULL binds no key. */
	const uint32_t *images;
	volatile uint8_t revoked;
	/* The keys that are not for the image in hand. */
	volatile uint8_t unbound;
	/* An enum mkb_image_hash and an enum mkb_image_form. */
	uint8_t hash;
	uint8_t form;
};

/* What an accepted image says of the table's keys, as masks. */
struct mkb_key_claims {
	uint8_t signer;
	uint8_t revokes;
};

/*
 * Accepts an image that has been hashed already. The caller puts the digest that it computed at
 * the start of `message`, which has MKB_MESSAGE_SIZE() bytes; the rest is room for the counter.
 * `claims` holds only after success.
 *
 * Against glitches, clear `message` before hashing into it, and test the result with mkb_is_ok()
 * twice.
 *
 * One signature is verified: that of the last key in the table that has a signature in the image,
 * may sign it, and may revoke all that it revokes. A key may revoke those before it that sign no
 * image but its own.
 */
MKB_MUST_CHECK mkb_result mkb_policy_verify(const struct mkb_source *slot,
					    const struct mkb_image_header *header, uint8_t *message,
					    const struct mkb_key_table *table,
					    struct mkb_key_claims *claims);

/* SHA-256 of an image. The header is parsed from the very bytes that the digest vouches for. */
MKB_MUST_CHECK mkb_result mkb_image_digest(const struct mkb_source *slot,
					   struct mkb_image_header *header,
					   uint8_t digest[MKB_SHA256_SIZE]);

/* What an image would claim if its digest and signature were good. Zeros if it breaks a rule. */
struct mkb_key_claims mkb_policy_unverified_claims(const struct mkb_source *slot,
						   const struct mkb_image_header *header,
						   const struct mkb_key_table *table);

/* mkb_policy_verify() with SHA-256, for a caller that neither binds nor revokes keys. */
MKB_MUST_CHECK static inline mkb_result
mkb_image_authenticate(const struct mkb_source *slot, const struct mkb_image_header *header,
		       uint8_t message[MKB_IMAGE_MESSAGE_SIZE], const struct mkb_key *keys,
		       size_t key_count)
{
	const struct mkb_key_table table = {.keys = keys, .count = key_count};
	struct mkb_key_claims claims;

	return mkb_policy_verify(slot, header, message, &table, &claims);
}

#endif /* MKB_IMAGE_POLICY_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* LMS, and HSS (RFC 8554, 6.3), in which each LMS tree signs the public key of the next. */

#include "lms.h"

#define MAX_LEVELS  8U
#define LEVELS_SIZE 4U

const struct mkb_scheme mkb_lms = {mkb_lms_verify, NULL, MKB_TLV_LMS, &mkb_winternitz};

static mkb_result read_field(const struct mkb_source *rest, uint32_t position, uint8_t *field,
			     size_t size)
{
	if (rest->size < position + size) {
		return MKB_ERR_SIGNATURE;
	}
	return mkb_source_read(rest, position, field, size) ? MKB_STEP_PASSED : MKB_ERR_READ;
}

/* Field by field, since for RISC-V a compiler would bring in memcpy() to copy the whole. */
static void copy_source(struct mkb_source *to, const struct mkb_source *from)
{
	to->read = from->read;
	to->context = from->context;
	to->offset = from->offset;
	to->size = from->size;
}

static void skip(struct mkb_source *rest, uint32_t size)
{
	rest->offset += size;
	rest->size -= size;
}

/*
 * Takes a signature by `key` and the public key that it signs from the start of `rest`. That key
 * goes to `buffer` and replaces `key`. Until it is verified, its types decide only its length.
 */
static mkb_result verify_signed_public_key(struct mkb_lms_key *key, struct mkb_source *rest,
					   uint8_t *buffer)
{
	struct mkb_source link;
	const struct mkb_key parent = {&mkb_hss, key->raw, mkb_lms_key_size(key)};
	mkb_result error;

	copy_source(&link, rest);
	link.size = mkb_lms_signature_size(key);
	error = read_field(rest, link.size, buffer, MKB_LMS_TYPES_SIZE);
	if (error != MKB_STEP_PASSED) {
		return error;
	}
	if (!mkb_lms_parse_key(key, &mkb_gmss_winternitz, buffer)) {
		return MKB_ERR_SIGNATURE;
	}
	error = read_field(rest, link.size + MKB_LMS_TYPES_SIZE, buffer + MKB_LMS_TYPES_SIZE,
			   mkb_lms_key_size(key) - MKB_LMS_TYPES_SIZE);
	if (error != MKB_STEP_PASSED) {
		return error;
	}
	skip(rest, link.size + (uint32_t)mkb_lms_key_size(key));
	return mkb_lms_verify(&parent, buffer, mkb_lms_key_size(key), &link);
}

static mkb_result verify_hss(const struct mkb_key *raw, const uint8_t *message, size_t message_size,
			     const struct mkb_source *signature)
{
	uint8_t keys[2][MKB_LMS_MAX_KEY_SIZE];
	struct mkb_source rest;
	struct mkb_lms_key key;
	mkb_result error;
	uint32_t links;
	volatile size_t unverified;

	if (raw->size < LEVELS_SIZE ||
	    !mkb_lms_load_key(&key, &mkb_gmss_winternitz, raw->raw + LEVELS_SIZE,
			      raw->size - LEVELS_SIZE)) {
		return mkb_error(MKB_ERR_KEY);
	}
	links = mkb_get_be32(raw->raw) - 1;
	if (links >= MAX_LEVELS) {
		return mkb_error(MKB_ERR_KEY);
	}
	copy_source(&rest, signature);
	error = read_field(&rest, 0, keys[0], LEVELS_SIZE);
	if (error != MKB_STEP_PASSED) {
		return mkb_error(error);
	}
	if (mkb_get_be32(keys[0]) != links) {
		return mkb_error(MKB_ERR_SIGNATURE);
	}
	skip(&rest, LEVELS_SIZE);
	unverified = (size_t)links;
	for (; links > 0; links--) {
		volatile mkb_result verdict = MKB_ERR_SIGNATURE;

		verdict = verify_signed_public_key(&key, &rest, keys[links % 2]);
		if (!mkb_is_ok(verdict)) {
			return mkb_error(verdict);
		}
		unverified -= mkb_is_ok(verdict);
	}
	/* Anyone can sign below a forged link. A glitch past one leaves the key's size wrong. */
	return mkb_lms_verify(
		&(struct mkb_key){&mkb_hss, key.raw, mkb_lms_key_size(&key) + unverified}, message,
		message_size, &rest);
}

const struct mkb_scheme mkb_hss = {verify_hss, NULL, MKB_TLV_HSS, &mkb_gmss_winternitz};

/* SPDX-License-Identifier: Apache-2.0 */

#include "token.h"

#include <stdio.h>
#include <string.h>

#include <zcbor_encode.h>

/* RFC 9052, and RFC 8778. */
#define COSE_SIGN1_TAG 18U
#define COSE_ALG       1U
#define COSE_HSS_LMS   (-46)

/* RFC 9711. */
#define EAT_NONCE        10U
#define EAT_UEID         256U
#define EAT_MEASUREMENTS 273U
#define UEID_RAND        1U

/* RFC 10013. */
#define COMPONENT_FORMAT 295U
#define COMPONENT_ID     1U
#define COMPONENT_DIGEST 2U

/* Of the Sig_structure, before its payload. */
#define CONTEXT_SIZE 18U

/* A token's first bytes, held back until the signer has spent its index. */
struct head {
	const struct mkb_sink *token;
	struct zcbor_string protected_header;
	/* As a CBOR item. */
	struct zcbor_string payload;
	uint32_t signature_size;
	bool is_written;
};

/*
 * COSE needs definite lengths. zcbor's own lists have them only with CONFIG_ZCBOR_CANONICAL, which
 * would also change what the rest of the application can decode.
 */
static bool start(zcbor_state_t *cbor, zcbor_major_type_t type, size_t length)
{
	uint8_t *first = cbor->payload_mut;

	if (!zcbor_uint32_put(cbor, (uint32_t)length)) {
		return false;
	}
	*first |= (uint8_t)(type << 5);
	return true;
}

static bool put_bytes(zcbor_state_t *cbor, const uint8_t *bytes, size_t size)
{
	return zcbor_bstr_encode(cbor, &(struct zcbor_string){bytes, size});
}

static bool put_text(zcbor_state_t *cbor, const char *text)
{
	return zcbor_tstr_encode_ptr(cbor, text, strlen(text));
}

static bool put_component(zcbor_state_t *claims, const struct mkb_measurement *image)
{
	/* In IANA's Named Information Hash Algorithm Registry. */
	static const char *const hashes[] = {"sha-256", "sha-384", "sha-512"};
	uint8_t bytes[MKB_COMPONENT_MAX_SIZE];
	char name[sizeof("image-255")];

	ZCBOR_STATE_E(cbor, 0, bytes, sizeof(bytes), 0);
	(void)snprintf(name, sizeof(name), "image-%u", image->image);
	return start(cbor, ZCBOR_MAJOR_TYPE_MAP, 2) && zcbor_uint32_put(cbor, COMPONENT_ID) &&
	       start(cbor, ZCBOR_MAJOR_TYPE_LIST, 2) && put_text(cbor, name) &&
	       start(cbor, ZCBOR_MAJOR_TYPE_LIST, 1) && put_text(cbor, image->version) &&
	       zcbor_uint32_put(cbor, COMPONENT_DIGEST) && start(cbor, ZCBOR_MAJOR_TYPE_LIST, 2) &&
	       put_text(cbor, hashes[image->hash]) &&
	       put_bytes(cbor, image->digest, MKB_DIGEST_SIZE(image->hash)) &&
	       start(claims, ZCBOR_MAJOR_TYPE_LIST, 2) &&
	       zcbor_uint32_put(claims, COMPONENT_FORMAT) &&
	       put_bytes(claims, bytes, (size_t)(cbor->payload - bytes));
}

static bool put_ueid(zcbor_state_t *claims, const struct mkb_signer_status *status)
{
	uint8_t ueid[1 + MKB_SHA256_SIZE] = {UEID_RAND};
	struct mkb_sha256 sha;

	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, status->public_key, status->public_key_size);
	return mkb_sha256_final(&sha, ueid + 1) && put_bytes(claims, ueid, sizeof(ueid));
}

/* Not in line, so that its frame is gone before the signer needs the stack. */
__attribute__((noinline)) static bool put_claims(zcbor_state_t *claims,
						 const struct mkb_signer_status *status,
						 const uint8_t *nonce, size_t nonce_size)
{
	struct mkb_measurements images = {.count = 0};
	bool ok = mkb_measure(&images) && start(claims, ZCBOR_MAJOR_TYPE_MAP, 3) &&
		  zcbor_uint32_put(claims, EAT_NONCE) && put_bytes(claims, nonce, nonce_size) &&
		  zcbor_uint32_put(claims, EAT_UEID) && put_ueid(claims, status) &&
		  zcbor_uint32_put(claims, EAT_MEASUREMENTS) &&
		  start(claims, ZCBOR_MAJOR_TYPE_LIST, images.count);

	for (size_t i = 0; ok && i < images.count; i++) {
		ok = put_component(claims, &images.of[i]);
	}
	return ok;
}

static bool send(const struct mkb_sink *sink, const uint8_t *first, const uint8_t *end)
{
	return sink->write(sink->context, first, (size_t)(end - first)) == 0;
}

static bool write_head(const struct head *head)
{
	const uint8_t *after_payload;
	uint8_t bytes[16];

	ZCBOR_STATE_E(cbor, 0, bytes, sizeof(bytes), 0);
	if (!zcbor_tag_put(cbor, COSE_SIGN1_TAG) || !start(cbor, ZCBOR_MAJOR_TYPE_LIST, 4) ||
	    !zcbor_bstr_encode(cbor, &head->protected_header) ||
	    !start(cbor, ZCBOR_MAJOR_TYPE_MAP, 0)) {
		return false;
	}
	after_payload = cbor->payload;
	return start(cbor, ZCBOR_MAJOR_TYPE_BSTR, head->signature_size) &&
	       send(head->token, bytes, after_payload) &&
	       send(head->token, head->payload.value, head->payload.value + head->payload.len) &&
	       send(head->token, after_payload, cbor->payload);
}

static int write_signature(void *context, const uint8_t *data, size_t size)
{
	struct head *head = context;

	if (!head->is_written && !write_head(head)) {
		return -1;
	}
	head->is_written = true;
	return head->token->write(head->token->context, data, size);
}

/* RFC 9052, 4.4: the Sig_structure, around claims that lie later in the same buffer. */
static bool put_to_be_signed(zcbor_state_t *cbor, struct head *head,
			     const struct zcbor_string *claims)
{
	static const uint8_t protected_header[] = {
		ZCBOR_MAJOR_TYPE_MAP << 5 | 1,
		COSE_ALG,
		ZCBOR_MAJOR_TYPE_NINT << 5 | ZCBOR_VALUE_IS_1_BYTE,
		-1 - COSE_HSS_LMS,
	};

	head->protected_header = (struct zcbor_string){protected_header, sizeof(protected_header)};
	if (!start(cbor, ZCBOR_MAJOR_TYPE_LIST, 4) || !put_text(cbor, "Signature1") ||
	    !zcbor_bstr_encode(cbor, &head->protected_header) ||
	    !start(cbor, ZCBOR_MAJOR_TYPE_BSTR, 0)) {
		return false;
	}
	head->payload.value = cbor->payload;
	if (!zcbor_bstr_encode(cbor, claims)) {
		return false;
	}
	head->payload.len = (size_t)(cbor->payload - head->payload.value);
	return true;
}

mkb_result mkb_token_sign(struct mkb_signer *signer, const uint8_t *nonce, size_t nonce_size,
			  const uint8_t *upper_leaf, const struct mkb_sink *token)
{
	uint8_t bytes[CONTEXT_SIZE + 3 + MKB_CLAIMS_MAX_SIZE];
	uint8_t *const claims = bytes + sizeof(bytes) - MKB_CLAIMS_MAX_SIZE;
	struct mkb_source message = {mkb_read_memory, bytes, 0, 0};
	struct head head = {.token = token};
	const struct mkb_sink sink = {write_signature, &head};
	struct mkb_signer_status status;
	struct mkb_gmss_sizes sizes;
	mkb_result result;

	ZCBOR_STATE_E(inner, 0, claims, MKB_CLAIMS_MAX_SIZE, 0);
	ZCBOR_STATE_E(outer, 0, bytes, sizeof(bytes), 0);
	if (nonce_size < MKB_ATTEST_MIN_NONCE || nonce_size > MKB_ATTEST_MAX_NONCE) {
		return MKB_ERR_NONCE;
	}
	if ((result = mkb_signer_get_status(signer, &status)) != MKB_OK ||
	    (result = mkb_gmss_get_sizes(&status.type, &sizes)) != MKB_OK) {
		return result;
	}
	if (!put_claims(inner, &status, nonce, nonce_size) ||
	    !put_to_be_signed(outer, &head,
			      &(struct zcbor_string){claims, (size_t)(inner->payload - claims)})) {
		return MKB_ERR_UNMEASURED;
	}
	message.size = (mkb_offset)(outer->payload - bytes);
	head.signature_size = sizes.signature;
	return upper_leaf == NULL ? mkb_signer_sign(signer, &message, &sink)
				  : mkb_signer_sign_lower(signer, upper_leaf, &message, &sink);
}

const char *mkb_attest_result_text(mkb_result result)
{
	switch (result) {
	case MKB_ERR_NONCE:
		return "a nonce has 8 to 64 bytes";
	case MKB_ERR_UNMEASURED:
		return "cannot read the images' digests and versions";
	case MKB_ERR_REQUEST:
		return "malformed request";
	case MKB_ERR_BUFFER:
		return "the key's signature is larger than CONFIG_MERKLEBOOT_ATTEST_BUFFER_SIZE";
	case MKB_ERR_REPLACED:
		return "another request has replaced that token";
	default:
		return mkb_signer_result_text(result);
	}
}

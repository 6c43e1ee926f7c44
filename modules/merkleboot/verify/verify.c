/* SPDX-License-Identifier: Apache-2.0 */

/* The part of <merkleboot/verify.h> that is the same for every scheme. */

#include "scheme.h"

bool mkb_source_read(const struct mkb_source *source, mkb_offset position, void *buffer,
		     size_t size)
{
	/* Loaded twice: after one skipped load, a length from the image could be called. */
	const struct mkb_source *volatile again = source;

	return position <= source->size && size <= source->size - position &&
	       source->read == again->read &&
	       source->read(source->context, source->offset + position, buffer, size) == 0;
}

int mkb_read_memory(const void *context, mkb_offset offset, void *buffer, size_t size)
{
	mkb_copy(buffer, (const uint8_t *)context + offset, size);
	return 0;
}

mkb_result mkb_verify(const struct mkb_key *key, const uint8_t *message, size_t message_size,
		      const struct mkb_source *signature)
{
	return key->scheme->verify(key, message, message_size, signature);
}

const char *mkb_result_text(mkb_result result)
{
	switch (result) {
	case MKB_OK:
		return "valid";
	case MKB_ERR_SIGNATURE:
		return "invalid signature";
	case MKB_ERR_KEY:
		return "malformed public key";
	case MKB_ERR_READ:
		return "read failed";
	case MKB_ERR_HASH:
		return "SHA-256 back end failed";
	case MKB_ERR_FORMAT:
		return "malformed or truncated image";
	case MKB_ERR_TLV:
		return "forbidden unprotected TLV";
	case MKB_ERR_DIGEST:
		return "image does not match its SHA-256 TLV";
	case MKB_ERR_UNSIGNED:
		return "not signed by a trusted key";
	case MKB_ERR_PLACEMENT:
		return "image cannot run in place";
	case MKB_ERR_REVOKED:
		return "signed by a revoked key";
	case MKB_ERR_UNBOUND:
		return "signed by a key that is not for this image";
	case MKB_ERR_REVOCATION:
		return "its key may not make this revocation";
	default:
		return "unknown result";
	}
}

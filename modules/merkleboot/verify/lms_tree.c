/* SPDX-License-Identifier: Apache-2.0 */

/* Verification under an LMS tree (RFC 8554, 4.6 and 5.4.2), with any one-time encoding. */

#include "lms.h"

/* Five tree types with n = 32, then five with n = 24 (SP 800-208, 4.1 and 4.2). */
#define FIRST_TREE_TYPE 5U
/* A bit for each height from 2 to 20 that has no standard type. */
#define GMSS_HEIGHTS    UINT32_C(0x000F7BDC)
#define ROOT_OFFSET     (MKB_LMS_TYPES_SIZE + MKB_LMS_ID_SIZE)

bool mkb_lms_parse_key(struct mkb_lms_key *key, const struct mkb_encoding *encoding,
		       const uint8_t raw[MKB_LMS_TYPES_SIZE])
{
	const uint32_t type = mkb_get_be32(raw);
	uint32_t row;

	if (!encoding->parse(&key->ots, mkb_get_be32(raw + 4))) {
		return false;
	}
	key->ots.encoding = encoding;
	key->raw = raw;
	row = type - FIRST_TREE_TYPE - (key->ots.n == 32 ? 0U : 5U);
	if (row < 5) {
		key->height = (uint8_t)(5 * (row + 1));
		return true;
	}
	key->height = type >> 4 & 0x1F;
	return encoding->any_height && type == MKB_GMSS_TYPE(key->height, key->ots.n) &&
	       (GMSS_HEIGHTS >> key->height & 1) != 0;
}

void mkb_lms_stream(struct mkb_sha256 *sha, const struct mkb_lms_key *key, uint32_t number,
		    enum mkb_lms_domain domain)
{
	uint8_t prefix[MKB_LMS_PREFIX_SIZE];

	mkb_lms_prefix(prefix, key, number, domain);
	mkb_sha256_init(sha);
	mkb_sha256_update(sha, prefix, sizeof(prefix));
}

MKB_OWN_FRAME bool mkb_lms_hash(uint8_t out[MKB_SHA256_SIZE], const struct mkb_lms_key *key,
				uint32_t number, enum mkb_lms_domain domain, const uint8_t *first,
				const uint8_t *second, size_t size)
{
	struct mkb_sha256 sha;

	mkb_lms_stream(&sha, key, number, domain);
	mkb_sha256_update(&sha, first, key->ots.n);
	mkb_sha256_update(&sha, second, size);
	return mkb_sha256_final(&sha, out);
}

/*
 * Finishes the signature's chains, and hashes their ends over `digits->digest`
 * (RFC 8554, 4.6, algorithm 4b).
 */
MKB_OWN_FRAME static mkb_step_result ots_key_candidate(struct mkb_digits *digits,
						       const struct mkb_lms_key *key, uint32_t leaf,
						       const struct mkb_source *signature,
						       struct mkb_lms_chains *chains)
{
	const struct mkb_ots *ots = &key->ots;
	mkb_step_result error = MKB_STEP_PASSED;
	uint32_t *node = mkb_lms_spare_node(chains);
	size_t position = 8U + ots->n;
	struct mkb_sha256 sha;

	mkb_lms_open_chains(chains, key, leaf);
	mkb_lms_stream(&sha, key, leaf, MKB_LMS_ONE_TIME_KEY);
	for (unsigned int chain = 0; chain < mkb_ots_chains(ots); chain++, position += ots->n) {
		const int from = ots->encoding->position(ots, digits, chain);

		if (from == MKB_OTS_NO_CODEWORD) {
			error = MKB_ERR_SIGNATURE;
			break;
		}
		if (!mkb_source_read(signature, (mkb_offset)position, node, ots->n)) {
			error = MKB_ERR_READ;
			break;
		}
		mkb_lms_chain(chains, node, chain, (unsigned int)from,
			      mkb_ots_last(ots, chain) - (unsigned int)from);
		mkb_sha256_update(&sha, (const uint8_t *)node, ots->n);
	}
	return mkb_sha256_final(&sha, digits->digest) && !chains->failed ? error : MKB_ERR_HASH;
}

/* Leaves the root that the signature leads to in `digits->digest`, and compares it. */
static mkb_step_result check_signature(struct mkb_digits *digits, const struct mkb_lms_key *key,
				       const uint8_t *message, size_t message_size,
				       const struct mkb_source *signature)
{
	union {
		uint8_t bytes[8 + MKB_SHA256_SIZE];
		struct mkb_lms_chains chains;
	} scratch;
	uint8_t *buffer = scratch.bytes;
	uint8_t *node = digits->digest;
	const size_t n = key->ots.n;
	size_t position;
	uint32_t number;
	mkb_step_result error;
	bool ok;

	if (signature->size != mkb_lms_signature_size(key)) {
		return MKB_ERR_SIGNATURE;
	}
	if (!mkb_source_read(signature, 0, buffer, 8 + n)) {
		return MKB_ERR_READ;
	}
	number = mkb_get_be32(buffer);
	if (number >> key->height != 0 || mkb_get_be32(buffer + 4) != mkb_get_be32(key->raw + 4)) {
		return MKB_ERR_SIGNATURE;
	}
	if (!mkb_lms_hash(node, key, number, MKB_LMS_MESSAGE, buffer + 8, message, message_size)) {
		return MKB_ERR_HASH;
	}
	error = ots_key_candidate(digits, key, number, signature, &scratch.chains);
	if (error != MKB_STEP_PASSED) {
		return error;
	}

	position = (size_t)signature->size - n * key->height;
	if (!mkb_source_read(signature, (mkb_offset)(position - 4), buffer, 4)) {
		return MKB_ERR_READ;
	}
	if (mkb_get_be32(buffer) != mkb_get_be32(key->raw)) {
		return MKB_ERR_SIGNATURE;
	}
	/* From here on, nodes are numbered from the root, which is 1. */
	number += UINT32_C(1) << key->height;
	ok = mkb_lms_hash(node, key, number, MKB_LMS_LEAF, node, node, 0);
	for (; ok && number > 1; number /= 2, position += n) {
		if (!mkb_source_read(signature, (mkb_offset)position, buffer, n)) {
			return MKB_ERR_READ;
		}
		ok = mkb_lms_hash(node, key, number / 2, MKB_LMS_PARENT,
				  number % 2 == 0 ? node : buffer, number % 2 == 0 ? buffer : node,
				  n);
	}
	if (!ok) {
		return MKB_ERR_HASH;
	}
	return mkb_equal(node, key->raw + ROOT_OFFSET, n) ? MKB_STEP_PASSED : MKB_ERR_SIGNATURE;
}

mkb_result mkb_lms_verify(const struct mkb_key *tree, const uint8_t *message, size_t message_size,
			  const struct mkb_source *signature)
{
	mkb_step_result error = MKB_ERR_KEY;
	struct mkb_digits digits;
	struct mkb_lms_key key;

	if (mkb_lms_load_key(&key, tree->scheme->encoding, tree->raw, tree->size)) {
		error = check_signature(&digits, &key, message, message_size, signature);
	}
	return error == MKB_STEP_PASSED ? mkb_confirm_root(digits.digest, tree->raw + ROOT_OFFSET,
							   tree->size - ROOT_OFFSET)
					: mkb_error(error);
}

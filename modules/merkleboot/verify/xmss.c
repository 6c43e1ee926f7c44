/* SPDX-License-Identifier: Apache-2.0 */

/*
 * XMSS and XMSS^MT verification (RFC 8391, 4.1.10 and 4.2.5), one node of the signature at a time.
 * XMSS is the case of one layer.
 */

#include "xmss.h"

#define TYPE_SIZE 4U

/* Each n has a run of type numbers, in the same order of shapes (SP 800-208, 5.1 and 5.2). */
#define FIRST_TYPE_256        0x01U
#define FIRST_TYPE_192        0x0DU
#define FIRST_TYPE_192_LAYERS 0x21U

bool mkb_xmss_parse_key(struct mkb_xmss_key *key, const struct mkb_key *raw)
{
	/* Height of a tree, and layers: XMSS's three shapes, then XMSS^MT's eight. */
	static const uint8_t shapes[][2] MKB_TABLE = {
		{10, 1}, {16, 1}, {20, 1}, {10, 2}, {5, 4},  {20, 2},
		{10, 4}, {5, 8},  {20, 3}, {10, 6}, {5, 12},
	};
	const bool layered = raw->scheme->tlv == MKB_TLV_XMSSMT;
	uint32_t row;

	if (raw->size == TYPE_SIZE + 2 * 32) {
		key->words = 8;
		row = FIRST_TYPE_256;
	} else if (raw->size == TYPE_SIZE + 2 * 24) {
		key->words = 6;
		row = layered ? FIRST_TYPE_192_LAYERS : FIRST_TYPE_192;
	} else {
		return false;
	}
	row = mkb_get_be32(raw->raw) - row;
	if (row >= (layered ? 8U : 3U)) {
		return false;
	}
	row += layered ? 3U : 0U;
	key->height = MKB_TABLE_BYTE(shapes[row][0]);
	key->layers = MKB_TABLE_BYTE(shapes[row][1]);
	key->index_size = (uint8_t)(layered ? (key->height * key->layers + 7) / 8 : 4);
	key->root = raw->raw + TYPE_SIZE;
	key->seed = key->root + 4U * key->words;
	return true;
}

void mkb_xmss_start_message(struct mkb_sha256 *sha, const struct mkb_xmss_key *key,
			    const uint8_t *randomizer, uint64_t index)
{
	const size_t n = 4U * key->words;
	uint32_t padded[8];

	mkb_zero_words(padded, 8);
	for (uint8_t *byte = (uint8_t *)padded + n; index != 0; index >>= 8) {
		*--byte = (uint8_t)index;
	}
	mkb_xmss_stream(sha, MKB_XMSS_H_MSG, key->words);
	mkb_sha256_update(sha, randomizer, n);
	mkb_sha256_update(sha, key->root, n);
	mkb_sha256_update(sha, (const uint8_t *)padded, n);
}

void mkb_xmss_add_checksum(struct mkb_xmss_digits *digits, unsigned int words)
{
	unsigned int checksum = 0;

	for (unsigned int chain = 0; chain < 8 * words; chain++) {
		checksum += MKB_XMSS_CHAIN_END - mkb_xmss_digit(digits, chain);
	}
	digits->packed[4 * words] = (uint8_t)(checksum >> 4);
	digits->packed[4 * words + 1] = (uint8_t)(checksum << 4);
}

/* The index, the randomizer, then for each layer a node for each chain and a path. */
static uint32_t signature_size(const struct mkb_xmss_key *key)
{
	const uint32_t nodes = 1 + key->layers * (mkb_xmss_chains(key->words) + key->height);

	return key->index_size + 4U * key->words * nodes;
}

static mkb_offset counter_offset(const struct mkb_key *raw)
{
	struct mkb_xmss_key key;

	return mkb_xmss_parse_key(&key, raw) ? signature_size(&key) : 0;
}

/* One struct, so that helpers need one pointer and the frame few spilled registers. */
struct verifier {
	/* The signature's index, less the bits of the layers below the one in hand. */
	uint64_t index;
	struct mkb_xmss_key key;
	const struct mkb_source *signature;
	/* Of the next node in the signature. */
	uint32_t position;
	uint32_t node[8];
	struct mkb_xmss_digits digits;
	struct mkb_xmss_hash hash;
	struct mkb_xmss_ltree ltree;
};

static bool read_bytes(struct verifier *v, void *buffer, size_t size)
{
	v->position += (uint32_t)size;
	return mkb_source_read(v->signature, v->position - (uint32_t)size, buffer, size);
}

static bool read_node(struct verifier *v, uint32_t node[8])
{
	if (!read_bytes(v, node, 4U * v->key.words)) {
		return false;
	}
	mkb_get_words(node, (const uint8_t *)node, v->key.words);
	return true;
}

/* Reads the index and the randomizer, and leaves the message's digest in v->digits. */
MKB_OWN_FRAME static mkb_step_result digest_message(struct verifier *v, const uint8_t *message,
						    size_t size)
{
	uint8_t *bytes = (uint8_t *)v->node;

	if (v->signature->size != signature_size(&v->key)) {
		return MKB_ERR_SIGNATURE;
	}
	v->position = 0;
	mkb_zero_words(v->node, 8);
	if (!read_bytes(v, bytes, v->key.index_size)) {
		return MKB_ERR_READ;
	}
	v->index = 0;
	for (unsigned int i = 0; i < v->key.index_size; i++) {
		v->index = v->index << 8 | bytes[i];
	}
	if (!read_bytes(v, bytes, 4U * v->key.words)) {
		return MKB_ERR_READ;
	}
	return mkb_xmss_hash_message(&v->digits, &v->key, bytes, v->index, message, size)
		       ? MKB_STEP_PASSED
		       : MKB_ERR_HASH;
}

/*
 * Replaces the first n bytes of v->digits, which this layer signed, with the root of its tree:
 * XMSS_rootFromSig (RFC 8391, 4.1.10).
 */
static bool root_from_signature(struct verifier *v, unsigned int layer)
{
	uint32_t leaf = (uint32_t)v->index & ((UINT32_C(1) << v->key.height) - 1);

	v->index >>= v->key.height;
	mkb_xmss_set_tree(&v->hash, layer, v->index);
	mkb_xmss_add_checksum(&v->digits, v->key.words);
	for (unsigned int chain = 0; chain < mkb_xmss_chains(v->key.words); chain++) {
		if (!read_node(v, v->node)) {
			return false;
		}
		mkb_xmss_set_address(&v->hash, MKB_XMSS_OTS, leaf, chain, 0);
		mkb_xmss_chain(&v->hash, v->node, mkb_xmss_digit(&v->digits, chain),
			       MKB_XMSS_CHAIN_END);
		mkb_xmss_ltree_add(&v->hash, &v->ltree, leaf, chain, v->node);
	}
	for (unsigned int height = 0; height < v->key.height; height++, leaf /= 2) {
		/* The L-tree is finished, so its memory is free. */
		uint32_t *sibling = v->ltree.waiting[0];

		if (!read_node(v, sibling)) {
			return false;
		}
		mkb_xmss_set_address(&v->hash, MKB_XMSS_TREE, 0, height, leaf / 2);
		mkb_xmss_parent(&v->hash, v->node, leaf % 2 == 0 ? v->node : sibling,
				leaf % 2 == 0 ? sibling : v->node);
	}
	mkb_put_words(v->digits.packed, v->node, v->key.words);
	return true;
}

static mkb_step_result check_signature(struct verifier *v, const struct mkb_key *raw,
				       const uint8_t *message, size_t message_size)
{
	const mkb_step_result error = mkb_xmss_parse_key(&v->key, raw)
					      ? digest_message(v, message, message_size)
					      : MKB_ERR_KEY;

	if (error != MKB_STEP_PASSED) {
		return error;
	}
	mkb_xmss_hash_init(&v->hash, v->key.seed, v->key.words);
	for (unsigned int layer = 0; layer < v->key.layers; layer++) {
		if (!root_from_signature(v, layer)) {
			return MKB_ERR_READ;
		}
	}
	if (v->hash.failed) {
		return MKB_ERR_HASH;
	}
	/* Bits that no layer took would name a leaf beyond the last. */
	return v->index == 0 && mkb_equal(v->digits.packed, v->key.root, 4U * v->key.words)
		       ? MKB_STEP_PASSED
		       : MKB_ERR_SIGNATURE;
}

static mkb_result verify(const struct mkb_key *raw, const uint8_t *message, size_t message_size,
			 const struct mkb_source *signature)
{
	struct verifier v;
	mkb_step_result error;

	v.signature = signature;
	error = check_signature(&v, raw, message, message_size);
	return error == MKB_STEP_PASSED
		       ? mkb_confirm_root(v.digits.packed, v.key.root, 4U * v.key.words)
		       : mkb_error(error);
}

const struct mkb_scheme mkb_xmss = {verify, counter_offset, MKB_TLV_XMSS, NULL};
const struct mkb_scheme mkb_xmssmt = {verify, counter_offset, MKB_TLV_XMSSMT, NULL};

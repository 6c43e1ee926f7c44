/* SPDX-License-Identifier: Apache-2.0 */

/* SLH-DSA verification (FIPS 205, 9.3 and 10.3), one node of the signature at a time. */

#include "slh_dsa.h"

#define N     MKB_SLH_DSA_N
#define WORDS MKB_SLH_DSA_WORDS

bool mkb_slh_dsa_parse_key(struct mkb_slh_dsa_key *key, const struct mkb_key *raw)
{
	/* FIPS 205, table 2 */
	const bool fast = raw->scheme == &mkb_slh_dsa_128f;

	if (raw->size != 2 * N) {
		return false;
	}
	key->seed = raw->raw;
	key->root = raw->raw + N;
	key->height = fast ? 3 : 9;
	key->layers = fast ? 22 : 7;
	key->fors_height = fast ? 6 : 12;
	key->fors_trees = fast ? 33 : 14;
	return true;
}

void mkb_slh_dsa_add_message(struct mkb_sha256 *sha, const uint8_t *message, size_t size)
{
	static const uint8_t mode_and_context_size[2] = {0, 0};

	mkb_sha256_update(sha, mode_and_context_size, sizeof(mode_and_context_size));
	mkb_sha256_update(sha, message, size);
}

/* The number in the `count` bits before bit `end`, most significant first. */
static uint64_t bits_before(const uint8_t *bytes, unsigned int end, unsigned int count)
{
	uint64_t value = 0;

	for (unsigned int at = end - count; at < end; at++) {
		value = value << 1 | ((unsigned int)bytes[at / 8] >> (7 - at % 8) & 1U);
	}
	return value;
}

static unsigned int whole_bytes(unsigned int bits)
{
	return (bits + 7) / 8 * 8;
}

/* Both of H_msg's hashes start alike. */
static void start_digest(struct mkb_sha256 *sha, const struct mkb_slh_dsa_key *key,
			 const uint8_t *randomizer)
{
	mkb_sha256_init(sha);
	mkb_sha256_update(sha, randomizer, N);
	mkb_sha256_update(sha, key->seed, N);
}

MKB_OWN_FRAME bool mkb_slh_dsa_choose(struct mkb_slh_dsa_choice *choice,
				      const struct mkb_slh_dsa_key *key, const uint8_t *randomizer,
				      const uint8_t *message, size_t size)
{
	const unsigned int tree_bits = key->height * (key->layers - 1U);
	/* The message's hash, then MGF1's counter. */
	uint8_t inner[MKB_SHA256_SIZE + 4];
	struct mkb_sha256 sha;
	unsigned int end;
	bool ok;

	start_digest(&sha, key, randomizer);
	mkb_sha256_update(&sha, key->root, N);
	mkb_slh_dsa_add_message(&sha, message, size);
	ok = mkb_sha256_final(&sha, inner);
	for (unsigned int i = 0; i < 2; i++) {
		mkb_put_be32(inner + MKB_SHA256_SIZE, i);
		start_digest(&sha, key, randomizer);
		mkb_sha256_update(&sha, inner, sizeof(inner));
		ok &= mkb_sha256_final(&sha, choice->digest + MKB_SHA256_SIZE * i);
	}
	end = whole_bytes((unsigned int)key->fors_trees * key->fors_height) +
	      whole_bytes(tree_bits);
	choice->tree = bits_before(choice->digest, end, tree_bits);
	end += whole_bytes(key->height);
	choice->leaf = (unsigned int)bits_before(choice->digest, end, key->height);
	return ok;
}

unsigned int mkb_slh_dsa_fors_leaf(const struct mkb_slh_dsa_choice *choice,
				   const struct mkb_slh_dsa_key *key, unsigned int fors_tree)
{
	const unsigned int height = key->fors_height;

	return fors_tree << height |
	       (unsigned int)bits_before(choice->digest, (fors_tree + 1) * height, height);
}

struct verifier {
	struct mkb_slh_dsa_key key;
	const struct mkb_source *signature;
	/* Of the next node in the signature. */
	uint32_t position;
	uint32_t node[8];
	/* The tree and leaf move up with the layers. */
	struct mkb_slh_dsa_choice choice;
	/* Its first n bytes are the last root that was reached. */
	struct mkb_xmss_digits digits;
	struct mkb_slh_dsa_hash hash;
};

static bool read_bytes(struct verifier *v, void *buffer)
{
	v->position += N;
	return mkb_source_read(v->signature, v->position - N, buffer, N);
}

static bool read_node(struct verifier *v, uint32_t node[WORDS])
{
	if (!read_bytes(v, node)) {
		return false;
	}
	mkb_get_words(node, (const uint8_t *)node, WORDS);
	return true;
}

/* Takes v->node from a leaf of the addressed tree to its root. */
static bool root_from_path(struct verifier *v, unsigned int leaf, unsigned int tree_height)
{
	for (unsigned int height = 1; height <= tree_height; height++, leaf /= 2) {
		uint32_t sibling[WORDS];

		if (!read_node(v, sibling)) {
			return false;
		}
		mkb_slh_dsa_hash(&v->hash, v->node, height, leaf / 2,
				 leaf % 2 == 0 ? v->node : sibling,
				 leaf % 2 == 0 ? sibling : v->node);
	}
	return true;
}

static void add_to_list(struct verifier *v, struct mkb_sha256 *sha)
{
	mkb_put_words((uint8_t *)v->node, v->node, WORDS);
	mkb_sha256_update(sha, (const uint8_t *)v->node, N);
}

/* Leaves the FORS public key in v->node (FIPS 205, 8.4). */
MKB_OWN_FRAME static bool fors_key_from_signature(struct verifier *v)
{
	struct mkb_sha256 sha;
	bool ok = true;

	mkb_slh_dsa_set_type(&v->hash, MKB_SLH_DSA_FORS_ROOTS, v->choice.leaf);
	mkb_slh_dsa_open_list(&v->hash, &sha);
	mkb_slh_dsa_set_type(&v->hash, MKB_SLH_DSA_FORS_TREE, v->choice.leaf);
	for (unsigned int tree = 0; ok && tree < v->key.fors_trees; tree++) {
		const unsigned int leaf = mkb_slh_dsa_fors_leaf(&v->choice, &v->key, tree);

		ok = read_node(v, v->node);
		if (ok) {
			mkb_slh_dsa_hash(&v->hash, v->node, 0, leaf, v->node, NULL);
			ok = root_from_path(v, leaf, v->key.fors_height);
			add_to_list(v, &sha);
		}
	}
	mkb_slh_dsa_close_list(&v->hash, &sha, v->node);
	return ok;
}

/* Leaves in v->node the leaf that signed v->digits (FIPS 205, 5.3). */
MKB_OWN_FRAME static bool wots_key_from_signature(struct verifier *v)
{
	struct mkb_sha256 sha;
	bool ok = true;

	mkb_xmss_add_checksum(&v->digits, WORDS);
	mkb_slh_dsa_set_type(&v->hash, MKB_SLH_DSA_WOTS_PK, v->choice.leaf);
	mkb_slh_dsa_open_list(&v->hash, &sha);
	mkb_slh_dsa_set_type(&v->hash, MKB_SLH_DSA_WOTS_HASH, v->choice.leaf);
	for (unsigned int chain = 0; ok && chain < MKB_SLH_DSA_CHAINS; chain++) {
		ok = read_node(v, v->node);
		if (ok) {
			mkb_slh_dsa_chain(&v->hash, v->node, chain,
					  mkb_xmss_digit(&v->digits, chain), MKB_XMSS_CHAIN_END);
			add_to_list(v, &sha);
		}
	}
	mkb_slh_dsa_close_list(&v->hash, &sha, v->node);
	return ok;
}

/* Replaces the root in v->digits, which this layer signed, with the root of its own tree. */
static bool root_from_signature(struct verifier *v, unsigned int layer)
{
	mkb_slh_dsa_set_tree(&v->hash, layer, v->choice.tree);
	if (!wots_key_from_signature(v)) {
		return false;
	}
	mkb_slh_dsa_set_type(&v->hash, MKB_SLH_DSA_TREE, 0);
	if (!root_from_path(v, v->choice.leaf, v->key.height)) {
		return false;
	}
	mkb_put_words(v->digits.packed, v->node, WORDS);
	v->choice.leaf = (unsigned int)v->choice.tree & ((1U << v->key.height) - 1);
	v->choice.tree >>= v->key.height;
	return true;
}

/* The randomizer, a secret and a path for each FORS tree, then each layer's chains and path. */
static uint32_t signature_size(const struct mkb_slh_dsa_key *key)
{
	return N * (1U + key->fors_trees * (1U + key->fors_height) +
		    key->layers * (MKB_SLH_DSA_CHAINS + key->height));
}

static mkb_step_result check_signature(struct verifier *v, const struct mkb_key *raw,
				       const uint8_t *message, size_t message_size)
{
	if (!mkb_slh_dsa_parse_key(&v->key, raw)) {
		return MKB_ERR_KEY;
	}
	if (v->signature->size != signature_size(&v->key)) {
		return MKB_ERR_SIGNATURE;
	}
	v->position = 0;
	if (!read_bytes(v, v->node)) {
		return MKB_ERR_READ;
	}
	if (!mkb_slh_dsa_choose(&v->choice, &v->key, (const uint8_t *)v->node, message,
				message_size)) {
		return MKB_ERR_HASH;
	}
	mkb_slh_dsa_hash_init(&v->hash, v->key.seed);
	mkb_slh_dsa_set_tree(&v->hash, 0, v->choice.tree);
	if (!fors_key_from_signature(v)) {
		return MKB_ERR_READ;
	}
	mkb_put_words(v->digits.packed, v->node, WORDS);
	for (unsigned int layer = 0; layer < v->key.layers; layer++) {
		if (!root_from_signature(v, layer)) {
			return MKB_ERR_READ;
		}
	}
	if (v->hash.failed) {
		return MKB_ERR_HASH;
	}
	return mkb_equal(v->digits.packed, v->key.root, N) ? MKB_STEP_PASSED : MKB_ERR_SIGNATURE;
}

static mkb_result verify(const struct mkb_key *raw, const uint8_t *message, size_t message_size,
			 const struct mkb_source *signature)
{
	struct verifier v;
	mkb_step_result error;

	v.signature = signature;
	error = check_signature(&v, raw, message, message_size);
	return error == MKB_STEP_PASSED ? mkb_confirm_root(v.digits.packed, v.key.root, N)
					: mkb_error(error);
}

const struct mkb_scheme mkb_slh_dsa_128s = {verify, NULL, MKB_TLV_SLH_DSA, NULL};
const struct mkb_scheme mkb_slh_dsa_128f = {verify, NULL, MKB_TLV_SLH_DSA, NULL};

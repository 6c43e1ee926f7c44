/* SPDX-License-Identifier: Apache-2.0 */

#include "xmss_sign.h"

/* Derives the start of each chain: PRF_keygen(SK_SEED, SEED || address) of SP 800-208, 6.2. */
struct chain_secrets {
	struct mkb_xmss_hash hash;
	/* The stream up to the address. */
	struct mkb_sha256 prefix;
};

static void open_secrets(struct chain_secrets *secrets, const struct mkb_xmss_signer *signer,
			 struct mkb_xmss_tree tree)
{
	const unsigned int words = signer->key.words;

	mkb_xmss_hash_init(&secrets->hash, signer->key.seed, words);
	mkb_xmss_set_tree(&secrets->hash, tree.layer, tree.number);
	mkb_xmss_stream(&secrets->prefix, MKB_XMSS_PRF_KEYGEN, words);
	mkb_sha256_update(&secrets->prefix, signer->secret, 4U * words);
	mkb_sha256_update(&secrets->prefix, signer->key.seed, 4U * words);
}

/* Sets `node` to a position on a chain. */
static void chain_value(struct chain_secrets *secrets, uint32_t leaf, unsigned int chain,
			unsigned int position, uint32_t node[8])
{
	struct mkb_xmss_hash *hash = &secrets->hash;
	struct mkb_sha256 sha = secrets->prefix;
	uint8_t address[32];

	mkb_xmss_set_address(hash, MKB_XMSS_OTS, leaf, chain, 0);
	mkb_xmss_address(hash)[MKB_XMSS_ADDRESS_MASK] = 0;
	mkb_put_words(address, mkb_xmss_address(hash), 8);
	mkb_sha256_update(&sha, address, sizeof(address));
	mkb_sha256_last_block(&sha);
	mkb_sha256_compress(node, sha.state, sha.pending);
	mkb_wipe(&sha, sizeof(sha));
	mkb_xmss_chain(hash, node, 0, position);
}

void mkb_xmss_leaves(const struct mkb_xmss_signer *signer, struct mkb_xmss_tree tree,
		     uint32_t first, uint32_t count, uint8_t *leaves)
{
	const unsigned int words = signer->key.words;
	struct chain_secrets secrets;
	struct mkb_xmss_ltree ltree;
	uint32_t node[8];

	open_secrets(&secrets, signer, tree);
	for (uint32_t leaf = first; leaf - first < count; leaf++, leaves += 4U * words) {
		for (unsigned int chain = 0; chain < mkb_xmss_chains(words); chain++) {
			chain_value(&secrets, leaf, chain, MKB_XMSS_CHAIN_END, node);
			mkb_xmss_ltree_add(&secrets.hash, &ltree, leaf, chain, node);
		}
		mkb_put_words(leaves, node, words);
	}
	mkb_wipe(&secrets, sizeof(secrets));
}

void mkb_xmss_parents(const struct mkb_xmss_key *key, struct mkb_xmss_tree tree,
		      unsigned int height, uint32_t first, uint32_t count, const uint8_t *children,
		      uint8_t *parents)
{
	const size_t n = 4U * key->words;
	struct mkb_xmss_hash hash;
	uint32_t left[8];
	uint32_t right[8];

	mkb_xmss_hash_init(&hash, key->seed, key->words);
	mkb_xmss_set_tree(&hash, tree.layer, tree.number);
	for (uint32_t i = 0; i < count; i++, children += 2 * n, parents += n) {
		mkb_get_words(left, children, key->words);
		mkb_get_words(right, children + n, key->words);
		mkb_xmss_set_address(&hash, MKB_XMSS_TREE, 0, height, first + i);
		mkb_xmss_parent(&hash, left, left, right);
		mkb_put_words(parents, left, key->words);
	}
}

void mkb_xmss_sign_node(const struct mkb_xmss_signer *signer, struct mkb_xmss_tree tree,
			uint32_t leaf, const uint8_t *node, uint8_t *signature)
{
	const unsigned int words = signer->key.words;
	struct mkb_xmss_digits digits;
	struct chain_secrets secrets;
	uint32_t value[8];

	mkb_copy(digits.packed, node, 4U * words);
	mkb_xmss_add_checksum(&digits, words);
	open_secrets(&secrets, signer, tree);
	for (unsigned int chain = 0; chain < mkb_xmss_chains(words); chain++) {
		chain_value(&secrets, leaf, chain, mkb_xmss_digit(&digits, chain), value);
		mkb_put_words(signature + 4U * words * chain, value, words);
	}
	mkb_wipe(&secrets, sizeof(secrets));
}

void mkb_xmss_implied_leaf(const struct mkb_xmss_key *key, struct mkb_xmss_tree tree, uint32_t leaf,
			   const uint8_t *node, const uint8_t *signature, uint8_t *implied)
{
	struct mkb_xmss_digits digits;
	struct mkb_xmss_ltree ltree;
	struct mkb_xmss_hash hash;
	uint32_t value[8];

	mkb_copy(digits.packed, node, 4U * key->words);
	mkb_xmss_add_checksum(&digits, key->words);
	mkb_xmss_hash_init(&hash, key->seed, key->words);
	mkb_xmss_set_tree(&hash, tree.layer, tree.number);
	for (unsigned int chain = 0; chain < mkb_xmss_chains(key->words); chain++) {
		mkb_get_words(value, signature + 4U * key->words * chain, key->words);
		mkb_xmss_set_address(&hash, MKB_XMSS_OTS, leaf, chain, 0);
		mkb_xmss_chain(&hash, value, mkb_xmss_digit(&digits, chain), MKB_XMSS_CHAIN_END);
		mkb_xmss_ltree_add(&hash, &ltree, leaf, chain, value);
	}
	mkb_put_words(implied, value, key->words);
}

static void put_index(uint8_t *bytes, size_t size, uint64_t index)
{
	for (; size > 0; index >>= 8) {
		bytes[--size] = (uint8_t)index;
	}
}

bool mkb_xmss_randomizer(const struct mkb_xmss_signer *signer, uint64_t index,
			 uint8_t randomizer[MKB_SHA256_SIZE])
{
	const size_t n = 4U * signer->key.words;
	uint8_t padded[32];
	struct mkb_sha256 sha;
	bool ok;

	put_index(padded, sizeof(padded), index);
	mkb_xmss_stream(&sha, MKB_XMSS_PRF, signer->key.words);
	mkb_sha256_update(&sha, signer->secret + n, n);
	mkb_sha256_update(&sha, padded, sizeof(padded));
	ok = mkb_sha256_final(&sha, randomizer);
	mkb_wipe(&sha, sizeof(sha));
	return ok;
}

bool mkb_xmss_sign(const struct mkb_xmss_signer *signer, uint64_t index, const uint8_t *message,
		   size_t size, uint8_t *signature)
{
	const struct mkb_xmss_key *key = &signer->key;
	const struct mkb_xmss_tree tree = {index >> key->height, 0};
	uint8_t randomizer[MKB_SHA256_SIZE];
	struct mkb_xmss_digits digits;

	if (!mkb_xmss_randomizer(signer, index, randomizer) ||
	    !mkb_xmss_hash_message(&digits, key, randomizer, index, message, size)) {
		return false;
	}
	put_index(signature, key->index_size, index);
	signature += key->index_size;
	mkb_copy(signature, randomizer, 4U * key->words);
	mkb_xmss_sign_node(signer, tree, (uint32_t)(index - (tree.number << key->height)),
			   digits.packed, signature + 4U * key->words);
	return true;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* Chains and rows are hashed side by side, so that their compressions overlap in the CPU. */

#include "slh_dsa_sign.h"

#define N     MKB_SLH_DSA_N
#define WORDS MKB_SLH_DSA_WORDS
/* All chains of one leaf. */
#define LANES MKB_SLH_DSA_CHAINS

struct batch {
	struct mkb_slh_dsa_hash hash;
	uint32_t secret[WORDS];
	uint32_t states[LANES * 8];
	uint32_t blocks[LANES * 16];
	uint32_t nodes[LANES * 8];
};

static void open_batch(struct batch *b, const struct mkb_slh_dsa_signer *signer,
		       struct mkb_xmss_tree tree)
{
	mkb_slh_dsa_hash_init(&b->hash, signer->key.seed);
	mkb_slh_dsa_set_tree(&b->hash, tree.layer, tree.number);
	mkb_get_words(b->secret, signer->secret, WORDS);
	for (unsigned int lane = 0; lane < LANES; lane++) {
		mkb_copy_words(b->states + 8 * lane, b->hash.seeded, 8);
	}
}

static void set_type(struct batch *b, enum mkb_slh_dsa_address_type type, unsigned int leaf)
{
	mkb_slh_dsa_set_type(&b->hash, type, leaf);
	for (unsigned int lane = 0; lane < LANES; lane++) {
		mkb_copy_words(b->blocks + 16 * lane, b->hash.block, 4);
	}
}

static void compress(struct batch *b, unsigned int lanes)
{
	const unsigned int even = lanes & ~1U;

	mkb_sha256_compress_each(b->nodes, b->states, b->blocks, even);
	if (even < lanes) {
		mkb_sha256_compress(b->nodes + 8 * even, b->hash.seeded, b->blocks + 16 * even);
	}
}

static void put_nodes(uint8_t *out, const struct batch *b, unsigned int lanes)
{
	for (unsigned int lane = 0; lane < lanes; lane++) {
		mkb_put_words(out + N * lane, b->nodes + 8 * lane, WORDS);
	}
}

static unsigned int lanes_for(unsigned int left)
{
	return left < LANES ? left : LANES;
}

static void hash_list(struct mkb_slh_dsa_hash *hash, const uint8_t *nodes, unsigned int count,
		      uint8_t out[N])
{
	struct mkb_sha256 sha;
	uint32_t node[8];

	mkb_slh_dsa_open_list(hash, &sha);
	mkb_sha256_update(&sha, nodes, N * count);
	mkb_slh_dsa_close_list(hash, &sha, node);
	mkb_put_words(out, node, WORDS);
}

/* Puts the secret start of each of a leaf's chains in its lane. */
static void start_chains(struct batch *b, unsigned int leaf)
{
	set_type(b, MKB_SLH_DSA_WOTS_PRF, leaf);
	for (unsigned int chain = 0; chain < MKB_SLH_DSA_CHAINS; chain++) {
		mkb_slh_dsa_fill(b->blocks + 16 * chain, chain, 0, b->secret, NULL);
	}
	compress(b, MKB_SLH_DSA_CHAINS);
	set_type(b, MKB_SLH_DSA_WOTS_HASH, leaf);
}

/* `out` may be `children`. */
static void hash_row(struct batch *b, unsigned int height, unsigned int first, unsigned int count,
		     const uint8_t *children, uint8_t *out)
{
	for (unsigned int done = 0; done < count; done += LANES) {
		const unsigned int lanes = lanes_for(count - done);

		for (unsigned int lane = 0; lane < lanes; lane++, children += 2 * N) {
			uint32_t pair[2 * WORDS];

			mkb_get_words(pair, children, 2 * WORDS);
			mkb_slh_dsa_fill(b->blocks + 16 * lane, height + 1, first + done + lane,
					 pair, pair + WORDS);
		}
		compress(b, lanes);
		put_nodes(out + N * done, b, lanes);
	}
}

/* Starts one of HMAC's two hashes (FIPS 198-1) under SK.prf. */
static void start_hmac(struct mkb_sha256 *sha, const struct mkb_slh_dsa_signer *signer, uint8_t pad)
{
	uint8_t block[MKB_SHA256_BLOCK_SIZE];

	for (unsigned int i = 0; i < sizeof(block); i++) {
		block[i] = i < N ? (uint8_t)(signer->secret[N + i] ^ pad) : pad;
	}
	mkb_sha256_init(sha);
	mkb_sha256_update(sha, block, sizeof(block));
	mkb_wipe(block, sizeof(block));
}

bool mkb_slh_dsa_randomizer(const struct mkb_slh_dsa_signer *signer, const uint8_t *message,
			    size_t size, uint8_t randomizer[MKB_SHA256_SIZE])
{
	struct mkb_sha256 sha;
	bool ok;

	start_hmac(&sha, signer, 0x36);
	mkb_sha256_update(&sha, signer->key.seed, N);
	mkb_slh_dsa_add_message(&sha, message, size);
	ok = mkb_sha256_final(&sha, randomizer);
	start_hmac(&sha, signer, 0x5C);
	mkb_sha256_update(&sha, randomizer, MKB_SHA256_SIZE);
	return mkb_sha256_final(&sha, randomizer) && ok;
}

void mkb_slh_dsa_leaves(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			unsigned int first, unsigned int count, uint8_t *out)
{
	uint8_t ends[MKB_SLH_DSA_CHAINS * N];
	struct batch b;

	open_batch(&b, signer, tree);
	for (unsigned int leaf = first; leaf < first + count; leaf++, out += N) {
		start_chains(&b, leaf);
		for (unsigned int step = 0; step < MKB_XMSS_CHAIN_END; step++) {
			for (unsigned int chain = 0; chain < MKB_SLH_DSA_CHAINS; chain++) {
				mkb_slh_dsa_fill(b.blocks + 16 * chain, chain, step,
						 b.nodes + 8 * chain, NULL);
			}
			compress(&b, MKB_SLH_DSA_CHAINS);
		}
		put_nodes(ends, &b, MKB_SLH_DSA_CHAINS);
		mkb_slh_dsa_set_type(&b.hash, MKB_SLH_DSA_WOTS_PK, leaf);
		hash_list(&b.hash, ends, MKB_SLH_DSA_CHAINS, out);
	}
	mkb_wipe(&b, sizeof(b));
}

void mkb_slh_dsa_parents(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			 unsigned int height, unsigned int first, unsigned int count,
			 const uint8_t *children, uint8_t *out)
{
	struct batch b;

	open_batch(&b, signer, tree);
	mkb_wipe(b.secret, sizeof(b.secret));
	set_type(&b, MKB_SLH_DSA_TREE, 0);
	hash_row(&b, height, first, count, children, out);
}

void mkb_slh_dsa_sign_root(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			   unsigned int leaf, const uint8_t root[N], uint8_t *out)
{
	struct mkb_xmss_digits digits;
	struct batch b;

	mkb_copy(digits.packed, root, N);
	mkb_xmss_add_checksum(&digits, WORDS);
	open_batch(&b, signer, tree);
	start_chains(&b, leaf);
	for (unsigned int chain = 0; chain < MKB_SLH_DSA_CHAINS; chain++) {
		mkb_slh_dsa_chain(&b.hash, b.nodes + 8 * chain, chain, 0,
				  mkb_xmss_digit(&digits, chain));
	}
	put_nodes(out, &b, MKB_SLH_DSA_CHAINS);
	mkb_wipe(&b, sizeof(b));
}

void mkb_slh_dsa_fors_tree(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			   unsigned int leaf, unsigned int fors_leaf, uint8_t *scratch,
			   uint8_t *out)
{
	const unsigned int width = 1U << signer->key.fors_height;
	const unsigned int chosen = fors_leaf % width;
	const unsigned int first = fors_leaf - chosen;
	struct batch b;

	open_batch(&b, signer, tree);
	for (unsigned int done = 0; done < width; done += LANES) {
		const unsigned int lanes = lanes_for(width - done);

		set_type(&b, MKB_SLH_DSA_FORS_PRF, leaf);
		for (unsigned int lane = 0; lane < lanes; lane++) {
			mkb_slh_dsa_fill(b.blocks + 16 * lane, 0, first + done + lane, b.secret,
					 NULL);
		}
		compress(&b, lanes);
		if (chosen >= done && chosen < done + lanes) {
			mkb_put_words(out, b.nodes + 8 * (chosen - done), WORDS);
		}
		set_type(&b, MKB_SLH_DSA_FORS_TREE, leaf);
		for (unsigned int lane = 0; lane < lanes; lane++) {
			mkb_slh_dsa_fill(b.blocks + 16 * lane, 0, first + done + lane,
					 b.nodes + 8 * lane, NULL);
		}
		compress(&b, lanes);
		put_nodes(scratch + N * done, &b, lanes);
	}
	/* Each row gives up its node of the path before the row above replaces it. */
	for (unsigned int height = 0; height < signer->key.fors_height; height++) {
		out += N;
		mkb_copy(out, scratch + N * (chosen >> height ^ 1), N);
		hash_row(&b, height, first >> (height + 1), width >> (height + 1), scratch,
			 scratch);
	}
	mkb_copy(out + N, scratch, N);
	mkb_wipe(&b, sizeof(b));
}

void mkb_slh_dsa_fors_key(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			  unsigned int leaf, const uint8_t *roots, uint8_t out[N])
{
	struct mkb_slh_dsa_hash hash;

	mkb_slh_dsa_hash_init(&hash, signer->key.seed);
	mkb_slh_dsa_set_tree(&hash, tree.layer, tree.number);
	mkb_slh_dsa_set_type(&hash, MKB_SLH_DSA_FORS_ROOTS, leaf);
	hash_list(&hash, roots, signer->key.fors_trees, out);
}

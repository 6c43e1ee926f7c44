/* SPDX-License-Identifier: Apache-2.0 */

#include "lms_sign.h"

bool mkb_lms_leaves(const struct mkb_lms_key *key, const uint8_t *seed, uint32_t first,
		    uint32_t count, uint8_t *leaves)
{
	const struct mkb_ots *ots = &key->ots;
	struct mkb_lms_chains chains;
	struct mkb_sha256 sha;
	uint32_t node[8];
	uint8_t *bytes = (uint8_t *)node;
	bool ok = true;

	for (uint32_t leaf = first; ok && leaf - first < count; leaf++, leaves += ots->n) {
		mkb_lms_open_chains(&chains, key, leaf);
		mkb_lms_stream(&sha, key, leaf, MKB_LMS_ONE_TIME_KEY);
		for (unsigned int chain = 0; chain < mkb_ots_chains(ots); chain++) {
			mkb_lms_chain_value(&chains, seed, chain, mkb_ots_last(ots, chain), node);
			mkb_sha256_update(&sha, bytes, ots->n);
		}
		ok = mkb_sha256_final(&sha, bytes) && !chains.failed &&
		     mkb_lms_hash(bytes, key, (UINT32_C(1) << key->height) + leaf, MKB_LMS_LEAF,
				  bytes, bytes, 0);
		mkb_copy(leaves, bytes, ots->n);
	}
	mkb_wipe(&chains, sizeof(chains));
	return ok;
}

bool mkb_lms_parents(const struct mkb_lms_key *key, unsigned int height, uint32_t first,
		     uint32_t count, const uint8_t *children, uint8_t *parents)
{
	const uint32_t row = UINT32_C(1) << (key->height - height - 1);
	const size_t n = key->ots.n;
	uint8_t node[MKB_SHA256_SIZE];

	for (uint32_t i = 0; i < count; i++, children += 2 * n, parents += n) {
		if (!mkb_lms_hash(node, key, row + first + i, MKB_LMS_PARENT, children,
				  children + n, n)) {
			return false;
		}
		mkb_copy(parents, node, n);
	}
	return true;
}

bool mkb_lms_sign(const struct mkb_lms_key *key, const uint8_t *seed, uint32_t leaf,
		  const uint8_t *randomizer, const uint8_t *message, size_t size,
		  uint8_t *signature)
{
	const struct mkb_ots *ots = &key->ots;
	struct mkb_lms_chains chains;
	struct mkb_digits digits;
	uint32_t node[8];
	bool ok =
		mkb_lms_hash(digits.digest, key, leaf, MKB_LMS_MESSAGE, randomizer, message, size);

	mkb_put_be32(signature, leaf);
	mkb_copy(signature + 4, key->raw + 4, 4);
	mkb_copy(signature + 8, randomizer, ots->n);
	signature += 8 + ots->n;

	mkb_lms_open_chains(&chains, key, leaf);
	for (unsigned int chain = 0; ok && chain < mkb_ots_chains(ots); chain++) {
		const int position = ots->encoding->position(ots, &digits, chain);

		ok = position != MKB_OTS_NO_CODEWORD;
		if (ok) {
			mkb_lms_chain_value(&chains, seed, chain, (unsigned int)position, node);
			mkb_copy(signature, (const uint8_t *)node, ots->n);
			signature += ots->n;
		}
	}
	mkb_copy(signature, key->raw, 4);
	ok = ok && !chains.failed;
	mkb_wipe(&chains, sizeof(chains));
	return ok;
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The online step: an HSS signature, a piece at a time. See "Merkle Signatures with Virtually
 * Unlimited Signature Capacity" (Buchmann et al.), section 2.4, Lemma 3.
 */

#include "gmss_hash.h"
#include "wipe_stack.h"

/* Opens the bottom tree, and returns the leaf that is to sign. */
static uint32_t open_bottom(struct mkb_gmss_tree *tree, uint8_t *state)
{
	struct mkb_gmss_layer layer;

	mkb_gmss_open_layer(&layer, state, mkb_gmss_type_of(state)->layers - 1U);
	mkb_gmss_open_tree(tree, &layer, MKB_GMSS_CURRENT);
	return mkb_gmss_digit(&layer, mkb_gmss_index(state));
}

static bool put(const struct mkb_sink *sink, const uint8_t *data, size_t size)
{
	return sink->write(sink->context, data, size) == 0;
}

bool mkb_gmss_digest(uint8_t *state, const struct mkb_source *message, uint8_t digest[32])
{
	uint8_t buffer[2 * MKB_SHA256_BLOCK_SIZE];
	struct mkb_gmss_tree tree;
	const uint32_t leaf = open_bottom(&tree, state);
	struct mkb_sha256 sha;
	bool ok = true;

	mkb_gmss_randomizer(&tree.key, leaf, tree.seed, buffer);
	mkb_lms_stream(&sha, &tree.key, leaf, MKB_LMS_MESSAGE);
	mkb_sha256_update(&sha, buffer, tree.key.ots.n);
	for (uint32_t done = 0; ok && done < message->size;) {
		const uint32_t rest = message->size - done;
		const size_t size = rest < sizeof(buffer) ? (size_t)rest : sizeof(buffer);

		ok = mkb_source_read(message, done, buffer, size);
		mkb_sha256_update(&sha, buffer, size);
		done += (uint32_t)size;
	}
	return mkb_sha256_final(&sha, digest) && ok;
}

bool mkb_gmss_write_upper(uint8_t *state, const struct mkb_sink *sink)
{
	const unsigned int links = mkb_gmss_type_of(state)->layers - 1U;
	const uint8_t count[4] = {0, 0, 0, (uint8_t)links};
	bool ok = put(sink, count, sizeof(count));
	struct mkb_gmss_layer layer;

	for (unsigned int number = 0; ok && number < links; number++) {
		mkb_gmss_open_layer(&layer, state, number);
		ok = put(sink, layer.link, (size_t)layer.link_size);
	}
	return ok;
}

bool mkb_gmss_write_lower(uint8_t *state, const uint8_t digest[32], const struct mkb_sink *sink)
{
	struct mkb_gmss_tree tree;
	const uint32_t leaf = open_bottom(&tree, state);
	const struct mkb_ots *ots = &tree.key.ots;
	uint8_t start[8 + MKB_SHA256_SIZE];
	struct mkb_lms_chains chains;
	struct mkb_digits digits;
	uint32_t node[8];
	bool ok;

	mkb_put_be32(start, leaf);
	mkb_copy(start + 4, tree.public_key + 4, 4);
	mkb_gmss_randomizer(&tree.key, leaf, tree.seed, start + 8);
	ok = put(sink, start, 8U + ots->n);

	mkb_copy(digits.digest, digest, sizeof(digits.digest));
	mkb_lms_open_chains(&chains, &tree.key, leaf);
	for (unsigned int chain = 0; ok && chain < mkb_ots_chains(ots); chain++) {
		const int position = ots->encoding->position(ots, &digits, chain);

		mkb_lms_chain_value(&chains, tree.seed, chain, (unsigned int)position, node);
		ok = put(sink, (const uint8_t *)node, ots->n);
	}
	mkb_wipe(&chains, sizeof(chains));
	mkb_wipe_stack();
	return ok && put(sink, tree.public_key, 4) &&
	       put(sink, tree.traversal.memory, (size_t)ots->n * tree.key.height);
}

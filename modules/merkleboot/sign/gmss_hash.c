/* SPDX-License-Identifier: Apache-2.0 */

#include "gmss_hash.h"

#include "wipe_stack.h"

#ifdef MKB_SHA256_HAS_COMPRESS

/* These follow RFC 8554's own. No hash in them is as long as a chain's step. */
enum domain {
	NEXT_SEED = MKB_LMS_PARENT + 1,
	RANDOMIZER,
	GENERATOR,
	NOTE,
};

/* Hashes `size` secret bytes into the stream, ends it, and leaves no trace but `out`. */
static void finish_secret(struct mkb_sha256 *sha, const uint8_t *secret, size_t size, uint8_t *out,
			  size_t out_size)
{
	uint8_t digest[MKB_SHA256_SIZE];

	mkb_sha256_update(sha, secret, size);
	MKB_GMSS_CANNOT_FAIL(mkb_sha256_final(sha, digest));
	mkb_copy(out, digest, out_size);
	mkb_wipe(digest, sizeof(digest));
	mkb_wipe(sha, sizeof(*sha));
	mkb_wipe_stack();
}

/* The index makes a tree differ from any that a lost copy of the state drew before it. */
static void generate(const struct mkb_gmss_head *head, unsigned int layer, unsigned int purpose,
		     uint8_t *out, size_t size)
{
	/* After the type, these put the domain where a tree's hashes have theirs. */
	const uint8_t label[] = {(uint8_t)layer, (uint8_t)purpose, GENERATOR, GENERATOR};
	struct mkb_sha256 sha;

	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, (const uint8_t *)&head->type, sizeof(head->type));
	mkb_sha256_update(&sha, label, sizeof(label));
	mkb_sha256_update(&sha, head->index.bytes, MKB_COUNT_SIZE);
	finish_secret(&sha, head->generator, sizeof(head->generator), out, size);
}

void mkb_gmss_derive_tree(struct mkb_gmss_head *head, unsigned int layer,
			  uint8_t id[MKB_LMS_ID_SIZE], uint8_t *seed)
{
	generate(head, layer, 0, id, MKB_LMS_ID_SIZE);
	generate(head, layer, 1, seed, head->type.n);
	generate(head, layer, 2, head->generator, sizeof(head->generator));
}

static void derive(const struct mkb_lms_key *key, uint32_t leaf, enum domain domain,
		   const uint8_t *seed, uint8_t *out)
{
	struct mkb_sha256 sha;

	mkb_lms_stream(&sha, key, leaf, (enum mkb_lms_domain)domain);
	finish_secret(&sha, seed, key->ots.n, out, key->ots.n);
}

void mkb_gmss_next_seed(const struct mkb_lms_key *key, uint32_t leaf, uint8_t *seed)
{
	derive(key, leaf, NEXT_SEED, seed, seed);
}

void mkb_gmss_randomizer(const struct mkb_lms_key *key, uint32_t leaf, const uint8_t *seed,
			 uint8_t *randomizer)
{
	derive(key, leaf, RANDOMIZER, seed, randomizer);
}

static void tag_note(uint8_t *tag, const struct mkb_lms_key *key, uint32_t leaf,
		     const uint8_t *seed, const uint8_t *node)
{
	struct mkb_sha256 sha;

	mkb_lms_stream(&sha, key, leaf, (enum mkb_lms_domain)NOTE);
	mkb_sha256_update(&sha, seed, key->ots.n);
	finish_secret(&sha, node, key->ots.n, tag, MKB_GMSS_NOTE_TAG_SIZE);
}

void mkb_gmss_make_note(struct mkb_gmss_note *note, const struct mkb_lms_key *key, uint32_t leaf,
			const uint8_t *seed, const uint8_t *node)
{
	mkb_copy(note->bytes, node, key->ots.n);
	tag_note(note->bytes + key->ots.n, key, leaf, seed, node);
}

bool mkb_gmss_is_genuine(const struct mkb_gmss_note *note, const struct mkb_lms_key *key,
			 uint32_t leaf, const uint8_t *seed)
{
	uint8_t tag[MKB_GMSS_NOTE_TAG_SIZE];

	tag_note(tag, key, leaf, seed, note->bytes);
	return mkb_equal(tag, note->bytes + key->ots.n, sizeof(tag));
}

void mkb_gmss_parent(const void *context, uint8_t *out, const uint8_t *left, const uint8_t *right,
		     unsigned int height, uint32_t index)
{
	const struct mkb_lms_key *key = context;
	const uint32_t number = (UINT32_C(1) << (key->height - height)) + index;
	uint8_t node[MKB_SHA256_SIZE];

	MKB_GMSS_CANNOT_FAIL(
		mkb_lms_hash(node, key, number, MKB_LMS_PARENT, left, right, key->ots.n));
	mkb_copy(out, node, key->ots.n);
}

/* Chains start from `seed` or else from `link`, and end in the leaf `out` or else in `link`. */
struct walk {
	const struct mkb_lms_key *key;
	uint32_t leaf;
	const uint8_t *seed;
	uint8_t *link;
	uint8_t *out;

	unsigned int chain;
	unsigned int step;
	uint32_t node[8];
	struct mkb_sha256 ends;
};

static void suspend(struct mkb_gmss_work *work, const struct walk *walk)
{
	work->chain[0] = (uint8_t)(walk->chain >> 8);
	work->chain[1] = (uint8_t)walk->chain;
	work->step[0] = (uint8_t)(walk->step >> 8);
	work->step[1] = (uint8_t)walk->step;
	mkb_copy(work->node, (const uint8_t *)walk->node, walk->key->ots.n);
	mkb_put_words(work->hash_state, walk->ends.state, 8);
	mkb_copy(work->hash_pending, (const uint8_t *)walk->ends.pending, walk->ends.pending_size);
}

static void resume(struct walk *walk, const struct mkb_gmss_work *work)
{
	uint32_t hashed;

	walk->chain = (unsigned int)work->chain[0] << 8 | work->chain[1];
	walk->step = (unsigned int)work->step[0] << 8 | work->step[1];
	mkb_copy((uint8_t *)walk->node, work->node, sizeof(work->node));
	mkb_lms_stream(&walk->ends, walk->key, walk->leaf, MKB_LMS_ONE_TIME_KEY);
	if (walk->chain > 0) {
		hashed = MKB_LMS_PREFIX_SIZE + (uint32_t)walk->chain * walk->key->ots.n;
		mkb_get_words(walk->ends.state, work->hash_state, 8);
		mkb_copy((uint8_t *)walk->ends.pending, work->hash_pending, MKB_SHA256_BLOCK_SIZE);
		walk->ends.blocks = hashed / MKB_SHA256_BLOCK_SIZE;
		walk->ends.pending_size = (uint8_t)(hashed % MKB_SHA256_BLOCK_SIZE);
	}
}

/* Takes up to `wanted` steps off the budget. */
static unsigned int take_steps(uint32_t *budget, unsigned int wanted)
{
	const unsigned int steps = *budget < wanted ? (unsigned int)*budget : wanted;

	*budget -= *budget == MKB_GMSS_UNLIMITED ? 0 : steps;
	return steps;
}

/* `digit` is the position that the link has on this chain. */
static bool walk_chain(struct walk *walk, struct mkb_lms_chains *chains, unsigned int digit,
		       uint32_t *budget)
{
	const size_t n = walk->key->ots.n, in_link = 8 + n * (1 + walk->chain);
	const unsigned int end = walk->out ? walk->key->ots.last : digit;
	uint8_t *node = (uint8_t *)walk->node;

	if (walk->step == 0) {
		if (take_steps(budget, 1) == 0) {
			return false;
		}
		if (walk->seed) {
			mkb_lms_chain_value(chains, walk->seed, walk->chain, 0, walk->node);
			walk->step = 1;
		} else {
			mkb_copy(node, walk->link + in_link, n);
			walk->step = 1 + digit;
		}
	}
	if (walk->step <= end) {
		const unsigned int steps = take_steps(budget, end + 1 - walk->step);

		mkb_lms_chain(chains, walk->node, walk->chain, walk->step - 1, steps);
		walk->step += steps;
	}
	if (walk->step <= end) {
		return false;
	}
	if (walk->out) {
		mkb_sha256_update(&walk->ends, node, n);
	} else {
		mkb_copy(walk->link + in_link, node, n);
	}
	walk->step = 0;
	return true;
}

static bool walk_chains(struct mkb_gmss_work *work, struct walk *walk, uint32_t *budget)
{
	const struct mkb_lms_key *key = walk->key;
	const struct mkb_ots *ots = &key->ots;
	struct mkb_lms_chains chains;
	struct mkb_digits digits;
	bool through = true;

	/* Each slice hashes the message anew, so the check does not lean on the signing's digest.
	 */
	if (walk->link) {
		walk->leaf = mkb_get_be32(walk->link);
		MKB_GMSS_CANNOT_FAIL(mkb_lms_hash(
			digits.digest, key, walk->leaf, MKB_LMS_MESSAGE, walk->link + 8,
			walk->link + mkb_lms_signature_size(key), mkb_lms_key_size(key)));
	}
	resume(walk, work);
	mkb_lms_open_chains(&chains, key, walk->leaf);
	for (unsigned int chain = 0; through && chain < mkb_ots_chains(ots); chain++) {
		const int digit = walk->link ? ots->encoding->position(ots, &digits, chain) : 0;

		if (chain == walk->chain) {
			through = walk_chain(walk, &chains, (unsigned int)digit, budget);
			walk->chain += through;
		}
	}

	if (!through) {
		suspend(work, walk);
	} else {
		work->chain[0] = work->chain[1] = work->step[0] = work->step[1] = 0;
		mkb_wipe(work->node, sizeof(work->node));
	}
	if (through && walk->out) {
		const uint32_t number = (UINT32_C(1) << key->height) + walk->leaf;
		uint8_t *node = digits.digest;

		MKB_GMSS_CANNOT_FAIL(mkb_sha256_final(&walk->ends, node));
		MKB_GMSS_CANNOT_FAIL(mkb_lms_hash(node, key, number, MKB_LMS_LEAF, node, node, 0));
		mkb_copy(walk->out, node, ots->n);
	}
	mkb_wipe(&chains, sizeof(chains));
	mkb_wipe(walk->node, sizeof(walk->node));
	mkb_wipe_stack();
	return through;
}

bool mkb_gmss_walk_leaf(struct mkb_gmss_work *work, const struct mkb_lms_key *key, uint32_t leaf,
			const uint8_t *seed, uint8_t *out, uint32_t *budget)
{
	struct walk walk = {.key = key, .leaf = leaf, .seed = seed, .out = out};

	return walk_chains(work, &walk, budget);
}

bool mkb_gmss_walk_sign(struct mkb_gmss_work *work, const struct mkb_lms_key *key,
			const uint8_t *seed, uint8_t *link, uint32_t *budget)
{
	struct walk walk = {.key = key, .seed = seed, .link = link};

	return walk_chains(work, &walk, budget);
}

bool mkb_gmss_walk_verify(struct mkb_gmss_work *work, const struct mkb_lms_key *key, uint8_t *link,
			  uint8_t *out, uint32_t *budget)
{
	struct walk walk = {.key = key, .link = link, .out = out};

	return walk_chains(work, &walk, budget);
}

#endif /* MKB_SHA256_HAS_COMPRESS */

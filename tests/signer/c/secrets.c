/* SPDX-License-Identifier: Apache-2.0 */

/* What only a look inside the state can show: that seeds go, and that disturbances are caught. */

#define _GNU_SOURCE

#include "rig.h"

#include "dispatch.h"
#include "sign/gmss_hash.h"
#include "sign/gmss_round.h"
#include "sign/seal.h"
#include "sign/wipe_stack.h"

static struct mkb_gmss_layer layer;
static struct mkb_gmss_tree tree;

static void look_at(unsigned int number)
{
	mkb_gmss_open_layer(&layer, signer.memory, number);
	mkb_gmss_open_tree(&tree, &layer, MKB_GMSS_CURRENT);
}

static bool in_memory(const uint8_t *secret)
{
	return memmem(signer.memory, sizes.state, secret, type.n) != NULL;
}

/* Follows each layer's seeds from the first signature that needs them no more. */
static void old_seeds(void)
{
	static struct {
		uint8_t seed[MKB_SHA256_SIZE];
		uint64_t since;
	} old[2000];
	uint8_t seeds[MKB_GMSS_MAX_LAYERS][MKB_SHA256_SIZE];
	uint64_t longest = 0;
	size_t count = 0;

	generate();
	CHECK(!in_memory(seed) && !in_flash(seed));
	for (bool more = true; more;) {
		for (unsigned int number = 0; number < type.layers; number++) {
			look_at(number);
			memcpy(seeds[number], tree.seed, type.n);
		}
		CHECK(sign());
		more = used() < capacity();
		for (unsigned int number = 0; number < type.layers; number++) {
			look_at(number);
			if (memcmp(seeds[number], tree.seed, type.n) != 0) {
				CHECK(count < sizeof(old) / sizeof(*old));
				memcpy(old[count].seed, seeds[number], type.n);
				old[count++].since = used();
			}
		}
		while (count > 0 && !in_flash(old[0].seed)) {
			CHECK(!in_memory(old[0].seed));
			memmove(old, old + 1, --count * sizeof(*old));
		}
		for (size_t i = 0; i < count; i++) {
			CHECK(!in_memory(old[i].seed));
		}
		if (count > 0 && used() - old[0].since > longest) {
			longest = used() - old[0].since;
		}
	}
	printf("longest %llu\n", (unsigned long long)longest);

	mkb_signer_unmount(&signer);
	for (size_t i = 0; i < sizes.state; i++) {
		CHECK(signer.memory[i] == 0);
	}
}

static uint32_t words[4000];
static size_t secret_words;

static uint32_t rotate(uint32_t x, unsigned int bits)
{
	return x >> bits | x << (32 - bits);
}

/* Notes the end of the schedule of each block that starts a chain, or has a seed or the seal's key.
 */
static void note_schedule(const uint32_t block[16])
{
	static uint32_t w[64];

	if ((block[5] >> 8 & 0xFF) != 0xFF && block[5] >> 16 != 0x8484 &&
	    block[5] >> 16 != 0x8787 &&
	    (!signer.secret || memcmp(block, signer.seal.key, sizeof(signer.seal.key)) != 0)) {
		return;
	}
	for (unsigned int i = 0; i < 64; i++) {
		const uint32_t x = w[(i - 15) % 64], y = w[(i - 2) % 64];

		w[i] = i < 16 ? block[i]
			      : w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] +
					(rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
	}
	CHECK(secret_words + 1 < sizeof(words) / sizeof(*words));
	words[secret_words++] = block[7];
	words[secret_words++] = w[56];
}

static void online_step(void)
{
	const struct mkb_sink nowhere = {discard, NULL};

	CHECK(mkb_signer_sign(&signer, &message, &nowhere) == MKB_OK);
}

static void offline_step(void)
{
	CHECK(mkb_signer_prepare(&signer) == MKB_OK);
}

/* Returns for how many words it searched. */
static size_t search_stack_after(void (*step)(void))
{
	secret_words = 0;
	run_on_clean_stack(step);
	for (size_t i = 0; i < secret_words; i++) {
		const bool left_on_stack = on_that_stack(&words[i], 4);

		CHECK(!left_on_stack);
	}
	return secret_words;
}

/* Argument: how many steps. */
static void stack_is_clean(void)
{
	size_t searched = 0;

	generate();
	mkb_sha256_select(false);
	on_block = note_schedule;
	for (long step = 0; step < argument(0); step++) {
		new_message();
		searched += search_stack_after(step % 2 ? offline_step : online_step);
	}
	printf("searched %zu\n", searched);
}

/* In a step, later calls would hide what these leave. Each also names the secret that it made. */

static void note_word(const uint8_t *secret)
{
	memcpy(&words[secret_words++], secret + 4, 4);
}

static void move_a_seed(void)
{
	mkb_gmss_next_seed(&tree.key, 0, tree.seed);
	note_word(tree.seed);
}

static void walk_halfway(void)
{
	uint32_t budget = 1;

	CHECK(!mkb_gmss_walk_leaf(layer.work, &tree.key, 0, tree.seed, layer.work->leaf, &budget));
	note_word(layer.work->node);
}

static void note_last_block(const uint32_t block[16])
{
	/* What the last step was given, and the end of its schedule if it starts a chain. */
	secret_words = 0;
	note_schedule(block);
	words[secret_words++] = block[7];
}

static int take_one_chain(void *context, const uint8_t *data, size_t size)
{
	return discard(context, data, size) || size == type.n;
}

static void sign_one_chain(void)
{
	const uint8_t digest[32] = {0};

	on_block = note_last_block;
	CHECK(!mkb_gmss_write_lower(signer.memory, digest,
				    &(struct mkb_sink){take_one_chain, NULL}));
}

static void derive_the_seals_key(void)
{
	CHECK(mkb_seal_derive(&signer.seal, give_secret, NULL));
	note_word((const uint8_t *)signer.seal.key);
}

static void make_a_tag(void)
{
	mkb_seal_tag(layer.work->leaf, &signer.seal, signer.memory, 100);
}

static void calls_leave_no_secret(void)
{
	void (*const calls[])(void) = {
		move_a_seed, walk_halfway, derive_the_seals_key, make_a_tag, sign_one_chain,
	};

	generate();
	look_at(type.layers - 1U);
	mkb_sha256_select(false);
	on_block = note_schedule;
	for (size_t i = 0; i < COUNT(calls); i++) {
		CHECK(search_stack_after(calls[i]) > 0);
	}
	run_on_clean_stack(mkb_wipe_stack);
	CHECK(on_that_stack((uint8_t[256 + 64 *sizeof(void *)]){0}, 256 + 64 * sizeof(void *)));
}

/* A chain of a link is disturbed, and a checkpoint stores it before the link is checked. */
static void disturbed_chain(void)
{
	generate();
	sign_many(8);
	look_at(0);
	CHECK(layer.work->phase == MKB_GMSS_SIGN && layer.work->chain[1] > 0);
	layer.next_link[8 + type.n] ^= 1;
	sign_many(8);
	reboot();
	sign_many(40);
	CHECK(used() == 56);
}

/* A link that cannot be made to verify never leaves, and the state in flash is still good. */
static void disturbed_root(void)
{
	mkb_result result = MKB_OK;

	generate();
	sign_many(16);
	look_at(0);
	tree.root[0] ^= 1;
	while (result == MKB_OK) {
		CHECK(used() < 32);
		new_message();
		CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_OK);
		result = mkb_signer_prepare(&signer);
	}
	CHECK(result == MKB_ERR_FAULT && mkb_signer_prepare(&signer) == MKB_ERR_UNMOUNTED);
	reboot();
	sign_many(40);
}

/* Before the first step of any link, flash has its leaf number, randomizer and public key. */
static void commit_comes_first(void)
{
	long commits = 0;

	generate();
	do {
		for (unsigned int number = 0; number + 1 < type.layers; number++) {
			look_at(number);
			if (layer.work->phase == MKB_GMSS_BUILD) {
				CHECK(in_flash(layer.next_link) && in_flash(layer.next_link + 8));
				CHECK(in_flash(layer.next_link + layer.link_size - type.n));
				commits++;
			}
		}
	} while (sign() && used() < capacity());
	printf("commits %ld\n", commits);
}

/* A host's state has no checksum of ours. Whatever passes the check must stay in bounds. */
static void scrambled_state(void)
{
	struct snapshot *start;
	long accepted = 0;

	generate();
	sign_many(9);
	start = snapshot();
	for (long trial = 0; trial < argument(0); trial++) {
		restore(start);
		look_at(random_below(type.layers));
		signer.memory[random_below(4 * sizeof(*layer.head))] ^= (uint8_t)random_below(256);
		((uint8_t *)layer.work)[random_below(6)] = (uint8_t)random_below(256);
		for (int i = 0; i < 200; i++) {
			layer.trees[random_below(layer.tree_size)] = (uint8_t)random_below(256);
		}
		if (mkb_gmss_check(signer.memory, sizes.state) &&
		    mkb_gmss_is_ready(signer.memory)) {
			accepted++;
			for (int i = 0; i < 4 && mkb_gmss_advance(signer.memory) == MKB_OK; i++) {
			}
		}
	}
	printf("accepted %ld\n", accepted);
	free(start);
}

const struct scenario scenarios[] = {
	{"old-seeds", old_seeds},
	{"stack-is-clean", stack_is_clean},
	{"calls-leave-no-secret", calls_leave_no_secret},
	{"disturbed-chain", disturbed_chain},
	{"disturbed-root", disturbed_root},
	{"commit-comes-first", commit_comes_first},
	{"scrambled-state", scrambled_state},
	{NULL, NULL},
};

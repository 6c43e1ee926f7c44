/* SPDX-License-Identifier: Apache-2.0 */

/* Power cuts, and nothing else: after each, the signer must go on. */

#include "rig.h"

static void sign_one(void)
{
	sign();
}

static void mount(void)
{
	CHECK(mkb_signer_mount(&signer) == MKB_OK);
}

static uint64_t used_before;

static void go_on(long signatures)
{
	reboot();
	/* A cut costs the signature that it interrupts and no more. */
	CHECK(used() - used_before <= 1);
	sign_many(signatures);
}

static void recover_once(void)
{
	go_on(1);
}

static void recover_with_one_cut(void)
{
	cut(mount, random_below(80), (enum moment)random_below(MOMENTS));
	go_on(argument(0));
}

/* A recovery lets nothing out, so for it, before an operation is the same as after the last. */
static void recover_with_every_cut(void)
{
	cut_everywhere(mount, INSIDE, recover_once);
	go_on(argument(0));
}

static void whole_life(void (*recover)(void))
{
	generate();
	for (; used_before < capacity(); used_before++) {
		CHECK(used() == used_before);
		cut_everywhere(sign_one, BEFORE, recover);
	}
	CHECK(!sign());
	printf("cuts %ld\n", cuts);
}

/* Argument: how many signatures follow each recovery. */
static void every_cut(void)
{
	whole_life(recover_with_one_cut);
}

static void every_pair_of_cuts(void)
{
	whole_life(recover_with_every_cut);
}

/* 300 recoveries in a row are cut short, at every checkpoint of the key's life. */
static void storm(void)
{
	long most = 0;

	generate();
	while (used() < capacity()) {
		const uint64_t before = used();
		struct snapshot *start = snapshot();
		long operations = nor.operations, in_a_row = 0;

		sign();
		operations = nor.operations - operations;
		/* More than a mark and a note. */
		if (operations > 2) {
			restore(start);
			CHECK(cut(sign_one, 1, INSIDE));
			/* Only its very last operation can complete a checkpoint. */
			for (; in_a_row < 300; in_a_row++) {
				CHECK(cut(mount, random_below((uint32_t)operations - 2),
					  (enum moment)random_below(MOMENTS)));
			}
			reboot();
		}
		CHECK(used() == before + 1);
		most = in_a_row > most ? in_a_row : most;
		free(start);
	}
	printf("cuts %ld\n", most);
}

static void generate_again(void)
{
	const mkb_result result = mkb_signer_mount(&signer);

	if (result == MKB_OK) {
		trust_key();
	} else {
		CHECK(result == MKB_ERR_BLANK || result == MKB_ERR_STATE);
		if (nor.ecc) {
			CHECK(mkb_signer_erase(&signer) == MKB_OK);
		}
		generate();
	}
	CHECK(used() == 0 && sign());
}

static void cuts_in_key_generation(void)
{
	cut_everywhere(generate, BEFORE, generate_again);
	printf("cuts %ld\n", cuts);
}

static void erase(void)
{
	CHECK(mkb_signer_erase(&signer) == MKB_OK);
}

static void erase_again(void)
{
	if (mkb_signer_mount(&signer) == MKB_OK) {
		CHECK(used() >= used_before);
		sign();
	}
	erase();
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_BLANK);
}

/* What is left of a key that was being destroyed is never an earlier state of it. */
static void cuts_in_erasing(void)
{
	generate();
	for (; used_before < capacity(); used_before++) {
		struct snapshot *start = snapshot();

		cut_everywhere(erase, BEFORE, erase_again);
		restore(start);
		free(start);
		CHECK(sign());
	}
	printf("cuts %ld\n", cuts);
}

static void recover_from_damage(void)
{
	reboot();
	CHECK(used() > used_before && used() < capacity());
	sign_many(5);
}

/* The recovery that gives up upper leaves is interrupted in turn. Argument: a tree's first index.
 */
static void cuts_after_damage(void)
{
	generate();
	sign_many(argument(0) + 1);
	used_before = used();
	nor_scramble_sector(signer.journal.last);
	reset();
	cut_everywhere(mount, BEFORE, recover_from_damage);
	printf("cuts %ld\n", cuts);
}

const struct scenario scenarios[] = {
	{"every-cut", every_cut},
	{"every-pair-of-cuts", every_pair_of_cuts},
	{"storm", storm},
	{"cuts-in-key-generation", cuts_in_key_generation},
	{"cuts-in-erasing", cuts_in_erasing},
	{"cuts-after-damage", cuts_after_damage},
	{NULL, NULL},
};

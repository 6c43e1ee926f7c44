/* SPDX-License-Identifier: Apache-2.0 */

/* Flash that forgets, lies or wears out. */

#include "rig.h"

#include "store/journal.h"

static bool in_newest(uint32_t sector)
{
	return (signer.journal.needed >> sector & 1) != 0;
}

static uint64_t tree_of(uint64_t index)
{
	return index >> type.height[type.layers - 1];
}

/* Argument: the signatures made before. */
static void every_bit(void)
{
	long went_on = 0, left_the_tree = 0;
	struct snapshot *start;

	generate();
	sign_many(argument(0));
	start = snapshot();
	for (size_t bit = 0; bit < 8 * nor.size; bit++) {
		restore(start);
		nor.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
		reboot();
		CHECK(used() >= (uint64_t)argument(0));
		left_the_tree += tree_of(used()) > tree_of((uint64_t)argument(0)) + 1;
		went_on += sign();
	}
	printf("bits %zu\nwent_on %ld\nburned %ld\n", 8 * nor.size, went_on, left_the_tree);
	free(start);
}

/* At each of the first indices, each sector is in turn blank, noise and unreadable. */
static void every_sector(void)
{
	long losses = 0;

	generate();
	for (uint64_t index = 0; index < (uint64_t)argument(0); index++) {
		struct snapshot *start = snapshot();

		for (uint32_t loss = 0; loss < 3 * nor.flash.sector_count; loss++, losses++) {
			const uint32_t sector = loss / 3;

			if (loss % 3 == 0) {
				nor_wipe_sector(sector);
			} else if (loss % 3 == 1) {
				nor_scramble_sector(sector);
			} else {
				nor.faults[sector] = READ_FAILS;
			}
			reboot();
			CHECK(used() >= index);
			sign_many(6);
			nor.faults[sector] = HEALTHY;
			restore(start);
		}
		CHECK(sign());
		free(start);
	}
	printf("losses %ld\n", losses);
}

/* A link that a peer was sent, with no index spent under it, is not made again either. */
static void link_is_never_remade(void)
{
	const long tree = 1L << type.height[type.layers - 1];

	generate();
	sign_many(tree);
	for (uint64_t leaf = 1; leaf <= 7; leaf += 2) {
		CHECK(tree_of(used()) == leaf);
		new_message();
		CHECK(mkb_signer_send_upper(&signer, &sink) == MKB_OK);
		nor_wipe_sector(signer.journal.last);
		reboot();
	}
	CHECK(sign());
}

static void blank_or_ruined(void)
{
	expect_refusal(MKB_ERR_BLANK);
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor_scramble_sector(sector);
	}
	expect_refusal(MKB_ERR_STATE);
	generate();
	CHECK(sign());

	signer.flash.write_size *= 2;
	expect_refusal(MKB_ERR_STATE);
	signer.flash = nor.flash;
	signer.memory_size--;
	expect_refusal(MKB_ERR_SPACE);
}

/* The checkpoint before it is intact, and has a lower index. */
static void newest_checkpoint_vanishes(void)
{
	struct snapshot *start;

	generate();
	sign_many(6);
	start = snapshot();
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor.faults[sector] = in_newest(sector) ? READ_FAILS : HEALTHY;
	}
	expect_refusal(MKB_ERR_STATE);
	memset(nor.faults, 0, sizeof(nor.faults));
	reboot();
	CHECK(used() == 6);

	restore(start);
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		if (in_newest(sector)) {
			nor_wipe_sector(sector);
		}
	}
	expect_refusal(MKB_ERR_STATE);
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED);
	free(start);
}

/* An erase that was cut short has cleared the marks of an old checkpoint and left the rest. */
static void half_erased_sector(void)
{
	const uint32_t size = nor.flash.sector_size, marks = MKB_MARKS * 4;

	generate();
	sign_many(6);
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		if (!in_newest(sector)) {
			memset(nor.bytes + (sector + 1) * size - marks, nor.flash.erased_value,
			       marks);
		}
	}
	reboot();
	CHECK(used() == 6 && sign());
}

/* The state is full of valid headers of a later checkpoint, at every alignment, and of marks. */
static void state_looks_like_records(void)
{
	const struct mkb_count five = {{[11] = 5}}, nine = {{[11] = 9}};
	struct mkb_journal journal;
	uint8_t header[MKB_HEADER_SIZE], *copy = malloc(sizes.state);
	size_t size = sizes.state;
	bool outdated;

	CHECK(copy && mkb_journal_create(&journal, &nor.flash, sizes.state) == MKB_OK);
	journal.sequence = 1000;
	CHECK(mkb_journal_save(&journal, &nor.flash, signer.memory, sizes.state, 0, &nine, 1) ==
	      MKB_OK);
	memcpy(header, nor.bytes, sizeof(header));
	for (size_t shift = 0; shift <= sizeof(header); shift++) {
		for (size_t i = 0; i < size; i++) {
			signer.memory[i] = shift < sizeof(header)
						   ? header[(i + shift) % sizeof(header)]
						   : (uint8_t)~nor.flash.erased_value;
		}
		CHECK(mkb_journal_erase(&nor.flash) == MKB_OK);
		CHECK(mkb_journal_create(&journal, &nor.flash, sizes.state) == MKB_OK);
		CHECK(mkb_journal_save(&journal, &nor.flash, signer.memory, sizes.state, 0, &five,
				       3) == MKB_OK);
		CHECK(mkb_journal_load(&journal, &nor.flash, copy, &size, &outdated) == MKB_OK);
		CHECK(!outdated && low(&journal.base) == 5 && journal.used == 0 && journal.sound);
		CHECK(memcmp(copy, signer.memory, size) == 0);
	}
	free(copy);
}

/* A checkpoint with good checksums and an index past the end, or one that its state denies. */
static void impossible_index(void)
{
	struct mkb_count indices[3] = {{{0}}, {{0}}, {{[11] = 1}}};
	struct snapshot *start;

	mkb_count_add(&indices[0], (uint32_t)capacity() + 1, 0);
	memset(indices[1].bytes, 0xFF, sizeof(indices[1].bytes));
	generate();
	sign_many(2);
	start = snapshot();
	for (size_t i = 0; i < 3; i++) {
		restore(start);
		CHECK(mkb_journal_save(&signer.journal, &nor.flash, signer.memory, sizes.state, 0,
				       &indices[i], 1) == MKB_OK);
		expect_refusal(MKB_ERR_STATE);
	}
	free(start);
}

/* Each sector in turn fails in each way, from the middle of a checkpoint's slots on. */
static void failing_sector(void)
{
	struct snapshot *start;

	generate();
	sign_many(18);
	start = snapshot();
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		for (enum fault fault = HEALTHY + 1; fault < FAULTS; fault++) {
			unsigned long erases;
			uint64_t reached;

			restore(start);
			nor.faults[sector] = fault;
			sign_many(22);
			reboot();
			reached = used();
			/* Marks that cannot be read are spent: here, the rest of a tree. */
			CHECK(reached == 40 || (fault == READ_FAILS && reached == 42));
			CHECK(status().retired_sectors == 1);
			erases = nor.erases[sector];
			sign_many(20);
			CHECK(used() == reached + 20 && nor.erases[sector] == erases);
			nor.faults[sector] = HEALTHY;
		}
	}
	free(start);
}

/* Nothing leaves while no spend sticks, and a passing fault does not cost the key. */
static void failing_part(void)
{
	generate();
	for (enum fault fault = HEALTHY + 1; fault < FAULTS; fault++) {
		if (fault == ERASE_FAILS || fault == ERASE_IGNORED) {
			continue;
		}
		for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
			nor.faults[sector] = fault;
		}
		new_message();
		CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_ERR_FLASH);
		CHECK(released.size == 0 && mkb_signer_prepare(&signer) == MKB_ERR_UNMOUNTED);
		memset(nor.faults, 0, sizeof(nor.faults));
		reboot();
		CHECK(sign());
	}
}

/* Sectors fail one after another, each for a while, until more have than the ring can spare. */
static void passing_faults(void)
{
	generate();
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor.faults[sector] = ERASE_FAILS;
		sign_many(16);
		nor.faults[sector] = HEALTHY;
	}
	CHECK(used() == 16 * nor.flash.sector_count);
}

const struct scenario scenarios[] = {
	{"every-bit", every_bit},
	{"every-sector", every_sector},
	{"link-is-never-remade", link_is_never_remade},
	{"blank-or-ruined", blank_or_ruined},
	{"newest-checkpoint-vanishes", newest_checkpoint_vanishes},
	{"half-erased-sector", half_erased_sector},
	{"state-looks-like-records", state_looks_like_records},
	{"impossible-index", impossible_index},
	{"failing-sector", failing_sector},
	{"failing-part", failing_part},
	{"passing-faults", passing_faults},
	{NULL, NULL},
};

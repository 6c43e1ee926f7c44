/* SPDX-License-Identifier: Apache-2.0 */

/* What a reset does not make the signer do again: key generation, and the leaves in its notes. */

#include "rig.h"

#include "sign/gmss_state.h"
#include "store/journal.h"

#define SLICE 150U

static const uint8_t other_seed[MKB_GMSS_SEED_SIZE] = "fresh entropy after each reset";
static struct mkb_signer_status expected;

/* Learns the key of `seed`, and returns the work that it takes. */
static unsigned long generate_and_erase(void)
{
	hashes = 0;
	generate();
	expected = status();
	CHECK(mkb_signer_erase(&signer) == MKB_OK);
	return hashes;
}

static bool is_expected_key(void)
{
	return memcmp(status().public_key, expected.public_key, sizes.public_key) == 0;
}

static void generate_until_saved(void)
{
	const long operations = nor.operations;

	while (nor.operations == operations) {
		CHECK(mkb_signer_generate_slice(&signer, SLICE) == MKB_ERR_UNFINISHED);
	}
}

static void finish(void)
{
	mkb_result result;

	while ((result = mkb_signer_generate_slice(&signer, SLICE)) == MKB_ERR_UNFINISHED) {
	}
	CHECK(result == MKB_OK);
}

/* As a program that knows nothing of saved progress does. Argument: slices between resets. */
static void resets_in_generation(void)
{
	const unsigned long whole = generate_and_erase();
	mkb_result result = MKB_ERR_UNFINISHED;
	long resets = 0;

	hashes = 0;
	for (; result != MKB_OK; resets++) {
		CHECK(resets < 100);
		expect_refusal(MKB_ERR_BLANK);
		CHECK(mkb_signer_generate(&signer, &type, resets ? other_seed : seed) == MKB_OK);
		for (long slice = 0; slice < argument(0) && result != MKB_OK; slice++) {
			result = mkb_signer_generate_slice(&signer, SLICE);
		}
	}
	printf("resets %ld\nwhole %lu\nwork %lu\n", resets - 1, whole, hashes);
	printf("checkpoints %u\n", signer.journal.sequence);
	reboot();
	CHECK(is_expected_key() && used() == 0);
	sign_many(9);
}

static void start_and_finish(void)
{
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	finish();
}

static void go_on_after_a_cut(void)
{
	const mkb_result result = mkb_signer_mount(&signer);

	if (result != MKB_OK) {
		CHECK(result == MKB_ERR_BLANK);
		CHECK(mkb_signer_generate(&signer, &type, other_seed) == MKB_OK);
		CHECK(mkb_signer_generate_slice(&signer, UINT32_MAX) == MKB_OK);
	}
	CHECK(is_expected_key() && used() == 0 && sign());
}

static void cuts_in_generation(void)
{
	generate_and_erase();
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	generate_until_saved();
	reset();
	cut_everywhere(start_and_finish, INSIDE, go_on_after_a_cut);
	printf("cuts %ld\n", cuts);
}

/* Each way for a type to differ from the unfinished key's. */
static void another_type(void)
{
	const struct mkb_gmss_type wanted = type;
	struct mkb_gmss_type others[] = {type, type, type, type}, same = type;

	generate_and_erase();
	others[0].n = 24;
	others[1].layers--;
	others[2].height[1]--;
	others[3].width[0]++;
	for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++) {
		CHECK(mkb_signer_erase(&signer) == MKB_OK);
		CHECK(mkb_signer_generate(&signer, &others[i], other_seed) == MKB_OK);
		generate_until_saved();
		reset();
		start_and_finish();
		reboot();
		CHECK(is_expected_key());
	}

	/* What lies beyond its layers is no part of a type, and one that does not fit harms
	 * nothing. */
	CHECK(mkb_signer_erase(&signer) == MKB_OK);
	CHECK(mkb_signer_generate(&signer, &wanted, seed) == MKB_OK);
	generate_until_saved();
	others[0] = (struct mkb_gmss_type){32, 2, {20, 20}, {1, 1}};
	CHECK(mkb_signer_generate(&signer, &others[0], seed) == MKB_ERR_SPACE);
	same.height[same.layers] = same.width[same.layers] = 3;
	CHECK(mkb_signer_generate(&signer, &same, other_seed) == MKB_OK);
	finish();
	CHECK(is_expected_key());
}

static void generation_on_failing_flash(void)
{
	struct mkb_gmss_type other = type;
	mkb_result result;

	generate_and_erase();
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	generate_until_saved();
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor.faults[sector] = ERASE_FAILS;
	}
	while ((result = mkb_signer_generate_slice(&signer, SLICE)) == MKB_ERR_UNFINISHED) {
	}
	CHECK(result == MKB_ERR_FLASH &&
	      mkb_signer_generate_slice(&signer, 1) == MKB_ERR_UNMOUNTED);
	other.layers--;
	CHECK(mkb_signer_generate(&signer, &other, seed) == MKB_ERR_FLASH);
	memset(nor.faults, 0, sizeof(nor.faults));
	go_on_after_a_cut();
}

/* The key has signed, and its progress is still in flash. No loss of sectors may start it again. */
static void progress_outlives_the_key(void)
{
	const uint32_t count = nor.flash.sector_count;
	struct snapshot *start;
	long mounted = 0;

	start_and_finish();
	trust_key();
	sign_many(3);
	start = snapshot();
	for (uint32_t loss = 0; loss < 2 * count * count; loss++) {
		const uint32_t sectors[] = {loss / 2 % count, loss / 2 / count};

		restore(start);
		for (size_t i = 0; i < 2; i++) {
			if (loss % 2) {
				nor_wipe_sector(sectors[i]);
			} else {
				nor.faults[sectors[i]] = READ_FAILS;
			}
		}
		reset();
		CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED);
		if (sectors[0] == sectors[1]) {
			reboot();
			CHECK(used() >= 3 && sign());
			mounted++;
		}
		memset(nor.faults, 0, sizeof(nor.faults));
	}
	printf("mounted %ld\n", mounted);
	free(start);
}

/* Its last checkpoint has no slots, like that of a key which is still being generated. */
static void exhausted_is_not_unfinished(void)
{
	generate();
	sign_many(argument(0));
	reboot();
	CHECK(signer.journal.slots == 0 && used() == (uint64_t)argument(0));
	reset();
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED);
}

static unsigned long work_of_mounting(void)
{
	hashes = 0;
	reboot();
	return hashes;
}

/* Argument: a number of signatures. The offline step is always left to the next mount. */
static void mount_work(void)
{
	unsigned long most = 0;

	generate();
	for (long i = 0; i < argument(0); i++) {
		unsigned long work;

		new_message();
		CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_OK);
		work = work_of_mounting();
		most = work > most ? work : most;
	}
	printf("most %lu\n", most);
}

/* Each byte of a note is changed in turn, and then it is another slot's. The signer must notice. */
static void altered_note(void)
{
	const unsigned int size = mkb_gmss_note_size(&type);
	uint8_t *state = malloc(sizes.state), *note;
	struct mkb_sectors sectors;
	unsigned long with_note;

	generate();
	sign_many(2);
	with_note = work_of_mounting();
	memcpy(state, signer.memory, sizes.state);
	CHECK(mkb_sectors_open(&sectors, &nor.flash));
	note = nor.bytes + signer.journal.last * sectors.size +
	       mkb_note_offset(&sectors, signer.journal.room, 1, size);
	for (unsigned int i = 0; i <= size; i++) {
		if (i == size) {
			memcpy(note, note + size, size);
		} else {
			note[i] ^= 1;
		}
		CHECK(work_of_mounting() > with_note + 100);
		CHECK(memcmp(state, signer.memory, sizes.state) == 0);
		note[i % size] ^= 1;
	}
	free(state);
}

const struct scenario scenarios[] = {
	{"resets-in-generation", resets_in_generation},
	{"cuts-in-generation", cuts_in_generation},
	{"another-type", another_type},
	{"generation-on-failing-flash", generation_on_failing_flash},
	{"progress-outlives-the-key", progress_outlives_the_key},
	{"exhausted-is-not-unfinished", exhausted_is_not_unfinished},
	{"mount-work", mount_work},
	{"altered-note", altered_note},
	{NULL, NULL},
};

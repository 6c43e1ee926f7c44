/* SPDX-License-Identifier: Apache-2.0 */

/* A sealed key: what a dump shows, what mounts, and how a key in the clear becomes one. */

#include "rig.h"

#include "sign/gmss_round.h"
#include "sign/gmss_stored.h"
#include "sign/poly1305.h"
#include "store/journal.h"

static uint8_t secrets[4000][MKB_SHA256_SIZE];
static size_t secret_count;

static void remember(const uint8_t *secret)
{
	static const uint8_t zeros[MKB_SHA256_SIZE];
	bool known = memcmp(secret, zeros, type.n) == 0;

	for (size_t i = 0; i < secret_count && !known; i++) {
		known = memcmp(secrets[i], secret, type.n) == 0;
	}
	if (!known) {
		CHECK(secret_count < sizeof(secrets) / sizeof(*secrets));
		memcpy(secrets[secret_count++], secret, type.n);
	}
}

static void remember_secrets(void)
{
	struct mkb_gmss_layer layer;
	struct mkb_gmss_tree tree;

	for (unsigned int number = 0; number < type.layers; number++) {
		mkb_gmss_open_layer(&layer, signer.memory, number);
		remember(layer.head->generator);
		remember(layer.work->build_seed);
		for (enum mkb_gmss_slot slot = MKB_GMSS_CURRENT; slot <= MKB_GMSS_BUILDING;
		     slot++) {
			mkb_gmss_open_tree(&tree, &layer, slot);
			for (const uint8_t *at = tree.seed; at < tree.traversal.memory;
			     at += type.n) {
				remember(at);
			}
		}
	}
}

static size_t secrets_in_flash(void)
{
	size_t count = 0;

	for (size_t i = 0; i < secret_count; i++) {
		count += in_flash(secrets[i]);
	}
	return count;
}

/* A node halfway along a chain is secret too, though a later signature may give it away. */
static size_t nodes_in_flash(void)
{
	struct mkb_gmss_layer layer;
	size_t count = 0;

	for (unsigned int number = 0; number < type.layers; number++) {
		mkb_gmss_open_layer(&layer, signer.memory, number);
		count += layer.work->step[1] != 0 && layer.work->phase != MKB_GMSS_VERIFY &&
			 in_flash(layer.work->node);
	}
	return count;
}

/* Each seed that moves on, whatever the state's layout says. */
static void remember_hashed(const uint32_t block[16])
{
	uint8_t bytes[MKB_SHA256_BLOCK_SIZE];

	mkb_put_words(bytes, block, 16);
	if (block[5] >> 16 == 0x8484 && block[15] == 8 * (22U + type.n)) {
		remember(bytes + 22);
	}
}

/* Argument: a number of signatures. Prints how many secrets were seen, and how many in a dump. */
static void dump(void)
{
	size_t found = 0;

	on_block = remember_hashed;
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	for (mkb_result result = MKB_ERR_UNFINISHED; result != MKB_OK;) {
		const long operations = nor.operations;

		result = mkb_signer_generate_slice(&signer, 1001);
		if (nor.operations != operations) {
			remember_secrets();
			found += secrets_in_flash() + nodes_in_flash();
		}
	}
	trust_key();
	for (long i = 0; i < argument(0); i++) {
		const uint32_t sequence = signer.journal.sequence;

		CHECK(sign());
		if (signer.journal.sequence != sequence) {
			remember_secrets();
			found += secrets_in_flash() + nodes_in_flash();
			reboot();
		}
	}
	printf("secrets %zu\nfound %zu\n", secret_count, found + secrets_in_flash());

	mkb_signer_unmount(&signer);
	CHECK(memcmp(&signer.seal, &(struct mkb_seal){{0}, 0}, sizeof(signer.seal.key)) == 0);
}

static int fail_with_the_secret(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE])
{
	return give_secret(context, secret) + 1;
}

static int never_witness(void *context, const struct mkb_count *count)
{
	(void)context;
	(void)count;
	CHECK(false);
	return 0;
}

static void refuse_other_devices(void)
{
	const long operations = nor.operations;

	signer.witness = never_witness;
	for (size_t i = 0; i < sizeof(device_secret); i++) {
		device_secret[i] ^= 1;
		expect_refusal(MKB_ERR_SEAL);
		CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED);
		device_secret[i] ^= 1;
	}
	signer.secret = NULL;
	expect_refusal(MKB_ERR_SEAL);
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED);
	signer.secret = fail_with_the_secret;
	expect_refusal(MKB_ERR_SEAL);
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_SEAL);
	CHECK(mkb_signer_generate_slice(&signer, 1) == MKB_ERR_UNMOUNTED);
	signer.secret = give_secret;
	signer.witness = NULL;
	CHECK(nor.operations == operations);
}

static void wrong_secret(void)
{
	signer.secret = fail_with_the_secret;
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_SEAL);
	signer.secret = give_secret;
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	while (nor.operations == 0) {
		CHECK(mkb_signer_generate_slice(&signer, 100) == MKB_ERR_UNFINISHED);
	}
	refuse_other_devices();
	generate();
	sign_many(5);
	refuse_other_devices();
	reboot();
	CHECK(used() == 5 && sign());

	/* The mount that would mend this waits for the right secret too. */
	nor_wipe_sector(signer.journal.last);
	refuse_other_devices();
	reboot();
	CHECK(used() >= 6 && sign());

	signer.secret = NULL;
	CHECK(mkb_signer_erase(&signer) == MKB_OK);
	generate();
	signer.secret = fail_with_the_secret;
	expect_refusal(MKB_ERR_SEAL);
}

/* Each byte in turn is changed, under a good checksum. */
static void altered_state(void)
{
	uint8_t *stored = malloc(sizes.state);
	size_t size = sizes.state, refused = 0;
	struct mkb_seal seal;
	bool outdated;

	generate();
	sign_many(5);
	seal = signer.seal;
	CHECK(mkb_journal_load(&signer.journal, &nor.flash, stored, &size, &outdated) == MKB_OK);
	for (size_t i = 0; i <= size - signer.journal.omitted; i++) {
		const bool unchanged = i == size - signer.journal.omitted;
		mkb_result result;

		memcpy(signer.memory, stored, size);
		signer.memory[i] ^= unchanged ? 0 : 1U << i % 8;
		result = mkb_gmss_open_stored(signer.memory, size, signer.journal.omitted, &seal);
		CHECK(unchanged ? result == MKB_OK
				: result == MKB_ERR_SEAL || (result == MKB_ERR_STATE &&
							     i < sizeof(struct mkb_gmss_head)));
		refused += result == MKB_ERR_SEAL;
	}
	for (unsigned int omitted = 0; omitted <= size; omitted += MKB_OMITTED_UNIT) {
		memcpy(signer.memory, stored, size);
		CHECK(mkb_gmss_open_stored(signer.memory, size, omitted, &seal) ==
		      (omitted == signer.journal.omitted ? MKB_OK
		       : omitted == 0                    ? MKB_ERR_SEAL
							 : MKB_ERR_STATE));
	}
	printf("refused %zu\n", refused);
	free(stored);
}

static void opening(void)
{
	struct mkb_seal blank_key = {.form = MKB_GMSS_SEALED}, none = {.form = MKB_GMSS_CLEAR};
	uint8_t *stored = malloc(sizes.state);
	unsigned int omitted;

	generate();
	CHECK(mkb_gmss_open_stored(NULL, 0, 0, &none) == MKB_ERR_STATE);
	omitted = mkb_gmss_pack(signer.memory, &blank_key);
	memset(signer.memory + sizes.state - omitted, 0xA5, omitted);
	memcpy(stored, signer.memory, sizes.state);

	/* Having no secret is not the same as having a key of zeros. */
	CHECK(mkb_gmss_open_stored(signer.memory, sizes.state, omitted, &none) == MKB_ERR_SEAL);
	CHECK(mkb_gmss_open_stored(stored, sizes.state, omitted, &blank_key) == MKB_OK);
	CHECK(mkb_gmss_check(stored, sizes.state) && stored[sizes.state - 1] == 0);
	free(stored);
}

/* Two states that differ in one bit, as after a restored copy, share no keystream. */
static void keystream(void)
{
	const size_t at = offsetof(struct mkb_gmss_head, generator);
	uint8_t *first = malloc(sizes.state), *second = malloc(sizes.state);
	size_t stored;

	generate();
	memcpy(first, signer.memory, sizes.state);
	stored = sizes.state - mkb_gmss_pack(first, &signer.seal);
	for (size_t i = at; i < stored; i += 97) {
		memcpy(second, signer.memory, sizes.state);
		second[i] ^= 1;
		(void)mkb_gmss_pack(second, &signer.seal);
		/* Or else it was a byte that means nothing, and that packing replaces. */
		CHECK(memcmp(first + at + 4, second + at + 4, 8) != 0 ||
		      memcmp(first, second, stored) == 0);
	}
	free(first);
	free(second);
}

static uint64_t used_before;

/* From standard input if there is any, or else after the first argument's signatures. */
static void start_in_the_clear(void)
{
	on_block = remember_hashed;
	if (fread(nor.bytes, 1, nor.size, stdin) == nor.size) {
		struct snapshot *start = snapshot();

		reboot();
		trust_key();
		remember_secrets();
		used_before = used();
		restore(start);
		free(start);
	} else {
		generate();
		sign_many(argument(0));
		remember_secrets();
		used_before = used();
	}
	on_block = NULL;
	CHECK(secrets_in_flash() > 0);
	signer.secret = give_secret;
	reset();
}

/* Sealed for good: nothing is left in the clear, and the next mount has nothing to write. */
static void check_sealed(void)
{
	long operations;

	CHECK(secrets_in_flash() == 0);
	operations = nor.operations;
	reboot();
	CHECK(nor.operations == operations && sign());
	signer.secret = NULL;
	expect_refusal(MKB_ERR_SEAL);
	signer.secret = give_secret;
}

static void finish_migration(void)
{
	reboot();
	CHECK(used() == used_before);
	check_sealed();
}

static void cut_again_and_finish(void)
{
	cut(reboot, random_below(200), (enum moment)random_below(MOMENTS));
	finish_migration();
}

static void migration(void)
{
	unsigned long most = 0;

	start_in_the_clear();
	memset(nor.erases, 0, sizeof(nor.erases));
	finish_migration();
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		most = nor.erases[sector] > most ? nor.erases[sector] : most;
	}
	printf("most_erases %lu\n", most);
}

static void cuts_in_migration(void)
{
	start_in_the_clear();
	cut_everywhere(reboot, INSIDE, cut_again_and_finish);
	printf("cuts %ld\n", cuts);
}

static uint32_t failing_sector;

static int fail_one_erase(void *context, uint32_t offset)
{
	if (offset == failing_sector * nor.flash.sector_size) {
		failing_sector = NOR_MAX_SECTORS;
		return -1;
	}
	return nor.flash.erase(context, offset);
}

/* Each sector in turn refuses an erase, and is retired: before the migration, or during it. */
static void migration_with_a_retired_sector(void)
{
	struct snapshot *start;

	signer.flash.erase = fail_one_erase;
	failing_sector = NOR_MAX_SECTORS;
	start_in_the_clear();
	start = snapshot();
	for (uint32_t trial = 0; trial < 2 * nor.flash.sector_count; trial++) {
		restore(start);
		failing_sector = trial / 2;
		if (trial % 2) {
			signer.secret = NULL;
			reboot();
			while (failing_sector != NOR_MAX_SECTORS) {
				CHECK(sign());
			}
			signer.secret = give_secret;
		}
		reboot();
		CHECK(status().retired_sectors == 1);
		check_sealed();
	}
	free(start);
}

static void migration_on_failing_flash(void)
{
	start_in_the_clear();
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor.faults[sector] = ERASE_FAILS;
	}
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_FLASH);
	memset(nor.faults, 0, sizeof(nor.faults));
	finish_migration();
}

/* Generation starts without a secret, and ends with one. */
static void migration_of_an_unfinished_key(void)
{
	on_block = remember_hashed;
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	while (nor.operations == 0) {
		CHECK(mkb_signer_generate_slice(&signer, 100) == MKB_ERR_UNFINISHED);
	}
	CHECK(secrets_in_flash() > 0);
	signer.secret = give_secret;
	expect_refusal(MKB_ERR_BLANK);
	generate();
	check_sealed();
}

/* Standard input has records: a size (2), r (16) and that much data. Prints each hash. */
static void poly1305(void)
{
	static uint8_t head[18], data[1 << 16];

	while (fread(head, 1, sizeof(head), stdin) == sizeof(head)) {
		const size_t size = mkb_get_le16(head);
		uint32_t r[4], out[4];

		CHECK(fread(data, 1, size, stdin) == size);
		for (size_t i = 0; i < 4; i++) {
			r[i] = mkb_get_le32(head + 2 + 4 * i);
		}
		mkb_poly1305(out, r, data, size);
		printf("hash %08x%08x%08x%08x\n", out[3], out[2], out[1], out[0]);
	}
}

const struct scenario scenarios[] = {
	{"dump", dump},
	{"wrong-secret", wrong_secret},
	{"altered-state", altered_state},
	{"opening", opening},
	{"keystream", keystream},
	{"migration", migration},
	{"cuts-in-migration", cuts_in_migration},
	{"migration-with-a-retired-sector", migration_with_a_retired_sector},
	{"migration-on-failing-flash", migration_on_failing_flash},
	{"migration-of-an-unfinished-key", migration_of_an_unfinished_key},
	{"poly1305", poly1305},
	{NULL, NULL},
};

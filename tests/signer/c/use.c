/* SPDX-License-Identifier: Apache-2.0 */

/* The signer on sound flash. */

#include "rig.h"

#include <pthread.h>

#include "sign/gmss_hash.h"

static void print_key(void)
{
	const struct mkb_signer_status found = status();

	print_hex("key", found.public_key, found.public_key_size);
}

static void print_signatures(long count, bool reboots)
{
	for (; count > 0 && sign(); count--) {
		print_hex("message", released.message, sizeof(released.message));
		print_hex("signature", released.bytes, released.size);
		if (reboots) {
			reboot();
		}
	}
}

/* Arguments: the most signatures to make, and whether to reboot after each. */
static void life(void)
{
	struct mkb_signer_status found;

	generate();
	print_key();
	print_signatures(argument(0), argument(1));
	found = status();
	print_hex("remaining", found.remaining.bytes, sizeof(found.remaining.bytes));
	print_hex("flash", nor.bytes, nor.size);
}

/* Goes on from the partition on standard input. */
static void resume(void)
{
	CHECK(fread(nor.bytes, 1, nor.size, stdin) == nor.size);
	reboot();
	trust_key();
	print_key();
	print_signatures(argument(0), false);
	print_hex("flash", nor.bytes, nor.size);
}

/* Argument: a number of signatures. */
static void costs(void)
{
	unsigned long total = 0, worst = 0, mount = 0, least = -1UL, most = 0;

	generate();
	for (long i = 0; i < argument(0); i++) {
		hashes = 0;
		CHECK(sign());
		total += hashes;
		worst = hashes > worst ? hashes : worst;
		if (i % 16 == 14) {
			/* The dearest mount: the last slot is spent, and its checkpoint is missing.
			 */
			struct snapshot *start = snapshot();
			unsigned long erases[NOR_MAX_SECTORS];

			memcpy(erases, nor.erases, sizeof(erases));
			new_message();
			CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_OK);
			hashes = 0;
			reboot();
			mount = hashes > mount ? hashes : mount;
			restore(start);
			free(start);
			memcpy(nor.erases, erases, sizeof(erases));
		}
	}
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		least = nor.erases[sector] < least ? nor.erases[sector] : least;
		most = nor.erases[sector] > most ? nor.erases[sector] : most;
	}
	printf("mean %lu\nworst %lu\nmount %lu\n", total / argument(0), worst, mount);
	printf("least_erases %lu\nmost_erases %lu\nreported_erases %u\nstate %u\n", least, most,
	       status().erases, sizes.state);
}

/* Puts the state in memory on blank flash, as the host does. */
static void provision(void)
{
	signer.mode = 0;
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor_wipe_sector(sector);
	}
	CHECK(mkb_signer_provision(&signer) == MKB_OK);
	reboot();
}

/* Arguments: a number of offline steps without flash, and the signatures after them. */
static void long_run(void)
{
	generate();
	for (long step = 0; step < argument(0); step++) {
		CHECK(mkb_gmss_advance(signer.memory) == MKB_OK);
	}
	provision();
	sign_many(argument(1));
	printf("used %llu\n", (unsigned long long)used());
}

/* Arguments: the signatures made first, A, B and C of a target A * 2^B + C, and those after. */
static void skip(void)
{
	struct mkb_count target = {{0}};

	generate();
	sign_many(argument(0));
	mkb_count_add(&target, argument(1), argument(2));
	mkb_count_add(&target, argument(3), 0);
	CHECK(mkb_gmss_skip(signer.memory, &target) == MKB_OK);
	CHECK(mkb_gmss_grow(signer.memory, MKB_GMSS_UNLIMITED) == MKB_OK);
	print_hex("index", mkb_gmss_index(signer.memory)->bytes, sizeof(target));

	provision();
	print_key();
	print_signatures(argument(4), false);
}

/* However it is sliced, key generation gives the same key, and no slice runs far over. */
static void slices(void)
{
	generate();
	for (uint32_t size = 1; size < 2000; size *= 7) {
		const struct mkb_signer_status expected = status();
		mkb_result result;

		CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_ERR_OCCUPIED && sign());
		CHECK(mkb_signer_erase(&signer) == MKB_OK);
		CHECK(mkb_signer_generate_slice(&signer, size) == MKB_ERR_UNMOUNTED);
		CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
		do {
			CHECK(mkb_signer_prepare(&signer) == MKB_ERR_UNMOUNTED);
			hashes = 0;
			result = mkb_signer_generate_slice(&signer, size);
			CHECK(hashes <= size + size / 4 + 40 + (signer.secret ? 40 : 0));
		} while (result == MKB_ERR_UNFINISHED);
		CHECK(result == MKB_OK);
		CHECK(memcmp(status().public_key, expected.public_key, sizes.public_key) == 0);
		trust_key();
	}
	sign_many(70);
}

static void expect_cause(mkb_result result, mkb_result released_as, mkb_result cause)
{
	CHECK(result == released_as && mkb_signer_cause(&signer, result) == cause);
}

static void too_little_space(void)
{
	const struct mkb_flash flash = nor.flash;
	const struct mkb_gmss_type wrong = {32, 1, {21}, {4}};
	struct mkb_flash unfit[] = {flash, flash, flash, flash, flash, flash};

	unfit[0].erased_value = 0x55;
	unfit[1].sector_count = 0;
	unfit[2].sector_size = 0;
	unfit[3].write_size = 0;
	unfit[4].write_size = 3;
	unfit[5].write_size = 64;
	for (size_t i = 0; i < sizeof(unfit) / sizeof(*unfit); i++) {
		signer.flash = unfit[i];
		expect_cause(mkb_signer_generate(&signer, &type, seed), MKB_ERR_SPACE,
			     MKB_ERR_GEOMETRY);
		expect_cause(mkb_signer_mount(&signer), MKB_ERR_SPACE, MKB_ERR_GEOMETRY);
		expect_cause(mkb_signer_erase(&signer), MKB_ERR_SPACE, MKB_ERR_GEOMETRY);
		expect_cause(MKB_ERR_STATE, MKB_ERR_STATE, MKB_ERR_STATE);
	}
	signer.flash = flash;
	for (uint32_t count = 1; count < 4; count++) {
		signer.flash.sector_count = count;
		expect_cause(mkb_signer_generate(&signer, &type, seed), MKB_ERR_SPACE,
			     MKB_ERR_PARTITION);
	}
	signer.flash = flash;
	expect_cause(mkb_signer_generate(&signer, &wrong, seed), MKB_ERR_KEY, MKB_ERR_KEY);
	signer.memory_size--;
	expect_cause(mkb_signer_generate(&signer, &type, seed), MKB_ERR_SPACE, MKB_ERR_MEMORY);
	CHECK(nor.operations == 0);
}

/* As when a partition image was made for other firmware. Argument: the signatures made before. */
static void partition_does_not_fit(void)
{
	generate();
	sign_many(argument(0));
	reset();
	signer.memory_size--;
	expect_cause(mkb_signer_mount(&signer), MKB_ERR_SPACE, MKB_ERR_MEMORY);
	signer.memory_size++;
	signer.flash.sector_count--;
	expect_cause(mkb_signer_mount(&signer), MKB_ERR_STATE, MKB_ERR_PARTITION);
	signer.flash = nor.flash;
	signer.flash.write_size *= 2;
	expect_cause(mkb_signer_mount(&signer), MKB_ERR_STATE, MKB_ERR_GEOMETRY);
	nor_wipe_sector(0);
	expect_cause(mkb_signer_mount(&signer), MKB_ERR_STATE, MKB_ERR_GEOMETRY);

	/* Damage is neither. */
	signer.flash = nor.flash;
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor.bytes[sector * nor.flash.sector_size + 100] ^= 1;
	}
	expect_cause(mkb_signer_mount(&signer), MKB_ERR_STATE, MKB_ERR_STATE);
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		nor.bytes[sector * nor.flash.sector_size + sector % 2] ^= 0x40;
	}
	nor.faults[2] = READ_FAILS;
	expect_cause(mkb_signer_mount(&signer), MKB_ERR_STATE, MKB_ERR_STATE);
}

static int fail_to_read(const void *context, uint32_t offset, void *buffer, size_t size)
{
	(void)context;
	memset(buffer, 0, size);
	return offset > 0;
}

/* By the first byte, a signer that mounts the same flash must see the index spent. */
static int check_spent_and_fail(void *context, const uint8_t *data, size_t size)
{
	struct mkb_signer twin = {.flash = nor.flash, .memory_size = sizes.state};
	struct mkb_signer_status found;

	(void)data;
	(void)size;
	twin.secret = signer.secret;
	twin.memory = malloc(sizes.state);
	CHECK(mkb_signer_mount(&twin) == MKB_OK && mkb_signer_get_status(&twin, &found) == MKB_OK);
	*(uint64_t *)context = low(&found.used);
	free(twin.memory);
	return -1;
}

static void failing_callbacks(void)
{
	const struct mkb_source unreadable = {fail_to_read, NULL, 0, 1000};
	uint64_t seen = 0;
	const struct mkb_sink full = {check_spent_and_fail, &seen};

	generate();
	CHECK(mkb_signer_sign(&signer, &unreadable, &sink) == MKB_ERR_READ);
	CHECK(used() == 0 && released.size == 0);
	CHECK(mkb_signer_send_upper(&signer, &full) == MKB_ERR_WRITE && seen == 0);
	CHECK(mkb_signer_sign(&signer, &message, &full) == MKB_ERR_WRITE && seen == 1);
	CHECK(used() == 1 && sign() && used() == 2);
}

/* Works out the upper leaf from what was sent, as a peer would. */
static void peer_leaf(uint8_t leaf[MKB_SHA256_SIZE])
{
	const struct mkb_signer_status found = status();
	struct mkb_gmss_work work = {0};
	uint32_t unlimited = MKB_GMSS_UNLIMITED;
	struct mkb_lms_key key;

	CHECK(type.layers == 2 && released.size == sizes.upper);
	CHECK(mkb_lms_parse_key(&key, &mkb_gmss_winternitz, found.public_key + 4));
	CHECK(mkb_gmss_walk_verify(&work, &key, released.bytes + 4, leaf, &unlimited));
}

static void upper_part_first(void)
{
	uint8_t leaf[MKB_SHA256_SIZE] = {0};

	generate();
	for (uint64_t index = 0; index < capacity(); index++) {
		new_message();
		CHECK(mkb_signer_send_upper(&signer, &sink) == MKB_OK);
		/* The last tree's leaf, at a border, and otherwise one with a wrong bit. */
		leaf[type.n - 1] ^= index % (1U << type.height[1]) != 0;
		CHECK(mkb_signer_sign_lower(&signer, leaf, &message, &sink) == MKB_ERR_LEAF);
		CHECK(used() == index);
		peer_leaf(leaf);
		CHECK(mkb_signer_sign_lower(&signer, leaf, &message, &sink) == MKB_OK);
		CHECK(released.size == sizes.signature);
	}
	CHECK(mkb_signer_send_upper(&signer, &sink) == MKB_ERR_EXHAUSTED);
}

static int raise_counter(void *context, const struct mkb_count *count)
{
	uint64_t *counter = context;

	if (low(count) < *counter) {
		return -1;
	}
	CHECK(low(count) == *counter || released.size == 0);
	*counter = low(count);
	return 0;
}

static void restored_flash(void)
{
	static uint64_t counter;
	struct snapshot *backup;

	signer.witness = raise_counter;
	signer.context = &counter;
	generate();
	sign_many(3);
	backup = snapshot();
	CHECK(sign() && counter == 4);
	reboot();

	restore(backup);
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_COUNTER);
	restore(backup);
	counter = 5;
	new_message();
	CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_ERR_COUNTER && released.size == 0);
	CHECK(mkb_signer_prepare(&signer) == MKB_ERR_UNMOUNTED);
	free(backup);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void *context)
{
	CHECK(pthread_mutex_lock(context) == 0);
}

static void unlock(void *context)
{
	CHECK(pthread_mutex_unlock(context) == 0);
}

/* The message is read under the signer's lock, which so guards the rig too. */
static int read_new_message(const void *context, uint32_t offset, void *buffer, size_t size)
{
	new_message();
	return mkb_read_memory(context, offset, buffer, size);
}

static void *contend(void *count)
{
	const struct mkb_source fresh = {read_new_message, released.message, 0, message.size};

	while (mkb_signer_sign(&signer, &fresh, &sink) == MKB_OK) {
		CHECK(mkb_signer_prepare(&signer) == MKB_OK && used() > 0);
		++*(uint64_t *)count;
	}
	return NULL;
}

static void threads(void)
{
	uint64_t counts[4] = {0}, total = 0;
	pthread_t ids[4];

	signer.lock = lock;
	signer.unlock = unlock;
	signer.context = &mutex;
	generate();
	for (int i = 0; i < 4; i++) {
		CHECK(pthread_create(&ids[i], NULL, contend, &counts[i]) == 0);
	}
	for (int i = 0; i < 4; i++) {
		CHECK(pthread_join(ids[i], NULL) == 0);
		total += counts[i];
	}
	CHECK(total == capacity());
}

const struct scenario scenarios[] = {
	{"life", life},
	{"resume", resume},
	{"costs", costs},
	{"long-run", long_run},
	{"skip", skip},
	{"slices", slices},
	{"too-little-space", too_little_space},
	{"partition-does-not-fit", partition_does_not_fit},
	{"failing-callbacks", failing_callbacks},
	{"upper-part-first", upper_part_first},
	{"restored-flash", restored_flash},
	{"threads", threads},
	{NULL, NULL},
};

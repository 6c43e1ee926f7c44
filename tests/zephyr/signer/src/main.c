/* SPDX-License-Identifier: Apache-2.0 */

/* The signer on Zephyr's flash, entropy and threads. The portable tier tests the signer itself. */

#include <zephyr/drivers/flash.h>
#include <zephyr/sys/crc.h>

#include "rig.h"
#include "zephyr_flash.h"

#define THREADS 3U

ZTEST_SUITE(signer, NULL, NULL, start_blank, NULL, NULL);

static struct signature signatures[THREADS];

ZTEST(signer, test_geometry_comes_from_the_partition)
{
	struct mkb_flash flash;

	zassert_equal(signer->flash.sector_size, 4096);
	zassert_equal(signer->flash.sector_count, 16);
	zassert_equal(signer->flash.write_size, DT_PROP(DT_NODELABEL(flash0), write_block_size));
	zassert_equal(mkb_zephyr_open_flash(&flash, FIXED_PARTITION_ID(late_start_partition)),
		      -ENOTSUP);
	zassert_equal(mkb_zephyr_open_flash(&flash, FIXED_PARTITION_ID(early_end_partition)),
		      -ENOTSUP);
}

ZTEST(signer, test_the_driver_is_of_the_kind_that_the_scenario_is_for)
{
	const struct device *device = FIXED_PARTITION_DEVICE(signer_partition);
	const int kind = flash_params_get_erase_cap(flash_get_parameters(device));

	zassert_equal(!(kind & FLASH_ERASE_C_EXPLICIT), IS_ENABLED(CONFIG_FLASH_SIMULATOR_RAMLIKE));
}

ZTEST(signer, test_blank_flash_is_no_key)
{
	zassert_equal(mkb_signer_mount(signer), MKB_ERR_BLANK);
	zassert_equal(sign(signatures), MKB_ERR_UNMOUNTED);
}

ZTEST(signer, test_a_keys_whole_life_with_a_mount_before_each_signature)
{
	generate();
	for (uint32_t index = 0; index < CAPACITY; index++) {
		mkb_signer_unmount(signer);
		zassert_equal(mkb_signer_mount(signer), MKB_OK);
		zassert_equal(sign(signatures), MKB_OK);
		zassert_equal(index_of(signatures), index);
	}
	zassert_equal(sign(signatures), MKB_ERR_EXHAUSTED);
	zassert_true(status().erases > 0);
}

ZTEST(signer, test_each_key_is_new_and_none_is_overwritten)
{
	struct mkb_signer_status first, second;

	generate();
	first = status();
	mkb_signer_unmount(signer);
	zassert_equal(mkb_zephyr_generate(&type, NULL, NULL), MKB_ERR_OCCUPIED);
	start_blank(NULL);
	generate();
	second = status();
	zassert_true(memcmp(first.public_key, second.public_key, first.public_key_size) != 0);
}

ZTEST(signer, test_the_memory_holds_the_default_type_but_not_every_type)
{
	struct mkb_gmss_type large;
	struct mkb_gmss_sizes sizes;

	zassert_equal(mkb_gmss_parse_type(&large, "gmss-m32-h10w4-h5w4"), MKB_OK);
	zassert_equal(mkb_gmss_get_sizes(&large, &sizes), MKB_OK);
	zassert_true(sizes.state <= signer->memory_size);
	large.width[0] = 2;
	zassert_equal(mkb_zephyr_generate(&large, NULL, NULL), MKB_ERR_SPACE);
}

ZTEST(signer, test_the_application_can_run_the_slices_itself)
{
	static const uint8_t seed[MKB_GMSS_SEED_SIZE] = "for this test alone";
	mkb_result result;

	zassert_equal(mkb_signer_generate(signer, &type, seed), MKB_OK);
	while ((result = mkb_signer_generate_slice(signer, 1000)) == MKB_ERR_UNFINISHED) {
		zassert_equal(sign(signatures), MKB_ERR_UNMOUNTED);
		/* The work queue gets its turn, and must leave the unfinished key alone. */
		k_msleep(1);
	}
	zassert_equal(result, MKB_OK);
	zassert_equal(sign(signatures), MKB_OK);
	zassert_equal(index_of(signatures), 0);
}

#ifdef CONFIG_MERKLEBOOT_SIGNER_ENTROPY_CSRAND
ZTEST(signer, test_no_key_without_entropy)
{
	struct device_state *entropy = DEVICE_DT_GET(DT_CHOSEN(zephyr_entropy))->state;
	mkb_result result;

	entropy->initialized = false;
	result = mkb_zephyr_generate(&type, NULL, NULL);
	entropy->initialized = true;
	zassert_equal(result, MKB_ERR_ENTROPY);
	zassert_equal(mkb_signer_mount(signer), MKB_ERR_BLANK);
}
#endif

static void mount_meanwhile(void *slices)
{
	zexpect_equal(mkb_zephyr_mount(), MKB_ERR_UNFINISHED);
	++*(int *)slices;
}

ZTEST(signer, test_a_request_to_mount_leaves_generation_alone)
{
	int slices = 0;

	zassert_equal(mkb_zephyr_generate(&type, mount_meanwhile, &slices), MKB_OK);
	zassert_true(slices > 1);
	zassert_equal(mkb_zephyr_mount(), MKB_OK);
}

ZTEST(signer, test_a_failed_mount_names_memory_size_or_geometry)
{
	const struct mkb_flash flash = signer->flash;
	const size_t memory_size = signer->memory_size;

	generate();
	mkb_signer_unmount(signer);
	signer->memory_size = 1000;
	zexpect_equal(mkb_zephyr_mount(), MKB_ERR_MEMORY);
	signer->memory_size = memory_size;
	signer->flash.sector_count--;
	zexpect_equal(mkb_zephyr_mount(), MKB_ERR_PARTITION);
	signer->flash = flash;
	signer->flash.write_size = 8;
	zexpect_equal(mkb_zephyr_mount(), MKB_ERR_GEOMETRY);
	/* As when the partition is not whole pages of one size. */
	signer->flash = (struct mkb_flash){0};
	zexpect_equal(mkb_zephyr_mount(), MKB_ERR_GEOMETRY);
	signer->flash = flash;
	zassert_equal(mkb_zephyr_mount(), MKB_OK);
}

static K_THREAD_STACK_ARRAY_DEFINE(stacks, THREADS, 3072);
static struct k_thread threads[THREADS];

static void run_threads(k_thread_entry_t entry, void *shared)
{
	for (unsigned int i = 0; i < THREADS; i++) {
		k_thread_create(threads + i, stacks[i], K_THREAD_STACK_SIZEOF(stacks[i]), entry,
				shared, UINT_TO_POINTER(i), NULL, K_PRIO_PREEMPT(1 + i), 0,
				K_NO_WAIT);
	}
	for (unsigned int i = 0; i < THREADS; i++) {
		zassert_ok(k_thread_join(threads + i, K_FOREVER));
	}
}

struct race {
	atomic_t slices[THREADS];
	mkb_result results[THREADS];
};

static void count_slice(void *slices)
{
	atomic_inc(slices);
	k_msleep(1);
}

static void race_to_generate(void *shared, void *number, void *unused)
{
	struct race *race = shared;
	const unsigned int i = POINTER_TO_UINT(number);

	race->results[i] = mkb_zephyr_generate(&type, count_slice, race->slices + i);
}

ZTEST(signer, test_one_thread_generates_in_slices_and_the_others_are_refused)
{
	/* 16 leaves and a link, each of 67 chains with 8 steps. */
	const int slices = 17 * 67 * 8 / CONFIG_MERKLEBOOT_SIGNER_SLICE;
	struct race race = {0};

	run_threads(race_to_generate, &race);
	zassert_equal(race.results[0], MKB_OK);
	zassert_within(race.slices[0], slices, slices / 10);
	for (unsigned int i = 1; i < THREADS; i++) {
		zassert_equal(race.results[i], MKB_ERR_OCCUPIED);
	}
}

static void sign_until_exhausted(void *shared, void *number, void *unused)
{
	struct signature *signature = signatures + POINTER_TO_UINT(number);
	atomic_t *uses = shared;

	while (sign(signature) == MKB_OK) {
		atomic_inc(uses + index_of(signature));
		k_msleep(3);
	}
}

ZTEST(signer, test_threads_share_out_every_index_once)
{
	atomic_t uses[CAPACITY + 1] = {0};

	generate();
	run_threads(sign_until_exhausted, uses);
	for (uint32_t index = 0; index <= CAPACITY; index++) {
		zassert_equal(uses[index], index < CAPACITY, "index %u", index);
	}
}

static uint32_t state_checksum(void)
{
	return crc32_ieee(signer->memory, signer->memory_size);
}

ZTEST(signer, test_the_offline_step_runs_on_the_queue_if_there_is_one)
{
	const bool queued = IS_ENABLED(CONFIG_MERKLEBOOT_SIGNER_WORK_QUEUE);

	generate();
	for (uint32_t index = 0; index < 6; index++) {
		uint32_t signed_state, rested_state;

		zassert_equal(sign(signatures), MKB_OK);
		signed_state = state_checksum();
		k_msleep(500);
		rested_state = state_checksum();
		zassert_equal(mkb_signer_prepare(signer), MKB_OK);
		zassert_equal(rested_state != signed_state, queued);
		zassert_equal(state_checksum() == rested_state, queued);
	}
}

static int count_in(void *counter, const struct mkb_count *used)
{
	if (memcmp(used, counter, sizeof(*used)) < 0) {
		return -1;
	}
	memcpy(counter, used, sizeof(*used));
	return 0;
}

ZTEST(signer, test_a_hardware_counter_tells_that_the_flash_was_restored)
{
	static uint8_t backup[DT_REG_SIZE(DT_CHOSEN(merkleboot_signer_partition))];
	static struct mkb_count counter;
	const struct flash_area *area;

	signer->witness = count_in;
	signer->context = &counter;
	generate();
	zassert_ok(flash_area_open(FIXED_PARTITION_ID(signer_partition), &area));
	zassert_ok(flash_area_read(area, 0, backup, sizeof(backup)));
	zassert_equal(sign(signatures), MKB_OK);
	zassert_equal(counter.bytes[sizeof(counter) - 1], 1);
	zassert_equal(mkb_signer_mount(signer), MKB_OK);

	mkb_signer_unmount(signer);
	zassert_ok(flash_area_flatten(area, 0, sizeof(backup)));
	zassert_ok(flash_area_write(area, 0, backup, sizeof(backup)));
	zassert_equal(mkb_signer_mount(signer), MKB_ERR_COUNTER);
	zassert_equal(sign(signatures), MKB_ERR_UNMOUNTED);

	/* Nothing but the counter can tell. */
	signer->witness = NULL;
	zassert_equal(mkb_signer_mount(signer), MKB_OK);
	zassert_equal(sign(signatures), MKB_OK);
	zassert_equal(index_of(signatures), 0);
}

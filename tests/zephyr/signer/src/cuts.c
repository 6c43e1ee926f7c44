/* SPDX-License-Identifier: Apache-2.0 */

/* Power cuts, between the signer and the flash simulator. */

#include "rig.h"

static struct mkb_flash real;
/* Flash operations until the cut, or -1 after it. */
static int countdown;
static struct signature signature;

static int write_until_cut(void *area, uint32_t offset, const void *data, size_t size)
{
	if (countdown > 0) {
		countdown--;
		return real.write(area, offset, data, size);
	}
	if (countdown == 0 && size >= 2U * real.write_size) {
		zexpect_ok(real.write(area, offset, data, ROUND_DOWN(size / 2, real.write_size)));
	}
	countdown = -1;
	return -EIO;
}

/* Where there is no erase, a page is filled from its start, and a cut leaves the rest as it was. */
static int erase_until_cut(void *area, uint32_t offset)
{
	if (countdown > 0) {
		countdown--;
		return real.erase(area, offset);
	}
	if (countdown == 0 && IS_ENABLED(CONFIG_FLASH_SIMULATOR_RAMLIKE)) {
		zexpect_ok(flash_area_flatten(area, offset, real.write_size));
	}
	countdown = -1;
	return -EIO;
}

static void cut_after(int operations)
{
	real = signer->flash;
	countdown = operations;
	signer->flash.write = write_until_cut;
	signer->flash.erase = erase_until_cut;
}

static void reset(void)
{
	mkb_signer_unmount(signer);
	signer->flash = real;
}

ZTEST(signer, test_no_cut_repeats_an_index_or_loses_the_key)
{
	uint32_t next, laps = 0;

	for (int operations = 0; laps < 2; operations += 1 + operations / 40) {
		start_blank(NULL);
		generate();
		cut_after(operations);
		for (next = 0; sign(&signature) == MKB_OK;) {
			next++;
		}
		if (countdown >= 0) {
			/* A whole life, which went round the partition. */
			laps = status().erases;
			zassert_true(laps >= 2);
		}
		reset();
		zassert_equal(mkb_zephyr_mount(), MKB_OK, "cut %d", operations);
		if (sign(&signature) == MKB_OK) {
			zassert_between_inclusive(index_of(&signature), next, next + 1);
		} else {
			zassert_true(next >= CAPACITY - 1, "cut %d", operations);
		}
	}
}

static void count(void *slices)
{
	++*(int *)slices;
}

/* Long enough for its progress to be saved several times. */
static const struct mkb_gmss_type tall = {24, 2, {9, 2}, {4, 4}};

static void reset_later(void *left)
{
	if (--*(int *)left == 0) {
		mkb_signer_unmount(signer);
	}
}

ZTEST(signer, test_generation_goes_on_after_a_reset)
{
	int whole = 0, rest = 0, left;

	zassert_equal(mkb_zephyr_generate(&tall, count, &whole), MKB_OK);
	start_blank(NULL);
	left = whole * 3 / 4;
	zassert_equal(mkb_zephyr_generate(&tall, reset_later, &left), MKB_ERR_UNMOUNTED);
	zassert_equal(mkb_zephyr_mount(), MKB_ERR_BLANK);
	zassert_equal(mkb_zephyr_generate(&tall, count, &rest), MKB_OK);
	zassert_between_inclusive(rest, whole / 4, whole / 2, "%d of %d", rest, whole);
	zassert_equal(sign(&signature), MKB_OK);
	zassert_true(is_valid(&signature));
}

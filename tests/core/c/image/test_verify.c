/* SPDX-License-Identifier: Apache-2.0 */

/* What every scheme stands on: reading a source, and giving a verdict. */

#include "rig.h"

TEST(a_read_ends_within_its_source)
{
	static const uint32_t numbers[] = {0, 1, 9, 10, 11, UINT32_MAX - 1, UINT32_MAX};
	uint8_t buffer[10];

	PRIMARY->source.size = 10;
	for (size_t i = 0; i < 7 * 7; i++) {
		const uint32_t position = numbers[i / 7], size = numbers[i % 7];

		CHECK(mkb_source_read(&PRIMARY->source, position, buffer, size) ==
		      ((uint64_t)position + size <= 10));
	}
	failed_read = (struct fault){1, 0};
	CHECK(!mkb_source_read(&PRIMARY->source, 0, buffer, 1));
}

TEST(memory_is_read_from_the_sources_offset)
{
	const struct mkb_source source = {mkb_read_memory, "0123456789", 3, 5};
	char text[3] = "";

	CHECK(mkb_source_read(&source, 2, text, 2) && strcmp(text, "56") == 0);
}

TEST(a_root_is_confirmed_only_against_another_of_16_bytes_or_more)
{
	const uint8_t root[17] = {0}, other[17] = {[16] = 1};

	CHECK(mkb_confirm_root(root, other, 16) == MKB_OK);
	CHECK(mkb_confirm_root(root, other, 17) == MKB_ERR_SIGNATURE);
	CHECK(mkb_confirm_root(root, other, 15) == MKB_ERR_SIGNATURE);
	CHECK(mkb_confirm_root(root, root, 16) == MKB_ERR_SIGNATURE);
}

TEST(an_error_stays_and_success_does_not)
{
	CHECK(mkb_error(MKB_ERR_UNSIGNED) == MKB_ERR_UNSIGNED && mkb_error(MKB_OK) != MKB_OK);
	CHECK(mkb_is_ok(MKB_OK) && !mkb_is_ok(MKB_OK - 1) && !mkb_is_ok(0));
}

TEST(an_xmss_key_that_is_malformed_has_no_counter)
{
	const uint8_t raw[68] = {0, 0, 0, 1};

	CHECK(mkb_xmss.counter_offset(&(struct mkb_key){&mkb_xmss, raw, 68}) == 2500);
	CHECK(mkb_xmss.counter_offset(&(struct mkb_key){&mkb_xmss, raw, 67}) == 0);
}

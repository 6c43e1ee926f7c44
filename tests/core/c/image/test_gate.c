/* SPDX-License-Identifier: Apache-2.0 */

#include "image/gate.h"
#include "rig.h"

#define SECTOR   128U
#define BLOCK    48U
#define WRITE    8U
#define MAX_SIZE (5 * SECTOR)
#define OLD      0x5AU

static struct mkb_gate gate;
static struct fault failed_step;
static uint8_t first_block[BLOCK], block[BLOCK];
static uint8_t *const flash = SECONDARY->bytes;
static unsigned int erases;

static bool write_slot(const void *context, uint32_t position, const void *data, size_t size)
{
	CHECK(context == SECONDARY && size > 0 && position % WRITE == 0 && size % WRITE == 0);
	for (size_t i = 0; i < size; i++) {
		CHECK(flash[position + i] == 0xFF);
	}
	memcpy(flash + position, data, size);
	return !strikes(&failed_step);
}

static uint32_t erase_slot(const void *context, uint32_t position)
{
	CHECK(context == SECONDARY && position < AREA_SIZE);
	memset(flash + position / SECTOR * SECTOR, 0xFF, SECTOR);
	erases++;
	return strikes(&failed_step) ? 0 : (position / SECTOR + 1) * SECTOR;
}

/* What an earlier upload has left in the gate is to mean nothing. */
static void set_up(uint32_t start)
{
	boot.record = NULL;
	memset(flash, OLD, AREA_SIZE);
	erases = 0;
	gate = (struct mkb_gate){
		.boot = &boot,
		.slot = {{0, MKB_SECONDARY}, SECONDARY->source, 0xFF, start, MAX_SIZE},
		.write = write_slot,
		.erase = erase_slot,
		.write_size = WRITE,
		.first_block = first_block,
		.block = block,
		.block_size = BLOCK,
		.received = 77,
		.erased_to = AREA_SIZE,
	};
}

static mkb_result upload(uint32_t start, uint32_t size, uint32_t piece)
{
	mkb_result result;

	set_up(start);
	result = mkb_gate_open(&gate);
	for (uint32_t at = 0; result == MKB_OK && at < size; at += piece) {
		result = mkb_gate_write(&gate, draft.bytes + at,
					size - at < piece ? size - at : piece);
		CHECK(flash[start] == 0xFF);
	}
	result = result == MKB_OK ? mkb_gate_close(&gate) : result;
	CHECK(mkb_gate_write(&gate, draft.bytes, 1) == MKB_ERR_NO_UPLOAD);
	CHECK(mkb_gate_close(&gate) == MKB_ERR_NO_UPLOAD);
	return result;
}

TEST(an_upload_in_pieces_of_any_size_arrives_whole_and_erases_no_more_than_it_needs)
{
	static const uint32_t pieces[] = {1, BLOCK - 1, BLOCK, BLOCK + 1, 500};

	for (uint32_t body_size = 10; body_size < 10 + SECTOR + 2; body_size++) {
		const uint32_t start = body_size % 2 * SECTOR;

		make(PRIMARY, (struct shape){.body_size = body_size}, 1, 0);
		CHECK(upload(start, draft.size, pieces[body_size % 5]) == MKB_OK);
		CHECK(memcmp(flash + start, draft.bytes, (draft.size + 7) / 8 * 8) == 0);
		CHECK(erases == (start + draft.size + SECTOR - 1) / SECTOR + 3 - start / SECTOR);
	}
}

TEST(opening_erases_the_header_and_the_trailer_and_with_scratch_everything)
{
	static const uint8_t magic[16];

	for (unsigned int way = 0; way < 4; way++) {
		const uint32_t start = way % 2 * SECTOR;

		set_up(start);
		gate.slot.scratch_magic = way < 2 ? NULL : magic;
		CHECK(mkb_gate_open(&gate) == MKB_OK);
		for (uint32_t at = 0; at < AREA_SIZE; at += SECTOR) {
			CHECK(flash[at] ==
			      (way >= 2 || at <= start || at >= start + MAX_SIZE ? 0xFF : OLD));
		}
	}
}

TEST(a_sector_is_erased_for_one_byte_of_the_header_or_the_trailer)
{
	set_up(SECTOR - 31);
	gate.slot.max_size = MAX_SIZE + 30;
	CHECK(mkb_gate_open(&gate) == MKB_OK && flash[SECTOR] == 0xFF && flash[MAX_SIZE] == 0xFF);
}

TEST(what_an_earlier_upload_left_does_not_complete_a_short_one)
{
	static uint8_t large[2][2 * SECTOR];

	make(PRIMARY, (struct shape){.body_size = 100}, 1, 0);
	set_up(0);
	memcpy(flash, draft.bytes, draft.size);
	gate.first_block = large[0], gate.block = large[1], gate.block_size = sizeof(large[0]);
	CHECK(mkb_gate_open(&gate) == MKB_OK);
	CHECK(mkb_gate_write(&gate, draft.bytes, draft.size - 1) == MKB_OK);
	CHECK(mkb_gate_close(&gate) == MKB_ERR_SIGNATURE);
}

TEST(a_refused_upload_leaves_no_header_even_after_a_glitch)
{
	make(PRIMARY, PLAIN, 1, 0)[0] ^= 1;
	CHECK(upload(0, draft.size, 100) == MKB_ERR_SIGNATURE && flash[0] == 0xFF);
	WITH_EACH(false_ok, CHECK(upload(0, draft.size, 100) != MKB_OK && flash[0] == 0xFF));
	make(PRIMARY, PLAIN, 1, 0);
	for (uint32_t size = 0; size < draft.size; size++) {
		CHECK(upload(0, size, 100) != MKB_OK && flash[0] == 0xFF);
	}
}

TEST(an_upload_stops_short_of_the_trailer)
{
	make(PRIMARY, PLAIN, 1, 0);
	CHECK(upload(0, MAX_SIZE, 100) == MKB_OK && upload(0, MAX_SIZE + 1, 100) == MKB_ERR_SIZE);
}

TEST(an_image_within_one_block_is_withheld_whole)
{
	static uint8_t large[2][2 * SECTOR];

	for (uint32_t size = 2 * SECTOR - 1; size <= 2 * SECTOR + 1; size++) {
		make(PRIMARY, (struct shape){.body_size = size - 116}, 1, 0);
		for (unsigned int at = 0; at <= 4; at += 4) {
			set_up(0);
			memset(large, 0, sizeof(large));
			gate.first_block = large[0], gate.block = large[1];
			gate.block_size = sizeof(large[0]);
			CHECK(mkb_gate_open(&gate) == MKB_OK);
			CHECK(mkb_gate_write(&gate, draft.bytes, size) == MKB_OK);
			failed_step = (struct fault){at / 4, 0};
			CHECK(mkb_gate_close(&gate) == (at ? MKB_ERR_FLASH : MKB_OK));
			CHECK(at || memcmp(flash, draft.bytes, size + 1) == 0 || size % WRITE == 0);
			failed_step.at = 0;
		}
	}
}

TEST(each_failure_of_the_flash_ends_the_upload)
{
	make(PRIMARY, (struct shape){.body_size = 150}, 1, 0);
	EACH_FAILURE_GIVES(MKB_ERR_FLASH, failed_step, upload(SECTOR, draft.size, 100));
	EACH_FAILURE_GIVES(MKB_ERR_READ, failed_read, upload(SECTOR, draft.size, 100));
}

/* SPDX-License-Identifier: Apache-2.0 */

/* What store/index.c asks of a scheme and of a witness, and in which order. */

#include "ring.h"

/* A scheme of 12 indices, whose state is its index. Its third byte says that it is not ready. */
static struct scheme {
	mkb_result advance, skip, grow;
	bool refuses, skip_unreadies;
	int witness_result;
	/* A letter for each call, and what the witness last heard. */
	char calls[32];
	uint64_t heard;
} scheme;

static mkb_result called(const char *letter, mkb_result result)
{
	strcat(scheme.calls, letter);
	return result ? result : MKB_OK;
}

static bool check(const uint8_t *bytes, size_t size)
{
	return bytes == state && size == SIZE && !scheme.refuses;
}

static uint32_t size_of(const uint8_t *bytes)
{
	return bytes ? SIZE : 0;
}

static void describe(const uint8_t *bytes, struct mkb_state_info *info)
{
	*info = (struct mkb_state_info){count_of(bytes[0]), count_of(12), 0, !bytes[2]};
	info->slots = bytes[2] || bytes[0] == 12 ? 0 : 4 - bytes[0] % 4;
}

static mkb_result advance(const struct mkb_index *index)
{
	index->state[0]++;
	return called("a", scheme.advance);
}

static mkb_result skip(uint8_t *bytes, const struct mkb_count *target)
{
	bytes[0] = (uint8_t)(low(target) + 6 * scheme.skip_unreadies);
	bytes[2] = scheme.skip_unreadies;
	return called("k", scheme.skip);
}

static mkb_result grow(uint8_t *bytes, uint32_t budget)
{
	bytes[2] = budget != UINT32_MAX;
	return called("g", scheme.grow);
}

static unsigned int pack(uint8_t *bytes, const struct mkb_seal *seal)
{
	return called("s", 0) != MKB_OK || bytes != state || seal != &signer.seal;
}

static void unpack(uint8_t *bytes, const struct mkb_seal *seal)
{
	CHECK(bytes == state && seal == &signer.seal);
	called("u", 0);
}

static int witness(void *context, const struct mkb_count *count)
{
	((struct scheme *)context)->heard = low(count);
	called("w", 0);
	return scheme.witness_result;
}

static struct mkb_state_ops ops = {check, size_of, describe, advance, skip, grow, pack, unpack};
static const struct mkb_index keeper = {
	&ops, &flash, &journal, state, &signer.seal, witness, &scheme,
};

#define CALLS(call, result, letters)                                                               \
	CHECK((scheme.calls[0] = 0, (call) == (result)) && strcmp(scheme.calls, letters) == 0)
#define MOUNTS(result, letters) CALLS(mkb_index_mount(&keeper, SIZE), result, letters)

static void mounting(void)
{
	healthy(8);
	MOUNTS(MKB_OK, "aaw");
	CHECK(scheme.heard == 6);
	CHECK(mkb_index_mount(&keeper, SIZE - 1) == MKB_ERR_SPACE);
	scheme = (struct scheme){.refuses = true};
	MOUNTS(MKB_ERR_STATE, "");
	scheme = (struct scheme){.witness_result = 1};
	MOUNTS(MKB_ERR_COUNTER, "aaw");
	scheme = (struct scheme){.advance = MKB_ERR_FAULT};
	MOUNTS(MKB_ERR_FAULT, "a");

	damage_state(2);
	scheme = (struct scheme){.skip = MKB_ERR_FAULT, .skip_unreadies = true};
	MOUNTS(MKB_ERR_FAULT, "k");
	scheme = (struct scheme){.grow = MKB_ERR_FAULT, .skip_unreadies = true};
	for (uint32_t sector = 0; sector < 8; sector++) {
		nor.faults[sector] = ERASE_FAILS;
	}
	MOUNTS(MKB_ERR_FLASH, "ksu");
	hide(0);
	MOUNTS(MKB_ERR_FAULT, "ksug");
	scheme = (struct scheme){.refuses = false};
	MOUNTS(MKB_OK, "gsuw");
	CHECK(scheme.heard == 10);
	healthy(8);
	damage_state(2);
	MOUNTS(MKB_OK, "kaaaasuw");
	healthy(8);
	damage_state(2);
	ops.skip = NULL;
	ops.pack = NULL;
	ops.unpack = NULL;
	MOUNTS(MKB_OK, "aaaaaaaaw");
	CHECK(load() == MKB_OK && journal.omitted == 0);

	/* The header and the state must agree, and lie within the key. */
	for (uint8_t base = 3; base <= 5; base += 2) {
		healthy(8);
		set_header_byte(2, 23, base);
		MOUNTS(MKB_ERR_STATE, "");
	}
	healthy(8);
	put(4, 3, 9, 4, OPENED);
	MOUNTS(MKB_ERR_STATE, "");
	healthy(8);
	memset(nor.bytes + 2048 + 12, 0xFF, 12);
	mend_header(2, 8);
	damage_state(2);
	MOUNTS(MKB_ERR_STATE, "");
}

static void signing(void)
{
	healthy(16);
	MOUNTS(MKB_OK, "aaw");
	CALLS(mkb_index_next(&keeper), MKB_OK, "");
	CALLS(mkb_index_spend(&keeper), MKB_OK, "w");
	CALLS(mkb_index_prepare(&keeper), MKB_OK, "a");
	nor.bytes[mark_at(3, 3)] ^= 1;
	CALLS(mkb_index_next(&keeper), MKB_OK, "asu");
	at_write(mark_at(5, 0), "f");
	CALLS(mkb_index_spend(&keeper), MKB_OK, "suw");
	CHECK(scheme.heard == 9);
	for (int index = 9; index < 12; index++) {
		CALLS(mkb_index_next(&keeper), MKB_OK, "a");
		CALLS(mkb_index_spend(&keeper), MKB_OK, "w");
	}
	CALLS(mkb_index_next(&keeper), MKB_ERR_EXHAUSTED, "asu");
	CALLS(mkb_index_next(&keeper), MKB_ERR_EXHAUSTED, "");
	MOUNTS(MKB_OK, "w");
	journal.sound = false;
	hide(0xFFFF);
	CALLS(mkb_index_next(&keeper), MKB_ERR_FLASH, "su");

	/* A checkpoint with one slot. */
	healthy(8);
	put(4, 3, 11, 1, OPENED);
	CHECK(mkb_mark_set(&sectors, 3, MKB_MARK_CLOSED));
	set_header_byte(4, 3, 1);
	MOUNTS(MKB_OK, "asuw");
}

static int fail_first_marks(void *context, uint32_t offset, const void *data, size_t size)
{
	return offset % 1024 == mark_at(0, 0) || nor.flash.write(context, offset, data, size);
}

static void giving_up(void)
{
	healthy(16);
	put(4, 3, 8, 0, OPENED);
	MOUNTS(MKB_OK, "suw");
	flash.write = fail_first_marks;
	CALLS(mkb_index_spend(&keeper), MKB_ERR_FLASH, "sususu");
	hide(0xFFFF);
	CALLS(mkb_index_spend(&keeper), MKB_ERR_FLASH, "su");
}

static void overwriting(void)
{
	for (unsigned int count = 4; count <= 7; count++) {
		healthy(count);
		MOUNTS(MKB_OK, "aaw");
		for (int again = 0; again < 3; again++) {
			erased();
			scheme.calls[0] = 0;
			CHECK(mkb_index_overwrite_all(&keeper) == MKB_OK &&
			      erased() == (1U << count) - 1);
			CHECK(strlen(scheme.calls) == 2 * ((count + 1) / 2));
		}
	}
	/* A sector that fails brings a second lap, and no third. */
	healthy(8);
	MOUNTS(MKB_OK, "aaw");
	at_erase(0, "F");
	at_write(5 * 1024, ".F");
	erased();
	CHECK(mkb_index_overwrite_all(&keeper) == MKB_OK && journal.retired == 0x21);
	CHECK(journal.laps == 4 && nor.erases[0] == 2 && nor.erases[5] == 2);
	hide(0xFF);
	CALLS(mkb_index_overwrite_all(&keeper), MKB_ERR_FLASH, "su");
}

const struct scenario scenarios[] = {
	{"mounting", mounting},       {"signing", signing}, {"giving-up", giving_up},
	{"overwriting", overwriting}, {NULL, NULL},
};

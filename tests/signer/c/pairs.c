/* SPDX-License-Identifier: Apache-2.0 */

/* The ways in which two things can meet to reuse a leaf or lose the key, each by itself. */

#include "rig.h"

#define MARK_SIZE 4U
#define CLOSED    17U
#define NOWHERE   UINT32_MAX

/* The next `reads` reads at this offset fail or, if `blank`, give erased bytes. */
static struct misread {
	uint32_t offset;
	int reads;
	bool blank;
} misread = {NOWHERE, 0, false};
static uint32_t failing_write = NOWHERE, cut_before_write = NOWHERE;
static uint32_t threatened_marks;
static uint64_t counter;

static int read_badly(void *context, uint32_t offset, void *buffer, size_t size)
{
	if (offset != misread.offset || misread.reads == 0) {
		return nor.flash.read(context, offset, buffer, size);
	}
	misread.reads--;
	memset(buffer, nor.flash.erased_value, size);
	return !misread.blank;
}

static int write_badly(void *context, uint32_t offset, const void *data, size_t size)
{
	if (offset == cut_before_write) {
		cut_before_write = NOWHERE;
		longjmp(nor.blackout, 1);
	}
	if (offset == failing_write) {
		failing_write = NOWHERE;
		return -1;
	}
	return nor.flash.write(context, offset, data, size);
}

static int raise_counter(void *context, const struct mkb_count *count)
{
	(void)context;
	if (low(count) < counter) {
		return -1;
	}
	counter = low(count);
	return 0;
}

static void start_at(long index)
{
	CHECK(nor.flash.write_size == MARK_SIZE);
	signer.flash.read = read_badly;
	signer.flash.write = write_badly;
	generate();
	sign_many(index);
}

/* Of the newest checkpoint. */
static uint32_t mark_offset(unsigned int mark)
{
	return (signer.journal.last + 1U) * nor.flash.sector_size - (CLOSED + 1 - mark) * MARK_SIZE;
}

static void sign_one(void)
{
	CHECK(sign());
}

static void mount(void)
{
	CHECK(mkb_signer_mount(&signer) == MKB_OK);
}

static uint32_t sequence_in(uint32_t sector)
{
	const uint8_t *header = nor.bytes + sector * nor.flash.sector_size;

	return header[0] == 'J' ? (uint32_t)header[6] << 8 | header[7] : 0;
}

static void hide_checkpoints_after(uint32_t sequence)
{
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		if (sequence_in(sector) > sequence) {
			nor.faults[sector] = READ_FAILS;
		}
	}
}

/* The checkpoint with this number stopped at index 5. It must not mount again. */
static void sign_on_and_hide_all_after(uint32_t sequence)
{
	bool older_one_mounted;

	sign_many(4);
	CHECK(used() == 9);
	hide_checkpoints_after(sequence);
	reset();
	older_one_mounted = mkb_signer_mount(&signer) != MKB_ERR_STATE;
	CHECK(!older_one_mounted);
	memset(nor.faults, 0, sizeof(nor.faults));
	reboot();
	CHECK(used() == 9 && sign());
}

static void closed_mark_fails(void)
{
	start_at(5);
	nor.faults[signer.journal.last] = WRITE_FAILS;
	sign_on_and_hide_all_after(signer.journal.sequence);
}

static void closed_mark_has_a_flipped_bit(void)
{
	start_at(5);
	nor.bytes[mark_offset(CLOSED)] ^= 1;
	failing_write = mark_offset(5);
	sign_on_and_hide_all_after(signer.journal.sequence);
}

/* Its header stays, and there is an older state that it could borrow. */
static void unclosed_sector_cannot_be_erased(void)
{
	start_at(5);
	nor.faults[signer.journal.last] = ERASE_FAILS;
	nor.bytes[mark_offset(CLOSED)] ^= 1;
	failing_write = mark_offset(5);
	sign_on_and_hide_all_after(signer.journal.sequence);
}

/* Leaves a checkpoint at index 5 that is not closed, and a whole one after it. */
static uint32_t cut_before_closing(void)
{
	uint32_t sequence;

	start_at(5);
	sequence = signer.journal.sequence;
	failing_write = mark_offset(5);
	cut_before_write = mark_offset(CLOSED);
	CHECK(cut(sign_one, 1000000, BEFORE));
	return sequence;
}

static void cut_before_closed_mark(void)
{
	const uint32_t sequence = cut_before_closing();

	reboot();
	sign_on_and_hide_all_after(sequence);
}

static void successors_of_an_unclosed_checkpoint_vanish(void)
{
	const uint32_t sequence = cut_before_closing();

	reboot();
	sign_many(4);
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		if (sequence_in(sector) > sequence) {
			nor_wipe_sector(sector);
		}
	}
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_STATE);
}

/* This time the older one is right to mount, and it is the newer one that is behind. */
static void unopened_checkpoint_comes_back(void)
{
	hide_checkpoints_after(cut_before_closing());
	reboot();
	sign_many(4);
	memset(nor.faults, 0, sizeof(nor.faults));
	reboot();
	CHECK(used() == 9 && sign());
}

/* Version 1 allows an opened checkpoint after one that is not closed. One mount mends that. */
static void stored_unclosed_checkpoint(void)
{
	uint32_t sequence, closed;

	start_at(5);
	sequence = signer.journal.sequence;
	closed = mark_offset(CLOSED);
	failing_write = mark_offset(5);
	CHECK(sign());
	memset(nor.bytes + closed, nor.flash.erased_value, MARK_SIZE);
	reboot();
	sign_many(3);
	hide_checkpoints_after(sequence);
	reset();
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_STATE);
}

/* Argument: how many of the mount's reads of it do, or -1 for all. */
static void last_mark_reads_blank(void)
{
	start_at(5);
	misread = (struct misread){mark_offset(4), (int)argument(0), true};
	reboot();
	misread.reads = 0;
	CHECK(sign() && used() == 6);
	reboot();
	CHECK(used() == 6);
}

/* With a damaged header the mount saves at once, and no spending ever looks at the old marks. */
static void last_mark_reads_blank_before_a_save(void)
{
	start_at(5);
	misread = (struct misread){mark_offset(4), 1, true};
	nor.bytes[signer.journal.last * nor.flash.sector_size] ^= 1;
	reboot();
	CHECK(sign() && used() == 6);
}

/* Arguments: the signatures made first, and the index that the key goes on from. */
static void flip_newest_state(void)
{
	uint32_t first;

	start_at(argument(0));
	first = nor.bytes[signer.journal.last * nor.flash.sector_size + 2];
	nor.bytes[first * nor.flash.sector_size + 1000] ^= 4;
	reset();
}

static void damaged_state_in_a_small_ring(void)
{
	flip_newest_state();
	mount();
	CHECK(used() == (uint64_t)argument(1));
	sign_many(40);
	reboot();
	CHECK(used() == (uint64_t)argument(1) + 40);
}

/* The damaged checkpoint is all that tells the count, and is overwritten under cuts. */
static void cuts_in_a_small_rings_recovery(void)
{
	struct snapshot *start;

	flip_newest_state();
	start = snapshot();
	for (; cut(mount, cuts / MOMENTS, (enum moment)(cuts % MOMENTS)); cuts++) {
		/* The second one finds the header in other sectors than the first did. */
		cut(mount, random_below(40), INSIDE);
		reboot();
		CHECK(used() == (uint64_t)argument(1) && sign());
		restore(start);
	}
	printf("cuts %ld\n", cuts);
	free(start);
}

static int erase_only_marks(void *context, uint32_t offset)
{
	const uint32_t marks = offset + nor.flash.sector_size - (CLOSED + 1) * MARK_SIZE;

	if (marks != threatened_marks) {
		return nor.flash.erase(context, offset);
	}
	memset(nor.bytes + marks, nor.flash.erased_value, 16 * MARK_SIZE);
	longjmp(nor.blackout, 1);
}

static void try_to_mount(void)
{
	const mkb_result result = mkb_signer_mount(&signer);

	CHECK(result == MKB_OK || result == MKB_ERR_FLASH);
}

/*
 * A checkpoint that only seems damaged is overwritten, and a cut erase clears nothing but its
 * marks. Argument: which of its sectors is unreadable meanwhile, counted from the last.
 */
static void cut_erase_clears_the_marks(void)
{
	start_at(21);
	threatened_marks = mark_offset(0);
	nor.faults[signer.journal.last - argument(0)] = READ_FAILS;
	signer.flash.erase = erase_only_marks;
	cut(try_to_mount, 1000000, BEFORE);
	signer.flash.erase = nor.flash.erase;
	memset(nor.faults, 0, sizeof(nor.faults));
	reboot();
	CHECK(used() >= 21 && sign());
}

/* Argument: how many of the mount's reads of a blank mark fail, or -1 for all. */
static void witness_and_unreadable_mark(void)
{
	signer.witness = raise_counter;
	start_at(5);
	misread = (struct misread){mark_offset(9), (int)argument(0), false};
	reboot();
	misread.reads = 0;
	printf("used %llu\n", (unsigned long long)used());
	reboot();
	CHECK(used() == counter && sign());
}

/* A cut leaves one weak bit in a mark, which reads as programmed once and as erased later. */
static void witness_and_weak_mark(void)
{
	uint32_t offset;

	signer.witness = raise_counter;
	start_at(5);
	offset = mark_offset(5);
	nor.bytes[offset] ^= 1;
	reboot();
	nor.bytes[offset] ^= 1;
	reboot();
	CHECK(used() == 6 && counter == 6 && sign());
}

static int refuse(void *context, const uint8_t *data, size_t size)
{
	return discard(context, data, size) - 1;
}

/* The way back that docs/guide/device-signing.md gives. */
static void counter_is_ahead(void)
{
	const struct mkb_sink nowhere = {refuse, NULL};

	signer.witness = raise_counter;
	start_at(5);
	counter = 10;
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_COUNTER);
	signer.witness = NULL;
	mount();
	while (used() < counter) {
		CHECK(mkb_signer_sign(&signer, &message, &nowhere) == MKB_ERR_WRITE);
	}
	signer.witness = raise_counter;
	reboot();
	CHECK(sign() && counter == 11);
}

/* Outside the fault model: the flash is then, byte for byte, a history with one lost sector. */
static void checkpoint_and_closed_mark_vanish(void)
{
	uint8_t *earlier = malloc(nor.size);
	uint32_t last;

	signer.witness = raise_counter;
	start_at(15);
	last = signer.journal.last;
	CHECK(earlier);
	memcpy(earlier, nor.bytes, nor.size);
	memset(earlier + last * nor.flash.sector_size, nor.flash.erased_value,
	       nor.flash.sector_size);
	sign_many(5);
	for (uint32_t sector = last; sector <= signer.journal.last; sector++) {
		nor_wipe_sector(sector);
	}
	CHECK(memcmp(earlier, nor.bytes, nor.size) == 0);
	CHECK(mkb_signer_mount(&signer) == MKB_ERR_COUNTER);
	free(earlier);
}

const struct scenario scenarios[] = {
	{"closed-mark-fails", closed_mark_fails},
	{"closed-mark-has-a-flipped-bit", closed_mark_has_a_flipped_bit},
	{"unclosed-sector-cannot-be-erased", unclosed_sector_cannot_be_erased},
	{"cut-before-closed-mark", cut_before_closed_mark},
	{"successors-vanish", successors_of_an_unclosed_checkpoint_vanish},
	{"unopened-checkpoint-comes-back", unopened_checkpoint_comes_back},
	{"stored-unclosed-checkpoint", stored_unclosed_checkpoint},
	{"last-mark-reads-blank", last_mark_reads_blank},
	{"last-mark-reads-blank-before-a-save", last_mark_reads_blank_before_a_save},
	{"damaged-state-in-a-small-ring", damaged_state_in_a_small_ring},
	{"cuts-in-a-small-rings-recovery", cuts_in_a_small_rings_recovery},
	{"cut-erase-clears-the-marks", cut_erase_clears_the_marks},
	{"witness-and-unreadable-mark", witness_and_unreadable_mark},
	{"witness-and-weak-mark", witness_and_weak_mark},
	{"counter-is-ahead", counter_is_ahead},
	{"checkpoint-and-closed-mark-vanish", checkpoint_and_closed_mark_vanish},
	{NULL, NULL},
};

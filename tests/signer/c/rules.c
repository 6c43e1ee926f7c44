/* SPDX-License-Identifier: Apache-2.0 */

/* Each rule of docs/internals/journal.md, at its edge, on checkpoints that are laid out directly.
 */

#include "mishaps.h"

#include "store/index.h"

/* So that a checkpoint takes two sectors, with all of its state in the first. */
#define SIZE 104U

enum {
	OPENED = 1,
	CLOSED = 2,
};

static struct mkb_journal journal;
/* Its first byte is its index, and its second tells the checkpoints apart. */
static uint8_t state[SIZE];
static bool outdated;

static struct mkb_count count_of(uint8_t value)
{
	return (struct mkb_count){{[11] = value}};
}

static void ring_of(unsigned int count)
{
	char geometry[32];

	sprintf(geometry, "1024,%u,4,255,0", count);
	use_flash(geometry);
}

static uint32_t mark_at(uint32_t sector, unsigned int mark)
{
	return 1024 * (sector + 1) - 4 * (MKB_MARKS - mark);
}

/* With four slots, and its sequence number for its laps and the state's second byte. */
static void put(uint8_t first, uint8_t sequence, uint8_t base, unsigned int spent, int marks)
{
	const struct mkb_header header = {count_of(base), sequence, 0, SIZE, 0, first, 4};
	const uint8_t bytes[SIZE] = {base, sequence};
	struct mkb_run run;

	CHECK(mkb_run_find(&run, &sectors, &header));
	CHECK(mkb_checkpoint_write(&sectors, &header, &run, bytes, sequence,
				   &(struct mkb_placeholder){NULL, 0}) == 0);
	while (spent-- > 0) {
		CHECK(mkb_mark_set(&sectors, run.last, spent));
	}
	CHECK(!(marks & OPENED) || mkb_mark_set(&sectors, run.last, MKB_MARK_OPENED));
	CHECK(!(marks & CLOSED) || mkb_mark_set(&sectors, run.last, MKB_MARK_CLOSED));
}

/* Checkpoint 1 is in sectors 0 and 1. Checkpoint 2 follows, and has spent indices 4 and 5. */
static void healthy(unsigned int count)
{
	ring_of(count);
	put(0, 1, 0, 4, OPENED | CLOSED);
	put(2, 2, 4, 2, OPENED);
}

static void damage_state(uint32_t first)
{
	nor.bytes[1024 * first + 50] ^= 1;
}

static void set_header_byte(uint32_t sector, size_t at, uint8_t value)
{
	nor.bytes[1024 * sector + at] = value;
	mend_header(sector, flash.sector_count);
}

static void hide(uint32_t mask)
{
	for (uint32_t sector = 0; sector < flash.sector_count; sector++) {
		nor.faults[sector] = mask >> sector & 1 ? READ_FAILS : HEALTHY;
	}
}

static mkb_result load(void)
{
	const long operations = nor.operations;
	size_t size = SIZE;
	mkb_result result;

	memset(&journal, 0xA5, offsetof(struct mkb_journal, sound));
	journal.sound = true;
	result = mkb_journal_load(&journal, &flash, state, &size, &outdated);
	CHECK(nor.operations == operations && size == SIZE);
	return result;
}

static uint64_t spent(void)
{
	struct mkb_count count;

	mkb_journal_spent(&journal, &count);
	return low(&count);
}

#define LOADS(count, from, is_sound)                                                               \
	CHECK(load() == MKB_OK && spent() == (count) && state[1] == (from) &&                      \
	      journal.sound == (is_sound))
#define REFUSES() CHECK(load() == MKB_ERR_STATE)

static mkb_result save(void)
{
	const struct mkb_count base = count_of((uint8_t)spent());

	return mkb_journal_save(&journal, &flash, state, SIZE, 0, &base, 4);
}

static void must_save(void)
{
	CHECK(save() == MKB_OK);
}

/* The sectors that have been erased since the last call. */
static uint32_t erased(void)
{
	uint32_t mask = 0;

	for (uint32_t sector = 0; sector < flash.sector_count; sector++) {
		mask |= (uint32_t)(nor.erases[sector] > 0) << sector;
		nor.erases[sector] = 0;
	}
	return mask;
}

static mkb_result create(void)
{
	return mkb_journal_create(&journal, &flash, SIZE);
}

static void creating(void)
{
	ring_of(3);
	CHECK(create() == MKB_ERR_SPACE && mkb_journal_fit(&flash, SIZE) == MKB_ERR_PARTITION);
	ring_of(4);
	CHECK(load() == MKB_ERR_BLANK && mkb_journal_fit(&flash, 1904) == MKB_OK);
	CHECK(mkb_journal_fit(&flash, 1905) == MKB_ERR_PARTITION);

	/* A whole checkpoint could be in any two sectors that cannot be read, but not in one. */
	for (uint32_t mask = 1; mask < 16; mask++) {
		const bool several = __builtin_popcount(mask) > 1;

		hide(mask);
		REFUSES();
		CHECK(create() == (several ? MKB_ERR_OCCUPIED : MKB_OK));
		CHECK(mkb_journal_erase(&flash) == (several ? MKB_ERR_FLASH : MKB_OK));
	}
	hide(0);
	CHECK(create() == MKB_OK && save() == MKB_OK && journal.sound && journal.needed == 0xC);
	CHECK(journal.sequence == 2 && journal.laps == 1 && create() == MKB_ERR_OCCUPIED);

	/* Another version's header is neither mounted past nor overwritten. */
	set_header_byte(0, 1, 9);
	REFUSES();
	for (uint32_t sector = 1; sector < 4; sector++) {
		nor_wipe_sector(sector);
	}
	CHECK(create() == MKB_ERR_OCCUPIED && mkb_journal_misfit(&flash) == MKB_ERR_STATE);
}

static void unsupported_flash(void)
{
	uint8_t note[4] = {0};

	healthy(4);
	LOADS(6, 2, true);
	journal.retired = 1;
	flash.write_size = 3;
	nor.operations = 0;
	CHECK(mkb_journal_fit(&flash, SIZE) == MKB_ERR_GEOMETRY);
	CHECK(mkb_journal_misfit(&flash) == MKB_ERR_STATE);
	CHECK(!mkb_journal_read_note(&journal, &flash, 0, note, sizeof(note)));
	mkb_journal_write_note(&journal, &flash, 0, note, sizeof(note));
	mkb_journal_erase_retired(&journal, &flash, 1);
	mkb_journal_recount(&journal, &flash);
	CHECK(!mkb_journal_spend(&journal, &flash) && spent() == 6);
	CHECK(save() == MKB_ERR_SPACE && create() == MKB_ERR_SPACE && load() == MKB_ERR_SPACE);
	CHECK(mkb_journal_erase(&flash) == MKB_ERR_SPACE && nor.operations == 0);
}

static void loading(void)
{
	size_t size = SIZE - 1;

	healthy(8);
	CHECK(mkb_journal_load(&journal, &flash, state, &size, &outdated) == MKB_ERR_SPACE);
	LOADS(6, 2, true);
	size = SIZE + 1;
	CHECK(mkb_journal_load(&journal, &flash, signer.memory, &size, &outdated) == MKB_OK);
	CHECK(size == SIZE && journal.room == 1024 - 32 - 80);
	CHECK(!outdated && journal.sequence == 2 && journal.laps == 2 && journal.retired == 0);
	CHECK(journal.needed == 0xC && journal.last == 3 && journal.omitted == 0);
	hide(0x80);
	LOADS(6, 2, true);
	CHECK(journal.sequence == 2 + 256);

	/* Whatever is missing, a new checkpoint is due. */
	healthy(8);
	nor.bytes[2048] ^= 1;
	LOADS(6, 2, false);
	healthy(8);
	nor.bytes[mark_at(3, 2)] ^= 1;
	LOADS(7, 2, false);
	healthy(8);
	nor_wipe_sector(1);
	LOADS(6, 2, false);
	for (unsigned int count = 0; count <= 4; count++) {
		ring_of(5);
		put(3, 0, 0, 4, OPENED | CLOSED);
		put(0, 1, 4, count, OPENED);
		LOADS(4 + count, 1, true);
		nor.bytes[mark_at(1, 4)] = 0;
		LOADS(4 + count, 1, true);
	}
	healthy(8);
	memset(nor.bytes + mark_at(3, 0), 0xFF, 8);
	nor.bytes[mark_at(3, 0)] ^= 1;
	LOADS(5, 2, false);
	CHECK(mkb_mark_set(&sectors, 3, 3));
	LOADS(8, 2, true);

	/* What lies before the first mark is no mark. */
	ring_of(4);
	put(0, 1, 4, 0, OPENED);
	at_read(mark_at(1, 0) - 4, "B");
	LOADS(4, 1, false);

	/* The only checkpoint has the number 0. */
	ring_of(4);
	put(0, 0, 0, 1, OPENED);
	LOADS(1, 0, false);

	/* A header whose run does not fit into the ring. */
	for (uint32_t sector = 0; sector < 4; sector += 2) {
		healthy(4);
		set_header_byte(sector, 11, 0xE);
		damage_state(2);
		REFUSES();
		CHECK(mkb_journal_erase(&flash) == MKB_OK && load() == MKB_ERR_BLANK);
	}
}

static void falling_back(void)
{
	healthy(8);
	damage_state(2);
	LOADS(8, 1, false);
	CHECK(outdated && journal.needed == 0x3 && journal.last == 3 && journal.laps == 1);
	damage_state(0);
	REFUSES();
	put(6, 0, 0, 0, OPENED | CLOSED);
	LOADS(8, 0, false);
	set_header_byte(0, 27, SIZE + 8);
	REFUSES();
	set_header_byte(0, 27, SIZE - 8);
	REFUSES();

	ring_of(4);
	put(0, 1, 0, 0, OPENED);
	set_header_byte(0, 27, 0);
	CHECK(mkb_journal_load(&journal, &flash, state, &(size_t){SIZE}, &outdated) ==
	      MKB_ERR_STATE);

	/* The state in use has its own form. */
	healthy(8);
	LOADS(6, 2, true);
	CHECK(mkb_journal_save(&journal, &flash, state, SIZE, 16, &journal.base, 4) == MKB_OK);
	CHECK(load() == MKB_OK && journal.omitted == 16);
	damage_state(4);
	CHECK(load() == MKB_OK && journal.omitted == 0);

	/* What is omitted needs memory too. */
	for (unsigned int omitted = 16; omitted <= SIZE; omitted += SIZE - 16) {
		CHECK(mkb_journal_save(&journal, &flash, state, SIZE, omitted, &journal.base, 4) ==
		      MKB_OK);
		CHECK(mkb_journal_load(&journal, &flash, state, &(size_t){SIZE - 1}, &outdated) ==
		      MKB_ERR_SPACE);
		CHECK(load() == MKB_OK && journal.omitted == omitted);
	}
}

static void closing(void)
{
	static const struct {
		const char *reads;
		bool set;
		mkb_result result;
	} votes[] = {
		{"SS", false, MKB_OK},           {"SSS", false, MKB_ERR_STATE},
		{"S.S.S", false, MKB_ERR_STATE}, {"BB", true, MKB_ERR_STATE},
		{"BBB", true, MKB_OK},
	};

	for (size_t i = 0; i < COUNT(votes); i++) {
		healthy(8);
		CHECK(!votes[i].set || mkb_mark_set(&sectors, 3, MKB_MARK_CLOSED));
		at_read(mark_at(3, MKB_MARK_CLOSED), votes[i].reads);
		CHECK(load() == votes[i].result);
	}

	healthy(8);
	at_read(mark_at(3, MKB_MARK_CLOSED), "FFFFFFFFF");
	LOADS(6, 2, true);

	/* The mark is its own if the state is intact or the sector has its header. */
	healthy(8);
	CHECK(mkb_mark_set(&sectors, 3, MKB_MARK_CLOSED));
	damage_state(2);
	REFUSES();
	nor.bytes[3072] ^= 1;
	LOADS(8, 1, false);
	damage_state(2);
	REFUSES();

	/* If it is not, or cannot be read, no two unreadable sectors may hide a successor. */
	healthy(8);
	hide(0x08);
	LOADS(8, 1, false);
	hide(0x18);
	REFUSES();
	nor.bytes[3072] ^= 1;
	damage_state(2);
	hide(0x10);
	LOADS(8, 1, false);
	hide(0x30);
	REFUSES();

	/* Unless both are its own. */
	ring_of(8);
	CHECK(mkb_journal_create(&journal, &flash, 2000) == MKB_OK);
	CHECK(mkb_journal_save(&journal, &flash, signer.memory, 2000, 0, &journal.base, 4) ==
	      MKB_OK);
	hide(0x30);
	CHECK(mkb_journal_load(&journal, &flash, signer.memory, &(size_t){2000}, &outdated) ==
	      MKB_OK);

	/* A placeholder's marks are those of the checkpoint that it is part of. */
	for (uint8_t first = 3; first <= 4; first++) {
		ring_of(4);
		put((first + 2) % 4, 1, 0, 4, OPENED | CLOSED);
		put(first, 2, 4, 0, OPENED | CLOSED);
		damage_state(first % 4);
		CHECK(load() == (first == 4 ? MKB_OK : MKB_ERR_STATE));
	}
}

/* Two successors take four sectors. */
static void hidden_successors(void)
{
	healthy(9);
	hide(0x070);
	LOADS(6, 2, true);
	hide(0x170);
	REFUSES();
	set_header_byte(2, 10, 1);
	LOADS(6, 2, true);
	CHECK(journal.retired == 0x100);

	/* Cuts alone can leave that many, while the newest is intact and was never opened. */
	ring_of(9);
	put(0, 1, 0, 4, OPENED);
	put(2, 2, 4, 0, 0);
	hide(0x1F0);
	LOADS(4, 2, false);
	damage_state(2);
	REFUSES();
	damage_state(2);
	nor.bytes[mark_at(3, MKB_MARK_OPENED)] ^= 1;
	REFUSES();
}

static void unopened(void)
{
	/* The last one that was opened went on: its base and its marks, and the count or 0. */
	static const uint8_t cases[][3] = {{0, 3, 4}, {2, 2, 4}, {2, 3, 5}, {4, 4, 8}, {5, 0, 0}};

	for (size_t i = 0; i < COUNT(cases); i++) {
		ring_of(8);
		put(0, 1, cases[i][0], cases[i][1], OPENED);
		put(2, 2, 0, 0, 0);
		put(4, 3, 4, 0, 0);
		CHECK(cases[i][2] ? load() == MKB_OK && spent() == cases[i][2] && !journal.sound
				  : load() == MKB_ERR_STATE);
	}
	put(0, 1, 4, 4, OPENED);
	set_header_byte(4, 3, 3);
	REFUSES();

	/* Marks do not count in a sector without the header, or in a run that does not fit. */
	put(4, 3, 4, 0, 0);
	nor.bytes[1024] ^= 1;
	LOADS(4, 3, false);
	nor.bytes[1024] ^= 1;
	set_header_byte(0, 11, 0xFD);
	LOADS(4, 3, false);
}

static void spending(void)
{
	healthy(8);
	LOADS(6, 2, true);
	mkb_journal_recount(&journal, &flash);
	CHECK(journal.sound && mkb_journal_spend(&journal, &flash) && spent() == 7);
	LOADS(7, 2, true);
	nor.bytes[mark_at(3, 3)] ^= 1;
	journal.retired = 0x80;
	CHECK(!mkb_journal_spend(&journal, &flash) && spent() == 7);
	CHECK(!journal.sound && journal.retired == 0x88);
	journal.sound = true;
	for (int again = 0; again < 2; again++) {
		mkb_journal_recount(&journal, &flash);
		CHECK(!journal.sound && spent() == 8);
	}
}

static void saving(void)
{
	/* Round the ring, with nothing erased but each new run. */
	healthy(5);
	LOADS(6, 2, true);
	for (uint32_t first = 4, laps = 2; first < 14; first += 2) {
		erased();
		CHECK(save() == MKB_OK && journal.sound && spent() == 6);
		CHECK(erased() == (1U << first % 5 | 1U << (first + 1) % 5));
		laps += first % 5 == 4 || first % 5 == 0;
		LOADS(6, 2, true);
		CHECK(journal.laps == laps && journal.sequence == first / 2 + 1);
	}

	/* A sound journal has no need to look for unclosed checkpoints. Any other has. */
	for (int sound = 0; sound < 2; sound++) {
		healthy(11);
		put(8, 0, 0, 0, OPENED);
		hide(1 << 10);
		LOADS(6, 2, true);
		journal.sound = sound;
		erased();
		CHECK(save() == MKB_OK && erased() == (sound ? 0x030U : 0x730U));
	}

	/* Each failure retires its sector. If it was a mark's, two checkpoints are written. */
	for (int failure = 0; failure < 3; failure++) {
		const uint32_t offsets[] = {5 * 1024, mark_at(3, MKB_MARK_CLOSED),
					    mark_at(5, MKB_MARK_OPENED)};
		const uint32_t last[] = {6, 7, 7}, erases[] = {0x370, 0x3FC, 0x3F0};

		healthy(11);
		put(8, 0, 0, 0, OPENED);
		LOADS(6, 2, true);
		at_write(offsets[failure], "F");
		erased();
		CHECK(save() == MKB_OK && journal.last == last[failure]);
		CHECK(erased() == erases[failure]);
		LOADS(6, 2, true);
		CHECK(journal.retired == 1U << offsets[failure] / 1024 && journal.sequence == 4);
	}

	/* A first attempt that left a header needs no placeholder. */
	ring_of(6);
	at_write(1024, "F");
	CHECK(create() == MKB_OK && save() == MKB_OK && journal.sequence == 3);

	/* What is left of the ring is shorter than a run. */
	healthy(4);
	LOADS(6, 2, true);
	journal.retired = 0xD;
	CHECK(save() == MKB_OK && journal.needed == 0x3);

	/* Retired sectors get one more try, and the state in use is never given up for room. */
	healthy(4);
	LOADS(6, 2, true);
	at_erase(0, "F");
	CHECK(save() == MKB_OK && journal.retired == 0);
	at_erase(2048, "FF");
	erased();
	CHECK(save() == MKB_ERR_FLASH && !journal.sound && erased() == 0);
	LOADS(6, 2, true);
}

/* The fallback is spared, wherever it lies, and the damaged checkpoint's count outlasts any cut. */
static void recovering(void)
{
	/* The placeholder's sector, for the damaged one's headers that are lost, or unreadable. */
	static const uint8_t cases[][3] = {{0, 0, 2}, {2, 0, 2}, {3, 0, 3}, {0, 3, 2}};

	for (size_t i = 0; i < COUNT(cases); i++) {
		const uint8_t *placeholder;

		healthy(4);
		damage_state(2);
		nor.bytes[1024 * cases[i][0]] ^= cases[i][0] != 0;
		LOADS(8, 1, false);
		at_read(1024 * cases[i][1], cases[i][1] ? "FFF" : "");
		erased();
		CHECK(cut(must_save, 1, AFTER) && erased() == 1U << cases[i][2]);
		placeholder = nor.bytes + 1024 * cases[i][2];
		CHECK(placeholder[2] == 4 + 2 && placeholder[7] == 3);
		LOADS(8, 1, false);

		/* Now the placeholder is the only copy. */
		CHECK(cut(must_save, 1, AFTER) && erased() == 1U << (cases[i][2] ^ 1));
		LOADS(8, 1, false);
		must_save();
		LOADS(8, 1, true);
	}

	/* It takes the mounted count, and goes back and forth with each cut. */
	for (uint8_t first = 0; first < 2; first++) {
		ring_of(4 + first);
		put(first + 2, 1, 0, 4, OPENED | CLOSED);
		put(first, 2, 4, 2, OPENED);
		damage_state(first);
		nor.bytes[1024] ^= first == 0;
		for (uint32_t round = 1 - first; round < 4; round++) {
			const uint8_t *placeholder = nor.bytes + 1024 * (round % 2);

			CHECK(load() == MKB_OK && !journal.sound);
			journal.slots = (uint8_t)(5 + round);
			journal.retired = 0x100U << round;
			erased();
			CHECK(cut(must_save, 1, AFTER) && erased() == 1U << round % 2);
			CHECK(placeholder[3] == 5 + round && placeholder[10] == 1U << round);
		}
	}

	/* The only copy is overwritten rather than the marks. */
	healthy(4);
	damage_state(2);
	LOADS(8, 1, false);
	at_read(3 * 1024, "FFF");
	must_save();
	CHECK(journal.laps == 3 && journal.retired == 0);
	ring_of(4);
	put(2, 1, 0, 4, OPENED | CLOSED);
	put(0, 2, 4, 2, OPENED);
	damage_state(0);
	LOADS(8, 1, false);
	at_read(1024, "FFF");
	erased();
	CHECK(cut(must_save, 1, AFTER) && erased() == 1U << 0);

	/* The last run that is tried starts in the damaged one's last sector. */
	healthy(4);
	damage_state(2);
	LOADS(8, 1, false);
	journal.last = 2;
	must_save();
	CHECK(journal.laps == 2);

	/* With room, there is no placeholder. */
	healthy(6);
	damage_state(2);
	LOADS(8, 1, false);
	CHECK(save() == MKB_OK && journal.sequence == 4 && journal.needed == 0x3);

	/* The fallback lies just after the damaged one. */
	ring_of(6);
	put(2, 1, 0, 4, OPENED | CLOSED);
	put(0, 2, 4, 2, OPENED);
	damage_state(0);
	LOADS(8, 1, false);
	erased();
	at_write(4 * 1024 + 32, "FFFF");
	nor.faults[0] = nor.faults[1] = ERASE_FAILS;
	CHECK(save() == MKB_ERR_FLASH && (erased() & 0xC) == 0);
	LOADS(8, 1, false);

	/* One of the damaged one's sectors cannot be used either. */
	ring_of(5);
	put(3, 1, 0, 4, OPENED | CLOSED);
	put(0, 2, 4, 2, OPENED);
	damage_state(0);
	LOADS(8, 1, false);
	nor.faults[0] = ERASE_FAILS;
	CHECK(save() == MKB_OK);
	CHECK(load() == MKB_OK && spent() == 8);

	/* Every header has gone out of sight since the mount. */
	healthy(4);
	damage_state(2);
	LOADS(8, 1, false);
	hide(0xF);
	CHECK(save() == MKB_ERR_FLASH && journal.sequence == 4);
}

static void erase(void)
{
	CHECK(mkb_journal_erase(&flash) == MKB_OK);
}

static void erasing(void)
{
	for (uint8_t first = 0; first < 5; first++) {
		ring_of(5);
		put(first, 1, 0, 0, OPENED);
		erased();
		CHECK(cut(erase, 3, AFTER));
		CHECK(erased() == (0x1FU ^ 1U << (first + 1) % 5));
		CHECK(mkb_journal_erase(&flash) == MKB_OK && erased() == 0x1F);
	}
	/* Without a checkpoint it ends at sector 0, and one header is enough to tell. */
	ring_of(5);
	CHECK(cut(erase, 3, AFTER) && erased() == 0x1E);
	put(0, 1, 0, 0, OPENED);
	nor.bytes[1024] ^= 1;
	erased();
	CHECK(cut(erase, 3, AFTER) && erased() == 0x1D);
	put(0, 1, 0, 0, OPENED);
	set_header_byte(0, 11, 0x1B);
	erased();
	CHECK(cut(erase, 3, AFTER) && erased() == 0x1E);
	nor.operations = 0;
	CHECK(mkb_journal_erase(&flash) == MKB_OK && nor.operations == 5);

	healthy(8);
	LOADS(6, 2, true);
	journal.retired = 0x1E1;
	erased();
	at_erase(0, "F");
	mkb_journal_erase_retired(&journal, &flash, 0x1B1);
	CHECK(erased() == 0xA0);
	mkb_journal_erase_retired(&journal, &flash, 0x01);
	CHECK(erased() == 0x01);
}

static void notes(void)
{
	const uint32_t first = 4096 - 80 - 8;
	uint8_t note[8];

	healthy(4);
	LOADS(6, 2, true);
	for (uint8_t slot = 0; slot < 5; slot++) {
		const long operations = nor.operations;

		CHECK(!mkb_journal_read_note(&journal, &flash, slot, note, 8));
		for (int again = 0; again < 2; again++) {
			memset(note, slot + again, 8);
			mkb_journal_write_note(&journal, &flash, slot, note, 8);
		}
		CHECK(nor.operations - operations == (slot < 3));
		CHECK(mkb_journal_read_note(&journal, &flash, slot, note, 8) == (slot < 3));
		CHECK(slot >= 3 || (note[7] == slot && nor.bytes[first - 8 * slot] == slot));
	}
	at_read(first, ".FFF");
	CHECK(!mkb_journal_read_note(&journal, &flash, 0, note, 8));
	at_read(first, "BB");
	mkb_journal_write_note(&journal, &flash, 0, note, 8);

	healthy(4);
	LOADS(6, 2, true);
	nor.operations = 0;
	journal.room = 15;
	mkb_journal_write_note(&journal, &flash, 1, note, 8);
	journal.sound = false;
	mkb_journal_write_note(&journal, &flash, 0, note, 8);
	CHECK(nor.operations == 0);
	journal.sound = true;
	at_read(first, "...S");
	mkb_journal_write_note(&journal, &flash, 0, note, 8);
	CHECK(nor.operations == 1);
}

static void misfits(void)
{
	for (uint8_t sector = 0; sector < 4; sector++) {
		ring_of(4);
		CHECK(mkb_journal_misfit(&flash) == MKB_ERR_STATE);
		put(sector, 1, 0, 0, OPENED);
		CHECK(mkb_journal_misfit(&flash) == MKB_ERR_STATE);
		nor_wipe_sector((sector + 1U) % 4);
		mend_header(sector, 5);
		CHECK(mkb_journal_misfit(&flash) == MKB_ERR_PARTITION);
	}
}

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
	{"creating", creating},       {"unsupported-flash", unsupported_flash},
	{"loading", loading},         {"falling-back", falling_back},
	{"closing", closing},         {"hidden-successors", hidden_successors},
	{"unopened", unopened},       {"spending", spending},
	{"saving", saving},           {"recovering", recovering},
	{"erasing", erasing},         {"notes", notes},
	{"misfits", misfits},         {"mounting", mounting},
	{"signing", signing},         {"giving-up", giving_up},
	{"overwriting", overwriting}, {NULL, NULL},
};

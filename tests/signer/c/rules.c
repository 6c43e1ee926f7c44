/* SPDX-License-Identifier: Apache-2.0 */

/* Each rule of docs/internals/journal.md, at its edge. */

#include "ring.h"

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

const struct scenario scenarios[] = {
	{"creating", creating}, {"unsupported-flash", unsupported_flash},
	{"loading", loading},   {"falling-back", falling_back},
	{"closing", closing},   {"hidden-successors", hidden_successors},
	{"unopened", unopened}, {"spending", spending},
	{"saving", saving},     {"recovering", recovering},
	{"erasing", erasing},   {"notes", notes},
	{"misfits", misfits},   {NULL, NULL},
};

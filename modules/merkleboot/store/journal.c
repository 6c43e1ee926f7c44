/* SPDX-License-Identifier: Apache-2.0 */

#include "journal.h"

#define BIT_OF(sector) (UINT32_C(1) << (sector))
/* More numbers than one save can use up, so the next outranks whatever it left out of sight. */
#define SEQUENCE_GAP   256U

/* The outcome of reading the sectors' headers. */
struct survey {
	/* The newest valid header, and the sectors that have it. */
	struct mkb_header header;
	uint32_t copies;
	uint32_t unreadable;
	/* The sectors to leave out. Each survey adds its `copies`, so the next finds an older one.
	 */
	uint32_t seen;
	uint8_t blank;
	bool other_version;
};

/* Returns false if there is no valid header outside `found->seen`. */
static bool survey(struct survey *found, const struct mkb_sectors *sectors)
{
	*found = (struct survey){.seen = found->seen};
	for (unsigned int sector = 0; sector < sectors->count; sector++) {
		struct mkb_header header;
		enum mkb_header_kind kind;

		if ((found->seen & BIT_OF(sector)) != 0) {
			continue;
		}
		kind = mkb_header_read(sectors, sector, &header);
		if (kind == MKB_HEADER_BLANK) {
			found->blank++;
		} else if (kind == MKB_HEADER_UNREADABLE) {
			found->unreadable |= BIT_OF(sector);
		} else if (kind == MKB_HEADER_OTHER_VERSION) {
			found->other_version = true;
		} else if (kind == MKB_HEADER_VALID && header.sequence >= found->header.sequence) {
			if (found->copies == 0 || header.sequence > found->header.sequence) {
				found->header = header;
				found->copies = 0;
			}
			found->copies |= BIT_OF(sector);
		}
	}
	found->seen |= found->copies;
	return found->copies != 0;
}

static bool has_several(uint32_t sectors)
{
	return (sectors & (sectors - 1)) != 0;
}

/* Whether a whole checkpoint could be among the sectors that cannot be read. */
static bool may_hide_checkpoint(const struct survey *found)
{
	return has_several(found->unreadable);
}

static bool holds_key(const struct mkb_sectors *sectors)
{
	struct survey found = {.seen = 0};

	return survey(&found, sectors) || may_hide_checkpoint(&found) || found.other_version;
}

static bool is_placeholder(const struct mkb_sectors *sectors, const struct mkb_header *header)
{
	return header->first >= sectors->count;
}

/* Whether the surveyed checkpoint's last sector has its header, so that the marks are its own. */
static bool owns_marks(const struct mkb_sectors *sectors, const struct survey *found,
		       const struct mkb_run *run)
{
	return (found->copies & BIT_OF(run->last)) != 0 && !is_placeholder(sectors, &found->header);
}

/* Whether this mark of the surveyed checkpoint is surely set. Fills in `run`. */
static bool has_mark(const struct mkb_sectors *sectors, const struct survey *found,
		     struct mkb_run *run, unsigned int mark)
{
	return mkb_run_find(run, sectors, &found->header) && owns_marks(sectors, found, run) &&
	       mkb_mark_is(sectors, run->last, mark, MKB_MARK_SET);
}

static mkb_result fit(struct mkb_sectors *sectors, const struct mkb_flash *flash,
		      uint32_t state_size)
{
	if (!mkb_sectors_open(sectors, flash)) {
		return MKB_ERR_GEOMETRY;
	}
	return mkb_run_length(sectors, state_size) > sectors->count / 2 ? MKB_ERR_PARTITION
									: MKB_OK;
}

mkb_result mkb_journal_fit(const struct mkb_flash *flash, uint32_t state_size)
{
	struct mkb_sectors sectors;

	return fit(&sectors, flash, state_size);
}

mkb_result mkb_journal_misfit(const struct mkb_flash *flash)
{
	mkb_result result = MKB_ERR_STATE;
	struct mkb_sectors sectors;

	if (mkb_sectors_open(&sectors, flash) && !holds_key(&sectors)) {
		for (unsigned int sector = 0; result == MKB_ERR_STATE && sector < sectors.count;
		     sector++) {
			result = mkb_header_misfit(&sectors, sector);
		}
	}
	return result;
}

mkb_result mkb_journal_create(struct mkb_journal *journal, const struct mkb_flash *flash,
			      uint32_t state_size)
{
	struct mkb_sectors sectors;

	if (fit(&sectors, flash, state_size) != MKB_OK) {
		return MKB_ERR_SPACE;
	}
	if (holds_key(&sectors)) {
		return MKB_ERR_OCCUPIED;
	}
	*journal = (struct mkb_journal){.last = (uint8_t)(sectors.count - 1)};
	return MKB_OK;
}

/* Makes `header`'s checkpoint the newest, with all of its slots spent until more is known. */
static void adopt(struct mkb_journal *journal, const struct mkb_sectors *sectors,
		  const struct mkb_header *header, const struct mkb_run *run)
{
	journal->room = mkb_checkpoint_room(sectors, header, run);
	journal->omitted = header->omitted;
	journal->base = header->base;
	journal->sequence = header->sequence;
	journal->needed = run->mask;
	journal->last = run->last;
	journal->slots = journal->used = header->slots;
	journal->sound = false;
}

/*
 * A checkpoint that could be neither closed nor erased got two successors before anything more was
 * spent. Whether as many sectors as those take are unreadable. With ECC, cuts alone can tear that
 * many, but only while no checkpoint is opened.
 */
static bool may_hide_successors(const struct mkb_sectors *sectors, const struct survey *found,
				const struct mkb_run *run, bool intact)
{
	unsigned int count = 0;

	for (uint32_t rest = found->unreadable & ~found->header.retired; rest; rest &= rest - 1) {
		count++;
	}
	return count >= 2U * run->length &&
	       !(intact && mkb_mark_is(sectors, run->last, MKB_MARK_OPENED, MKB_MARK_BLANK));
}

/*
 * If the newest checkpoint in sight is closed, there is no telling how far its successors got. The
 * marks in its last sector are its own if that sector has its header, or if its state is `intact`.
 */
static bool may_be_closed(const struct mkb_sectors *sectors, const struct survey *found,
			  const struct mkb_run *run, bool intact)
{
	enum mkb_mark_value closed = MKB_MARK_UNREADABLE;

	if (intact || owns_marks(sectors, found, run)) {
		/* Neither answer is harmless, so the first to be given often enough counts. */
		uint8_t votes[MKB_MARK_UNREADABLE + 1] = {0};

		do {
			closed = mkb_mark_read(sectors, run->last, MKB_MARK_CLOSED);
		} while (++votes[closed] < MKB_READS);
	}
	if (closed == MKB_MARK_UNREADABLE) {
		return may_hide_checkpoint(found) && (found->unreadable & ~run->mask) != 0;
	}
	return closed == MKB_MARK_SET || may_hide_successors(sectors, found, run, intact);
}

/* The first mark from `mark` on that is surely blank, or else `slots`. */
static uint8_t next_blank(const struct mkb_sectors *sectors, unsigned int last, uint8_t mark,
			  uint8_t slots)
{
	while (mark < slots && !mkb_mark_is(sectors, last, mark, MKB_MARK_BLANK)) {
		mark++;
	}
	return mark;
}

/* Marks are set in order, so only the first that seems blank has to be read again. */
static uint8_t count_marks(const struct mkb_sectors *sectors, unsigned int last, uint8_t slots)
{
	uint8_t used = slots;

	while (used > 0 && mkb_mark_read(sectors, last, used - 1U) == MKB_MARK_BLANK) {
		used--;
	}
	return next_blank(sectors, last, used, slots);
}

/*
 * Whether the newest checkpoint has all its headers, its count rests on a mark that will stay set,
 * and the one before it is closed.
 */
static bool is_sound(const struct mkb_journal *journal, const struct mkb_sectors *sectors,
		     const struct survey *found)
{
	const unsigned int before = (found->header.first + sectors->count - 1U) % sectors->count;

	return found->copies == journal->needed &&
	       (journal->used == 0 ||
		mkb_mark_is(sectors, journal->last, journal->used - 1U, MKB_MARK_SET)) &&
	       mkb_mark_read(sectors, before, MKB_MARK_CLOSED) == MKB_MARK_SET;
}

/*
 * A checkpoint that was never opened may have been out of sight at some mount, while the last one
 * that was opened went on spending. Returns false if that one started later, or got past the
 * newest's slots.
 */
static bool count_predecessor(struct mkb_journal *journal, const struct mkb_sectors *sectors,
			      struct survey *found, struct mkb_run *run)
{
	struct mkb_count spent;

	do {
		if (!survey(found, sectors)) {
			return true;
		}
	} while (!has_mark(sectors, found, run, MKB_MARK_OPENED));
	if (mkb_count_less(&journal->base, &found->header.base)) {
		return false;
	}
	mkb_count_add(&found->header.base, count_marks(sectors, run->last, found->header.slots), 0);
	for (; journal->used <= journal->slots; journal->used++) {
		mkb_journal_spent(journal, &spent);
		if (!mkb_count_less(&spent, &found->header.base)) {
			return true;
		}
	}
	return false;
}

mkb_result mkb_journal_load(struct mkb_journal *journal, const struct mkb_flash *flash,
			    uint8_t *state, size_t *size, bool *outdated)
{
	struct survey found = {.seen = 0};
	struct mkb_sectors sectors;
	struct mkb_run run;
	bool intact;

	if (!mkb_sectors_open(&sectors, flash)) {
		return MKB_ERR_SPACE;
	}
	if (!survey(&found, &sectors)) {
		return found.blank == sectors.count ? MKB_ERR_BLANK : MKB_ERR_STATE;
	}
	if (found.other_version || !mkb_run_find(&run, &sectors, &found.header)) {
		return MKB_ERR_STATE;
	}
	if (found.header.omitted > *size || found.header.stored > *size - found.header.omitted) {
		return MKB_ERR_SPACE;
	}
	*size = (size_t)(found.header.stored + found.header.omitted);
	adopt(journal, &sectors, &found.header, &run);
	journal->retired = found.header.retired;
	if (found.unreadable != 0) {
		journal->sequence += SEQUENCE_GAP;
	}

	intact = mkb_checkpoint_read(&sectors, &found.header, &run, state, &journal->laps);
	if (may_be_closed(&sectors, &found, &run, intact)) {
		return MKB_ERR_STATE;
	}
	*outdated = !intact;
	if (intact) {
		journal->used = count_marks(&sectors, run.last, journal->slots);
		if (!mkb_mark_is(&sectors, run.last, MKB_MARK_OPENED, MKB_MARK_SET)) {
			return count_predecessor(journal, &sectors, &found, &run) ? MKB_OK
										  : MKB_ERR_STATE;
		}
		journal->sound = is_sound(journal, &sectors, &found);
		return MKB_OK;
	}
	do {
		if (!survey(&found, &sectors) || found.header.stored > *size ||
		    found.header.omitted != *size - found.header.stored ||
		    !mkb_run_find(&run, &sectors, &found.header)) {
			return MKB_ERR_STATE;
		}
	} while (!mkb_checkpoint_read(&sectors, &found.header, &run, state, &journal->laps));
	journal->needed = run.mask;
	journal->omitted = found.header.omitted;
	return MKB_OK;
}

/* False before the first checkpoint, and if the state in use is an older one's. */
static bool newest_is_intact(const struct mkb_journal *journal)
{
	return (journal->needed & BIT_OF(journal->last)) != 0;
}

/* Finds the first run after the newest checkpoint that spares the state in use. */
static bool place(const struct mkb_journal *journal, const struct mkb_sectors *sectors,
		  struct mkb_header *header, struct mkb_run *run)
{
	header->retired = journal->retired;
	for (unsigned int i = 1; i <= sectors->count; i++) {
		header->first = (uint8_t)((journal->last + i) % sectors->count);
		if (mkb_run_find(run, sectors, header) && (run->mask & journal->needed) == 0) {
			return true;
		}
	}
	return false;
}

/* The first position in the run whose sector is not among `avoided`, or else the run's length. */
static unsigned int first_outside(const struct mkb_run *run, uint32_t avoided)
{
	unsigned int position = 0;

	while (position < run->length && (avoided & BIT_OF(run->sector[position])) != 0) {
		position++;
	}
	return position;
}

/*
 * In a small ring, the only room may be that of the damaged checkpoint whose header holds the
 * count. One sector then gets a placeholder for that header before the others are erased. It is not
 * the sector with the marks: if the damage passes, a cut erase could leave a good state with too
 * few. Nor, if there is a choice, is it the header's only copy.
 */
static uint32_t write_run(struct mkb_journal *journal, const struct mkb_sectors *sectors,
			  struct mkb_header *header, const struct mkb_run *run,
			  const uint8_t *state, uint32_t laps)
{
	struct mkb_placeholder placeholder = {NULL, 0};
	struct survey found = {.seen = 0};

	if (journal->needed != 0 && !newest_is_intact(journal) && survey(&found, sectors) &&
	    ((found.copies | BIT_OF(journal->last)) & run->mask) != 0) {
		const uint32_t only_copy = has_several(found.copies) ? 0 : found.copies;
		uint32_t marks = 0;

		if (!is_placeholder(sectors, &found.header)) {
			marks = (found.copies | found.unreadable) & BIT_OF(journal->last);
		}
		/* The count is the one that was mounted: this survey may have missed a header. */
		found.header = *header;
		found.header.base = journal->base;
		found.header.slots = journal->slots;
		found.header.first = (uint8_t)(header->first + sectors->count);
		found.header.sequence = ++journal->sequence;
		placeholder.header = &found.header;
		placeholder.position = first_outside(run, marks | only_copy);
		if (placeholder.position == run->length) {
			placeholder.position = first_outside(run, marks);
		}
	}
	/* Even a failed attempt may leave a header, so it uses up its number. */
	header->sequence = ++journal->sequence;
	return mkb_checkpoint_write(sectors, header, run, state, laps, &placeholder);
}

/* One that fails does not stop the rest. */
static void erase_sectors(const struct mkb_sectors *sectors, uint32_t mask)
{
	for (unsigned int sector = 0; sector < sectors->count; sector++) {
		if ((mask & BIT_OF(sector)) != 0) {
			const bool erased = mkb_sectors_erase(sectors, sector);

			(void)erased;
		}
	}
}

/*
 * Erases each checkpoint outside `kept` that is not closed, and each sector that could hide one.
 * may_hide_successors() guards what stays.
 */
static void erase_unclosed(const struct mkb_sectors *sectors, uint32_t kept, struct mkb_run *run)
{
	struct survey found = {.seen = kept};

	while (survey(&found, sectors)) {
		if (!has_mark(sectors, &found, run, MKB_MARK_CLOSED)) {
			erase_sectors(sectors, found.copies);
		}
	}
	erase_sectors(sectors, found.unreadable);
}

/* Sets a mark of the newest checkpoint that should be blank, or else retires its sector. */
static bool set_or_retire(struct mkb_journal *journal, const struct mkb_sectors *sectors,
			  unsigned int mark)
{
	if (mkb_mark_is(sectors, journal->last, mark, MKB_MARK_BLANK) &&
	    mkb_mark_set(sectors, journal->last, mark)) {
		return true;
	}
	journal->retired |= BIT_OF(journal->last);
	return false;
}

mkb_result mkb_journal_save(struct mkb_journal *journal, const struct mkb_flash *flash,
			    const uint8_t *state, uint32_t state_size, unsigned int omitted,
			    const struct mkb_count *base, unsigned int slots)
{
	struct mkb_header header = {
		.base = *base,
		.stored = state_size - omitted,
		.omitted = (uint16_t)omitted,
		.slots = (uint8_t)slots,
	};
	bool older_are_closed = journal->sound, retired_were_retried = false;
	struct mkb_sectors sectors;
	struct mkb_run run;

	if (!mkb_sectors_open(&sectors, flash)) {
		return MKB_ERR_SPACE;
	}
	for (journal->sound = false; !journal->sound; older_are_closed = false) {
		const uint32_t previous = journal->needed;
		uint32_t laps, failed;
		bool closed;

		if (!place(journal, &sectors, &header, &run)) {
			/* Some may have been retired for a passing fault. */
			if (retired_were_retried) {
				return MKB_ERR_FLASH;
			}
			retired_were_retried = true;
			journal->retired = 0;
			continue;
		}
		laps = journal->laps + (run.last <= journal->last);
		failed = write_run(journal, &sectors, &header, &run, state, laps);
		if (failed != 0) {
			journal->retired |= failed;
			continue;
		}
		closed = newest_is_intact(journal) &&
			 set_or_retire(journal, &sectors, MKB_MARK_CLOSED);
		adopt(journal, &sectors, &header, &run);
		journal->laps = laps;
		journal->used = 0;

		/*
		 * A checkpoint is opened only if the one before it is intact and closed, and no
		 * other can be mounted. Otherwise it becomes that one, for the next.
		 */
		if (closed) {
			if (!older_are_closed) {
				erase_unclosed(&sectors, previous | journal->needed, &run);
			}
			journal->sound = set_or_retire(journal, &sectors, MKB_MARK_OPENED);
		}
	}
	return MKB_OK;
}

void mkb_journal_recount(struct mkb_journal *journal, const struct mkb_flash *flash)
{
	const uint8_t used = journal->used;
	struct mkb_sectors sectors;

	if (mkb_sectors_open(&sectors, flash)) {
		journal->used = next_blank(&sectors, journal->last, used, journal->slots);
	}
	journal->sound = journal->sound && journal->used == used;
}

bool mkb_journal_spend(struct mkb_journal *journal, const struct mkb_flash *flash)
{
	struct mkb_sectors sectors;

	journal->sound = mkb_sectors_open(&sectors, flash) &&
			 set_or_retire(journal, &sectors, journal->used);
	journal->used = (uint8_t)(journal->used + journal->sound);
	return journal->sound;
}

/* Returns 0 if the slot has no note. */
static uint32_t find_note(struct mkb_sectors *sectors, const struct mkb_journal *journal,
			  const struct mkb_flash *flash, unsigned int slot, unsigned int size)
{
	return slot + 1 < journal->slots && mkb_sectors_open(sectors, flash)
		       ? mkb_note_offset(sectors, journal->room, slot, size)
		       : 0;
}

bool mkb_journal_read_note(const struct mkb_journal *journal, const struct mkb_flash *flash,
			   unsigned int slot, uint8_t *note, unsigned int size)
{
	struct mkb_sectors sectors;
	const uint32_t offset = find_note(&sectors, journal, flash, slot, size);

	return offset != 0 && !mkb_sectors_blank(&sectors, journal->last, offset, size) &&
	       mkb_sectors_read(&sectors, journal->last, offset, note, size);
}

void mkb_journal_write_note(const struct mkb_journal *journal, const struct mkb_flash *flash,
			    unsigned int slot, const uint8_t *note, unsigned int size)
{
	struct mkb_sectors sectors;
	const uint32_t offset = find_note(&sectors, journal, flash, slot, size);
	bool ok = offset != 0 && journal->sound;

	for (unsigned int i = 0; ok && i < MKB_READS; i++) {
		ok = mkb_sectors_blank(&sectors, journal->last, offset, size);
	}
	/* One that fails costs the next mount some work, and no more. */
	ok = ok && mkb_sectors_write(&sectors, journal->last, offset, note, size);
	(void)ok;
}

void mkb_journal_erase_retired(const struct mkb_journal *journal, const struct mkb_flash *flash,
			       uint32_t mask)
{
	struct mkb_sectors sectors;

	if (mkb_sectors_open(&sectors, flash)) {
		erase_sectors(&sectors, mask & journal->retired);
	}
}

mkb_result mkb_journal_erase(const struct mkb_flash *flash)
{
	struct survey found = {.seen = 0};
	struct mkb_sectors sectors;
	struct mkb_run run;
	unsigned int last = 0;

	if (!mkb_sectors_open(&sectors, flash)) {
		return MKB_ERR_SPACE;
	}
	/* The newest checkpoint goes last, or a power cut would bring an older one back to life. */
	if (survey(&found, &sectors) && mkb_run_find(&run, &sectors, &found.header)) {
		last = run.last;
	}
	for (unsigned int i = 1; i <= sectors.count; i++) {
		/* A dead sector need not stand in the next key's way. */
		const bool erased = mkb_sectors_erase(&sectors, (last + i) % sectors.count);

		(void)erased;
	}
	return holds_key(&sectors) ? MKB_ERR_FLASH : MKB_OK;
}

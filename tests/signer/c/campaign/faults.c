/* SPDX-License-Identifier: Apache-2.0 */

/* The fault model: all that can go wrong at an operation, and between two calls. */

#include "campaign.h"

#include "store/checkpoint.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* What store/sectors.c transfers at a time. */
#define CHUNK_SIZE 128U

enum refuses {
	READS = 1,
	CHANGES = 2,
};

/* Besides each enum tear. */
enum effect {
	NO_BITS = TEARS,
	ALL_BITS,
	/* The worst that an erase can do, and chance would hardly find: it reaches only these. */
	SPENDING_MARKS,
	ALL_MARKS,
};

enum report {
	SUCCESS,
	FAILURE,
	BLACKOUT,
};

static const struct change_fault {
	const char *name;
	int effect;
	enum report report;
} change_faults[] = {
	{"cut-before", NO_BITS, BLACKOUT},
	{"cut-after", ALL_BITS, BLACKOUT},
	{"cut-half-of-the-bits", HALF_OF_THE_BITS, BLACKOUT},
	{"cut-few-bits", FEW_BITS, BLACKOUT},
	{"cut-nearly-all-bits", NEARLY_ALL_BITS, BLACKOUT},
	{"cut-first-bytes", FIRST_BYTES, BLACKOUT},
	{"cut-last-bytes", LAST_BYTES, BLACKOUT},
	{"fails", NO_BITS, FAILURE},
	{"fails-half-done", HALF_OF_THE_BITS, FAILURE},
	{"fails-done", ALL_BITS, FAILURE},
	{"ignored", NO_BITS, SUCCESS},
	{"half-ignored", HALF_OF_THE_BITS, SUCCESS},
	{"cut-noise", NOISE, BLACKOUT},
	{"cut-spending-marks", SPENDING_MARKS, BLACKOUT},
	{"cut-all-marks", ALL_MARKS, BLACKOUT},
};

/* The last of those can happen only to an erase. */
#define ERASE_ONLY 3U

struct injection injection;

static uint32_t next_read, next_write;

static bool refuses(uint32_t offset, enum refuses what)
{
	const uint32_t sector = offset / nor.flash.sector_size;

	return ((world.outage[sector] | world.wear[sector]) & what) != 0;
}

static bool can_fail(uint32_t *next, uint32_t offset, size_t size)
{
	const bool follows = offset == *next && size == CHUNK_SIZE;

	*next = size == CHUNK_SIZE ? offset + CHUNK_SIZE : UINT32_MAX;
	return !follows || !injection.first_chunk_only;
}

/* A fault must do the same whenever it is replayed. */
static void seed_fault(uint32_t offset)
{
	random_state = digest_of(offset, &world, sizeof(world));
}

static bool is_all(const uint8_t *bytes, size_t size, uint8_t value)
{
	return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static int faulty_read(void *context, uint32_t offset, void *buffer, size_t size)
{
	const uint8_t erased = nor.flash.erased_value, programmed = (uint8_t)~erased;
	uint8_t *bytes = buffer;
	int error;

	if (refuses(offset, READS)) {
		return -1;
	}
	error = nor.flash.read(context, offset, buffer, size);
	if (!can_fail(&next_read, offset, size)) {
		return error;
	}
	if (!error && strikes(BAD_READ, "read-fails", offset)) {
		return -1;
	}
	if ((error || !is_all(bytes, size, erased)) && strikes(BAD_READ, "reads-blank", offset)) {
		memset(bytes, erased, size);
		return 0;
	}
	if ((error || !is_all(bytes, size, programmed)) && strikes(BAD_READ, "reads-set", offset)) {
		memset(bytes, programmed, size);
		return 0;
	}
	if (!error && strikes(BAD_READ, "reads-a-wrong-bit", offset)) {
		seed_fault(offset);
		bytes[random_below((uint32_t)size)] ^= (uint8_t)(1U << random_below(8));
	}
	return error;
}

static uint32_t mark_size(void)
{
	return nor.flash.write_size > 4 ? nor.flash.write_size : 4;
}

/* Where the marks would be in the sector that starts here. */
static uint32_t marks_of(uint32_t start)
{
	return start + nor.flash.sector_size - MKB_MARKS * mark_size();
}

/* Writes `data`, or erases if that is NULL. */
static int change(uint32_t offset, const uint8_t *data, size_t size)
{
	struct change_fault fault = {NULL, ALL_BITS, SUCCESS};

	if (refuses(offset, CHANGES)) {
		return -1;
	}
	if (!data || can_fail(&next_write, offset, size)) {
		for (size_t i = 0; i < COUNT(change_faults) - (data ? ERASE_ONLY : 0); i++) {
			if (strikes(change_faults[i].report == BLACKOUT ? CUT : BAD_WRITE,
				    change_faults[i].name, offset)) {
				fault = change_faults[i];
				break;
			}
		}
	}
	if (data && !nor_is_erased(offset, size)) {
		world.outcomes |= 1U << PROGRAMMED_TWICE;
		fault.effect = fault.effect == ALL_BITS ? NEARLY_ALL_BITS : fault.effect;
	}
	/* An erase that ran its time has not spoilt a sector that was erased already. */
	if (!data && fault.report == SUCCESS && nor_is_erased(offset, size)) {
		fault.effect = ALL_BITS;
	}
	if (fault.effect == ALL_BITS) {
		CHECK(0 == (data ? nor.flash.write(&nor, offset, data, size)
				 : nor.flash.erase(&nor, offset)));
	} else if (fault.effect == SPENDING_MARKS || fault.effect == ALL_MARKS) {
		nor_spoil(offset, size);
		memset(nor.bytes + marks_of(offset), nor.flash.erased_value,
		       mark_size() * (fault.effect == ALL_MARKS ? MKB_MARKS : MKB_MAX_SLOTS));
	} else if (fault.effect != NO_BITS) {
		seed_fault(offset);
		nor_tear(offset, data, size, (enum tear)fault.effect);
	}
	if (fault.report == BLACKOUT) {
		longjmp(nor.blackout, 1);
	}
	return fault.report == FAILURE;
}

static int faulty_write(void *context, uint32_t offset, const void *data, size_t size)
{
	(void)context;
	return change(offset, data, size);
}

static int faulty_erase(void *context, uint32_t offset)
{
	(void)context;
	return change(offset, NULL, nor.flash.sector_size);
}

struct mkb_flash faulty_flash(void)
{
	struct mkb_flash flash = nor.flash;

	CHECK(flash.sector_count <= MAX_SECTORS);
	flash.read = faulty_read;
	flash.write = faulty_write;
	flash.erase = faulty_erase;
	return flash;
}

int faulty_witness(void *context, const struct mkb_count *used)
{
	const uint32_t count = mkb_count_bits(used, 0, 24);

	(void)context;
	if (count < world.counter) {
		world.outcomes |= 1U << REFUSED;
		return -1;
	}
	if (strikes(BAD_WRITE, "witness-fails", count)) {
		return -1;
	}
	world.counter = count;
	if (strikes(CUT, "cut-after-witness", count)) {
		longjmp(nor.blackout, 1);
	}
	return strikes(BAD_WRITE, "witness-fails-done", count);
}

static void flip(const char *name, uint32_t offset)
{
	if (strikes(FLIPPED_BIT, name, offset)) {
		nor.bytes[offset] ^= 0x10;
	}
}

/* One bit of each field that a sector can have. */
static void flip_bits(uint32_t sector)
{
	const uint32_t start = sector * nor.flash.sector_size;
	const uint32_t mark = mark_size(), marks = marks_of(start);

	flip("flip-header", start + 7);
	flip("flip-state", start + MKB_HEADER_SIZE + 40);
	flip("flip-trailer", marks - (mark > 8 ? mark : 8));
	for (unsigned int slot = 0; slot < injection.slots; slot++) {
		flip("flip-mark", marks + slot * mark);
	}
	flip("flip-opened", marks + MKB_MARK_OPENED * mark);
	flip("flip-closed", marks + MKB_MARK_CLOSED * mark);
}

static void lose(uint32_t sector)
{
	if (strikes(LOST_SECTOR, "sector-blank", sector)) {
		nor_wipe_sector(sector);
	}
	if (strikes(LOST_SECTOR, "sector-noise", sector)) {
		random_state = sector;
		nor_scramble_sector(sector);
	}
	if (injection.wear && strikes(LOST_SECTOR, "sector-read-only", sector)) {
		world.wear[sector] |= CHANGES;
	}
	if (injection.wear && strikes(LOST_SECTOR, "sector-dead", sector)) {
		world.wear[sector] |= READS | CHANGES;
	}
}

static void interrupt(const char *name, uint32_t first, uint32_t length, uint8_t what)
{
	if (strikes(OUTAGE, name, 100 * first + length)) {
		for (uint32_t i = 0; i < length; i++) {
			world.outage[(first + i) % nor.flash.sector_count] |= what;
		}
	}
}

void damage_flash(void)
{
	const uint32_t count = nor.flash.sector_count;

	next_read = next_write = UINT32_MAX;
	for (uint32_t sector = 0; sector < count; sector++) {
		flip_bits(sector);
		lose(sector);
		interrupt("read-only-outage", sector, 1, CHANGES);
		for (uint32_t length = 1; length < count; length++) {
			interrupt("unreadable-outage", sector, length, READS);
			interrupt("whole-outage", sector, length, READS | CHANGES);
		}
	}
}

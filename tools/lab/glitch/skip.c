/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Two simulated Cortex-M4s. The guide boots without a fault. Before each chosen instruction, the
 * victim takes the guide's state, less that instruction, and runs until it ends or has rejoined the
 * guide. Only the victim has the host's compression function in place of the firmware's.
 */

#include <stdlib.h>
#include <string.h>

#include <merkleboot/verify.h>

#include "cpu.h"
#include "hash/bytes.h"
#include "rejoin.h"

#define CPSR_IT   0x0600FC00U
#define MAX_DEPTH 32

/* In `stops`: the victim runs on, or it halts. Any other value is a landmark's number, plus 1. */
#define NO_STOP 0U
#define HALT    UINT32_MAX

/* The fewest steps between landmarks. */
#define LANDMARK_GAP 100

/* Where the guide is in its boot. */
struct progress {
	size_t steps, last_landmark;
	/* While it compresses, where it will return. */
	uint32_t quiet_until;
	uint32_t next_in_line;
	uint32_t returns[MAX_DEPTH];
	size_t depth;
	/* The last IT instruction's state, which belongs to the instruction at it_address. */
	uint32_t it_address;
	uint8_t it_state;
};

struct campaign {
	struct cpu guide, victim;
	uint64_t block_limit, blocks_left;
	/* Both for each halfword of code. */
	uint32_t stops[FLASH_SIZE / 2], visits[FLASH_SIZE / 2];
	struct landmarks landmarks;
	enum outcome unfaulted;

	struct progress at;
	/* What this boot of the guide does before each step. */
	void (*visit)(struct campaign *c, uint32_t address, uint32_t size);
	/* For each step of the guide: its address, a number for the calls that led to it, ... */
	uint32_t *addresses, *callers;
	/* ... and what became of skipping it, if that was other than NOT_SKIPPED at first. */
	uint8_t *outcomes;
	size_t room;
};

static void enter_block(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
	struct campaign *c = context;
	const uint32_t stop = address < FLASH_SIZE ? c->stops[address / 2] : NO_STOP;

	if (stop == HALT) {
		end(&c->victim, REFUSED);
	} else if (stop != NO_STOP && has_rejoined(&c->landmarks, stop - 1, &c->victim)) {
		end(&c->victim, c->unfaulted);
	} else if (c->blocks_left == 0 || --c->blocks_left == 0) {
		end(&c->victim, HUNG);
	}
}

static uint8_t it_advance(uint8_t state)
{
	return (state & 7) == 0 ? 0 : (state & 0xE0) | (state << 1 & 0x1F);
}

/* Brings the IT state to `address`. Instructions whose condition failed were not reported. */
static void follow_it(struct progress *at, const uint8_t *flash, uint32_t address)
{
	while (at->it_state != 0 && at->it_address != address) {
		at->it_address += mkb_get_le16(flash + at->it_address) >= 0xE800 ? 4 : 2;
		at->it_state = it_advance(at->it_state);
	}
}

static uint32_t follow_calls(struct progress *at, const struct cpu *guide, uint32_t address)
{
	uint32_t callers = 0;

	if (at->depth > 0 && address == at->returns[at->depth - 1]) {
		at->depth--;
	} else if (address != at->next_in_line && at->depth < MAX_DEPTH &&
		   get(guide, UC_ARM_REG_LR) == (at->next_in_line | 1)) {
		at->returns[at->depth++] = at->next_in_line;
	}
	for (size_t i = 0; i < at->depth; i++) {
		callers = callers * 0x9E3779B1U + at->returns[i];
	}
	return callers;
}

static void step(uc_engine *uc, uint64_t wide_address, uint32_t size, void *context)
{
	struct campaign *c = context;
	struct progress *at = &c->at;
	const uint32_t address = (uint32_t)wide_address;
	const uint16_t opcode = mkb_get_le16(c->guide.flash + address);
	uint32_t callers;

	if (at->quiet_until != 0) {
		if (address != at->quiet_until) {
			return;
		}
		/* Few functions use this scratch register, so it would keep the two CPUs apart. */
		set(&c->guide, UC_ARM_REG_R12, MKB_OK);
		at->quiet_until = 0;
	}
	callers = follow_calls(at, &c->guide, address);
	for (enum entry entry = COMPRESS; entry < ENTRIES; entry++) {
		if (address == c->guide.device->entries[entry]) {
			at->quiet_until = get(&c->guide, UC_ARM_REG_LR) & ~1U;
			at->next_in_line = address + size;
			return;
		}
	}
	if (at->steps == c->room) {
		end(&c->guide, HUNG);
		return;
	}
	c->addresses[at->steps] = address;
	c->callers[at->steps] = callers;
	follow_it(at, c->guide.flash, address);
	c->visit(c, address, size);
	if ((opcode & 0xFF00) == 0xBF00 && (opcode & 0xF) != 0) {
		at->it_state = (uint8_t)opcode;
		at->it_address = address + size;
	}
	at->next_in_line = address + size;
	at->steps++;
	if (c->stops[address / 2] == HALT) {
		end(&c->guide, REFUSED);
	}
}

static void count_visit(struct campaign *c, uint32_t address, uint32_t size)
{
	c->visits[address / 2]++;
}

/* A landmark is an instruction that the guide reaches only once, by a jump. */
static void find_landmark(struct campaign *c, uint32_t address, uint32_t size)
{
	struct progress *at = &c->at;

	if (c->visits[address / 2] == 1 && address != at->next_in_line && at->it_state == 0 &&
	    c->stops[address / 2] == NO_STOP && at->steps >= at->last_landmark + LANDMARK_GAP) {
		add_landmark(&c->landmarks);
		c->stops[address / 2] = (uint32_t)c->landmarks.count;
		at->last_landmark = at->steps;
	}
}

static void skip(struct campaign *c, uint32_t address, uint32_t size)
{
	const uint8_t it_state = it_advance(c->at.it_state);

	if (c->outcomes[c->at.steps] == NOT_SKIPPED) {
		return;
	}
	copy_state(&c->victim, &c->guide);
	set(&c->victim, UC_ARM_REG_CPSR,
	    (get(&c->guide, UC_ARM_REG_CPSR) & ~CPSR_IT) | (it_state & 3U) << 25 |
		    (it_state & 0xFCU) << 8);
	c->blocks_left = c->block_limit;
	c->outcomes[c->at.steps] = run(&c->victim, address + size);
}

static enum outcome boot_guide(struct campaign *c, __typeof__(c->visit) visit)
{
	const struct device *device = c->victim.device;
	enum outcome outcome;

	c->at = (struct progress){0};
	c->visit = visit;
	power_on(&c->guide, device);
	hook(&c->guide, UC_HOOK_CODE, step, c, 1, 0);
	if (visit == find_landmark) {
		watch(&c->landmarks, &c->guide);
	}
	outcome = run(&c->guide, mkb_get_le32(device->flash + 4));
	power_off(&c->guide);
	return outcome;
}

static struct campaign *begin(const struct device *device, uint64_t block_limit)
{
	struct campaign *c = calloc(1, sizeof(*c));

	c->block_limit = c->blocks_left = block_limit;
	power_on(&c->victim, device);
	compress_on_host(&c->victim);
	hook(&c->victim, UC_HOOK_BLOCK, enter_block, c, 1, 0);
	for (uint32_t address = 0; address < device->code_size; address += 2) {
		c->stops[address / 2] = halts(&c->victim, address) ? HALT : NO_STOP;
	}
	return c;
}

static void finish(struct campaign *c)
{
	forget(&c->landmarks);
	power_off(&c->victim);
	free(c);
}

/* Boots without a fault, in the device's RAM. *blocks is a limit, and then how many ran. */
enum outcome boot(const struct device *device, uint64_t *blocks)
{
	struct campaign *c = begin(device, *blocks);
	const enum outcome outcome = run(&c->victim, mkb_get_le32(device->flash + 4));

	*blocks -= c->blocks_left;
	memcpy(device->ram, c->victim.ram, device->ram_size);
	finish(c);
	return outcome;
}

/*
 * Fills in the arrays of struct campaign, which have *steps places. Returns the guide's outcome.
 * Without a block limit it skips nothing, and without `rejoin` each victim runs to its end.
 */
enum outcome skip_each(const struct device *device, uint64_t block_limit, bool rejoin,
		       uint32_t *addresses, uint32_t *callers, uint8_t *outcomes, size_t *steps)
{
	struct campaign *c = begin(device, block_limit);
	enum outcome outcome;

	c->addresses = addresses;
	c->callers = callers;
	c->outcomes = outcomes;
	c->room = *steps;
	outcome = c->unfaulted = boot_guide(c, count_visit);
	if (block_limit != 0) {
		if (rejoin) {
			boot_guide(c, find_landmark);
		}
		outcome = boot_guide(c, skip);
	}
	*steps = c->at.steps;
	finish(c);
	return outcome;
}

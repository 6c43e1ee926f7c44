/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Two simulated Cortex-M4s. The guide boots without a fault. Before each chosen instruction, the
 * victim takes the guide's state, less that instruction, and runs to its end. Only the victim has
 * the host's compression function in place of the firmware's.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <unicorn/unicorn.h>

#include <merkleboot/verify.h>

#include "dispatch.h"
#include "hash/compress.h"

#define FLASH_SIZE 0x100000U
#define CODE_SIZE  0xC000U
#define ALL_RAM    0x20000000U
/* The stack, and a page above it, where a real caller's frames would be. */
#define RAM_START  0x2003F000U
#define RAM_SIZE   0x2000U
#define PAGE_SIZE  0x1000U
#define UART       0x40002000U
#define SCB        0xE000E000U
#define MPU_CTRL   0xD94U
#define NOWHERE    0xFFFFFFFEU

#define CPSR_THUMB 0x20U
#define CPSR_IT    0x0600FC00U

#define BX_LR     0x4770U
#define WFI       0xBF30U
#define MAX_DEPTH 32

/* engine.py repeats these two lists, struct device and RAM_SIZE. */
enum outcome {
	NOT_SKIPPED,
	REFUSED,
	CRASHED,
	HUNG,
	STRAYED,
	STARTED
};
enum entry {
	COMPRESS,
	COMPRESS_BLOCKS,
	START,
	RESUME,
	END_96,
	END_60,
	END_128,
	ENTRIES
};

struct device {
	const uint8_t *flash;
	uint8_t *ram;
	/* The address of each function of the assembly back end, or 0. */
	uint32_t entries[ENTRIES];
};

struct cpu {
	uc_engine *uc;
	uint8_t flash[FLASH_SIZE];
	uint8_t ram[RAM_SIZE];
	const uint32_t *entries;
	uint64_t blocks_left;
	bool bad_pointer;
	/* All that is modelled of the MPU, which Unicorn lacks. */
	bool mpu_on;
};

struct campaign {
	struct cpu guide, victim;
	uint64_t block_limit;
	/* For each step of the guide: its address, a number for the calls that led to it, ... */
	uint32_t *addresses, *callers;
	/* ... and what became of skipping it, if that was other than NOT_SKIPPED at first. */
	uint8_t *outcomes;
	size_t steps, room;

	/* While the guide compresses, where it will return. */
	uint32_t quiet_until;
	uint32_t next_in_line;
	uint32_t returns[MAX_DEPTH];
	size_t depth;
	/* The last IT instruction's state, which belongs to the instruction at it_address. */
	uint32_t it_address;
	uint8_t it_state;
};

static void must(uc_err error)
{
	if (error != UC_ERR_OK) {
		fprintf(stderr, "unicorn: %s\n", uc_strerror(error));
		abort();
	}
}

static uint32_t get(const struct cpu *cpu, int name)
{
	uint32_t value;

	must(uc_reg_read(cpu->uc, name, &value));
	return value;
}

static void set(struct cpu *cpu, int name, uint32_t value)
{
	must(uc_reg_write(cpu->uc, name, &value));
}

static void hook(struct cpu *cpu, int type, void *callback, void *context, uint32_t first,
		 uint32_t last)
{
	uc_hook unused;

	must(uc_hook_add(cpu->uc, &unused, type, callback, context, first, last));
}

/* Every event has happened, so the console never waits. */
static uint64_t read_peripheral(uc_engine *uc, uint64_t offset, unsigned int size, void *context)
{
	return 1;
}

static void write_peripheral(uc_engine *uc, uint64_t offset, unsigned int size, uint64_t value,
			     void *context)
{
}

static void write_scb(uc_engine *uc, uint64_t offset, unsigned int size, uint64_t value,
		      void *context)
{
	struct cpu *cpu = context;

	if (offset == MPU_CTRL) {
		cpu->mpu_on = value & 1;
	}
}

/* Unicorn checks every store for code that it changes, unless the page cannot execute. */
static bool fill_tlb(uc_engine *uc, uint64_t address, uc_mem_type type, uc_tlb_entry *entry,
		     void *context)
{
	entry->paddr = address;
	entry->perms = type == UC_MEM_FETCH || address < CODE_SIZE ? UC_PROT_ALL
								   : UC_PROT_READ | UC_PROT_WRITE;
	return true;
}

static void power_on(struct cpu *cpu, const struct device *device)
{
	memcpy(cpu->flash, device->flash, FLASH_SIZE);
	memcpy(cpu->ram, device->ram, RAM_SIZE);
	cpu->entries = device->entries;
	must(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &cpu->uc));
	must(uc_ctl_set_cpu_model(cpu->uc, UC_CPU_ARM_CORTEX_M4));
	must(uc_ctl_tlb_mode(cpu->uc, UC_TLB_VIRTUAL));
	hook(cpu, UC_HOOK_TLB_FILL, fill_tlb, NULL, 1, 0);
	must(uc_mem_map_ptr(cpu->uc, 0, CODE_SIZE, UC_PROT_READ | UC_PROT_EXEC, cpu->flash));
	must(uc_mem_map_ptr(cpu->uc, CODE_SIZE, FLASH_SIZE - CODE_SIZE, UC_PROT_READ,
			    cpu->flash + CODE_SIZE));
	must(uc_mem_map_ptr(cpu->uc, RAM_START, RAM_SIZE, UC_PROT_READ | UC_PROT_WRITE, cpu->ram));
	must(uc_mmio_map(cpu->uc, UART, PAGE_SIZE, read_peripheral, NULL, write_peripheral, NULL));
	must(uc_mmio_map(cpu->uc, SCB, PAGE_SIZE, read_peripheral, NULL, write_scb, cpu));
	set(cpu, UC_ARM_REG_SP, mkb_get_le32(cpu->flash));
	/* The worst that an earlier check can have left behind. */
	for (int name = UC_ARM_REG_R0; name <= UC_ARM_REG_R12; name++) {
		set(cpu, name, MKB_OK);
	}
}

static enum outcome run(struct cpu *cpu, uint32_t address, uint64_t block_limit)
{
	uc_err error;

	cpu->blocks_left = block_limit;
	cpu->bad_pointer = false;
	error = uc_emu_start(cpu->uc, address | 1, NOWHERE, 0, 0);
	address = get(cpu, UC_ARM_REG_PC);
	/* Only the loader's flash is mapped to execute, so a run ends where it leaves that. */
	if (address >= CODE_SIZE && (get(cpu, UC_ARM_REG_CPSR) & CPSR_THUMB) != 0 &&
	    (address < FLASH_SIZE || (address >= ALL_RAM && address < RAM_START + PAGE_SIZE))) {
		return cpu->mpu_on ? STRAYED : STARTED;
	}
	if (cpu->blocks_left == 0) {
		return HUNG;
	}
	return error == UC_ERR_OK && !cpu->bad_pointer && address - 2 < CODE_SIZE &&
			       mkb_get_le16(cpu->flash + address - 2) == WFI
		       ? REFUSED
		       : CRASHED;
}

static void count_block(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
	struct cpu *cpu = context;

	if (cpu->blocks_left == 0 || --cpu->blocks_left == 0) {
		uc_emu_stop(uc);
	}
}

/* The words that a register points to, or NULL where the assembly would fault. */
static uint32_t *words_at(struct cpu *cpu, int name, size_t count, bool writable)
{
	const uint32_t address = get(cpu, name);

	if (address % 4 == 0 && 4 * count <= RAM_SIZE &&
	    address - RAM_START <= RAM_SIZE - 4 * count) {
		return (uint32_t *)(cpu->ram + (address - RAM_START));
	}
	if (address % 4 == 0 && !writable && address <= FLASH_SIZE - 4 * count) {
		return (uint32_t *)(cpu->flash + address);
	}
	cpu->bad_pointer = true;
	return NULL;
}

static void compress_blocks_on_host(struct cpu *cpu)
{
	const uint32_t count = get(cpu, UC_ARM_REG_R2);
	uint32_t *state = words_at(cpu, UC_ARM_REG_R0, 8, true);
	uint32_t *room = words_at(cpu, UC_ARM_REG_R3, 16, true);
	const uint32_t *blocks;
	uint32_t block[16];

	/* The assembly would read on until it faults. */
	cpu->bad_pointer |= count == 0 || count > FLASH_SIZE / sizeof(block);
	blocks = cpu->bad_pointer ? NULL : words_at(cpu, UC_ARM_REG_R1, 16 * count, false);
	for (uint32_t done = 0; !cpu->bad_pointer && done < count; done++) {
		mkb_get_words(block, (const uint8_t *)(blocks + 16 * done), 16);
		mkb_copy_words(room, block, 16);
		mkb_sha256_compress(state, state, block);
	}
}

static void compress_on_host(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
	struct cpu *cpu = context;
	enum entry entry = COMPRESS;
	uint32_t *out = words_at(cpu, UC_ARM_REG_R0, 8, true);
	const uint32_t *in = words_at(cpu, UC_ARM_REG_R1, 8, false);
	const uint32_t *block = NULL;

	while (cpu->entries[entry] != address) {
		entry++;
	}
	if (entry == COMPRESS_BLOCKS) {
		compress_blocks_on_host(cpu);
	} else if (entry <= END_96) {
		block = words_at(cpu, UC_ARM_REG_R2, 16, false);
	}
	if (cpu->bad_pointer) {
		uc_emu_stop(uc);
	} else if (entry == COMPRESS || entry == RESUME || entry == END_96) {
		mkb_sha256_compress(out, in, block);
	} else if (entry == END_60) {
		mkb_sha256_end_60(out, in);
	} else if (entry == END_128) {
		mkb_sha256_end_128(out, in);
	}
}

static uint8_t it_advance(uint8_t state)
{
	return (state & 7) == 0 ? 0 : (state & 0xE0) | (state << 1 & 0x1F);
}

/* The IT state of the instruction at `address`. Those whose condition failed were not reported. */
static uint8_t it_state_at(struct campaign *c, uint32_t address)
{
	while (c->it_state != 0 && c->it_address != address) {
		c->it_address += mkb_get_le16(c->guide.flash + c->it_address) >= 0xE800 ? 4 : 2;
		c->it_state = it_advance(c->it_state);
	}
	return c->it_state;
}

static enum outcome run_victim(struct campaign *c, uint32_t address, uint8_t it_state)
{
	c->victim.mpu_on = c->guide.mpu_on;
	memcpy(c->victim.ram, c->guide.ram, RAM_SIZE);
	set(&c->victim, UC_ARM_REG_CPSR,
	    (get(&c->guide, UC_ARM_REG_CPSR) & ~CPSR_IT) | (it_state & 3U) << 25 |
		    (it_state & 0xFCU) << 8);
	for (int name = UC_ARM_REG_R0; name <= UC_ARM_REG_R12; name++) {
		set(&c->victim, name, get(&c->guide, name));
	}
	set(&c->victim, UC_ARM_REG_SP, get(&c->guide, UC_ARM_REG_SP));
	set(&c->victim, UC_ARM_REG_LR, get(&c->guide, UC_ARM_REG_LR));
	return run(&c->victim, address, c->block_limit);
}

static uint32_t follow_calls(struct campaign *c, uint32_t address)
{
	uint32_t callers = 0;

	if (c->depth > 0 && address == c->returns[c->depth - 1]) {
		c->depth--;
	} else if (address != c->next_in_line && c->depth < MAX_DEPTH &&
		   get(&c->guide, UC_ARM_REG_LR) == (c->next_in_line | 1)) {
		c->returns[c->depth++] = c->next_in_line;
	}
	for (size_t i = 0; i < c->depth; i++) {
		callers = callers * 0x9E3779B1U + c->returns[i];
	}
	return callers;
}

static void step(uc_engine *uc, uint64_t wide_address, uint32_t size, void *context)
{
	struct campaign *c = context;
	const uint32_t address = (uint32_t)wide_address;
	const uint16_t opcode = mkb_get_le16(c->guide.flash + address);
	uint32_t callers;

	if (c->quiet_until != 0 && address != c->quiet_until) {
		return;
	}
	c->quiet_until = 0;
	callers = follow_calls(c, address);
	c->next_in_line = address + size;
	for (enum entry entry = COMPRESS; entry < ENTRIES; entry++) {
		if (address == c->guide.entries[entry]) {
			c->quiet_until = get(&c->guide, UC_ARM_REG_LR) & ~1U;
			return;
		}
	}
	if (c->steps == c->room) {
		uc_emu_stop(uc);
		return;
	}
	c->addresses[c->steps] = address;
	c->callers[c->steps] = callers;
	it_state_at(c, address);
	if (c->outcomes[c->steps] != NOT_SKIPPED) {
		c->outcomes[c->steps] = run_victim(c, address + size, it_advance(c->it_state));
	}
	if ((opcode & 0xFF00) == 0xBF00 && (opcode & 0xF) != 0) {
		c->it_state = (uint8_t)opcode;
		c->it_address = address + size;
	}
	c->steps++;
}

static void prepare_victim(struct cpu *cpu, const struct device *device)
{
	const uint32_t *entries = device->entries;

	mkb_sha256_select(true);
	power_on(cpu, device);
	hook(cpu, UC_HOOK_BLOCK, count_block, cpu, 1, 0);
	for (enum entry entry = COMPRESS; entry < ENTRIES; entry++) {
		if (entries[entry] != 0) {
			cpu->flash[entries[entry]] = BX_LR & 0xFF;
			cpu->flash[entries[entry] + 1] = BX_LR >> 8;
			hook(cpu, UC_HOOK_CODE, compress_on_host, cpu, entries[entry],
			     entries[entry]);
		}
	}
}

/* Boots without a fault, in the device's RAM. *blocks is a limit, and then how many ran. */
enum outcome boot(const struct device *device, uint64_t *blocks)
{
	struct cpu *cpu = calloc(1, sizeof(*cpu));
	enum outcome outcome;

	prepare_victim(cpu, device);
	outcome = run(cpu, mkb_get_le32(device->flash + 4), *blocks);
	*blocks -= cpu->blocks_left;
	memcpy(device->ram, cpu->ram, RAM_SIZE);
	uc_close(cpu->uc);
	free(cpu);
	return outcome;
}

/* Fills in the arrays of struct campaign, which have *steps places. Returns the guide's outcome. */
enum outcome skip_each(const struct device *device, uint64_t block_limit, uint32_t *addresses,
		       uint32_t *callers, uint8_t *outcomes, size_t *steps)
{
	struct campaign *c = calloc(1, sizeof(*c));
	enum outcome outcome;

	c->block_limit = block_limit;
	c->addresses = addresses;
	c->callers = callers;
	c->outcomes = outcomes;
	c->room = *steps;
	prepare_victim(&c->victim, device);
	power_on(&c->guide, device);
	hook(&c->guide, UC_HOOK_CODE, step, c, 1, 0);
	outcome = run(&c->guide, mkb_get_le32(device->flash + 4), 1);
	*steps = c->steps;
	uc_close(c->guide.uc);
	uc_close(c->victim.uc);
	free(c);
	return outcome;
}

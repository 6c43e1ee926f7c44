/* SPDX-License-Identifier: Apache-2.0 */

/* Unicorn's Cortex-M4 with its memory, and what a run of it comes to. */

#include "cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <merkleboot/verify.h>

#include "hash/bytes.h"

/* The part's RAM, which a device may use less of, and where else it shows. */
#define ALL_RAM      0x20000000U
#define RAM_ALIAS    0x00800000U
#define ALL_RAM_SIZE 0x40000U
#define NOWHERE      0xFFFFFFFEU

#define CPSR_THUMB  0x20U
#define WFI         0xBF30U
#define B_SELF      0xE7FEU
#define B_WIDE_SELF 0xBFFEF7FFU

/* In an order in which they can be written. */
const int register_names[REGISTERS] = {
	UC_ARM_REG_MSP,    UC_ARM_REG_PSP,     UC_ARM_REG_LR,      UC_ARM_REG_R0,
	UC_ARM_REG_R1,     UC_ARM_REG_R2,      UC_ARM_REG_R3,      UC_ARM_REG_R4,
	UC_ARM_REG_R5,     UC_ARM_REG_R6,      UC_ARM_REG_R7,      UC_ARM_REG_R8,
	UC_ARM_REG_R9,     UC_ARM_REG_R10,     UC_ARM_REG_R11,     UC_ARM_REG_R12,
	UC_ARM_REG_CPSR,   UC_ARM_REG_PRIMASK, UC_ARM_REG_BASEPRI, UC_ARM_REG_FAULTMASK,
	UC_ARM_REG_CONTROL};

void must(uc_err error)
{
	if (error != UC_ERR_OK) {
		fprintf(stderr, "unicorn: %s\n", uc_strerror(error));
		abort();
	}
}

uint32_t get(const struct cpu *cpu, int name)
{
	uint32_t value;

	must(uc_reg_read(cpu->uc, name, &value));
	return value;
}

void set(struct cpu *cpu, int name, uint32_t value)
{
	must(uc_reg_write(cpu->uc, name, &value));
}

void hook(struct cpu *cpu, int type, void *callback, void *context, uint32_t first, uint32_t last)
{
	uc_hook unused;

	must(uc_hook_add(cpu->uc, &unused, type, callback, context, first, last));
}

/* Unicorn checks every store for code that it changes, unless the page cannot execute. */
static bool fill_tlb(uc_engine *uc, uint64_t address, uc_mem_type type, uc_tlb_entry *entry,
		     void *context)
{
	const struct cpu *cpu = context;

	entry->paddr = address;
	entry->perms = type == UC_MEM_FETCH || address < cpu->device->code_size
			       ? UC_PROT_ALL
			       : UC_PROT_READ | UC_PROT_WRITE;
	return true;
}

void power_on(struct cpu *cpu, const struct device *device)
{
	const uint32_t code_size = device->code_size;

	memset(cpu, 0, sizeof(*cpu));
	cpu->device = device;
	cpu->ram = malloc(device->ram_size);
	memcpy(cpu->flash, device->flash, FLASH_SIZE);
	memcpy(cpu->ram, device->ram, device->ram_size);
	must(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &cpu->uc));
	must(uc_ctl_set_cpu_model(cpu->uc, UC_CPU_ARM_CORTEX_M4));
	must(uc_ctl_tlb_mode(cpu->uc, UC_TLB_VIRTUAL));
	hook(cpu, UC_HOOK_TLB_FILL, fill_tlb, cpu, 1, 0);
	must(uc_mem_map_ptr(cpu->uc, 0, code_size, UC_PROT_READ | UC_PROT_EXEC, cpu->flash));
	must(uc_mem_map_ptr(cpu->uc, code_size, FLASH_SIZE - code_size, UC_PROT_READ,
			    cpu->flash + code_size));
	must(uc_mem_map_ptr(cpu->uc, device->ram_start, device->ram_size,
			    UC_PROT_READ | UC_PROT_WRITE, cpu->ram));
	attach_peripherals(cpu);
	set(cpu, UC_ARM_REG_SP, mkb_get_le32(cpu->flash));
	/* The worst that an earlier check can have left behind. */
	for (int name = UC_ARM_REG_R0; name <= UC_ARM_REG_R12; name++) {
		set(cpu, name, MKB_OK);
	}
	must(uc_context_alloc(cpu->uc, &cpu->at_reset));
	must(uc_context_save(cpu->uc, cpu->at_reset));
}

void power_off(struct cpu *cpu)
{
	uc_context_free(cpu->at_reset);
	uc_close(cpu->uc);
	free(cpu->ram);
}

void copy_state(struct cpu *to, struct cpu *from)
{
	/* One engine's context cannot be restored in another, which would then share its pointers.
	 */
	must(uc_context_restore(to->uc, to->at_reset));
	for (size_t i = 0; i < REGISTERS; i++) {
		set(to, register_names[i], get(from, register_names[i]));
	}
	memcpy(to->ram, from->ram, from->device->ram_size);
	to->peripherals = from->peripherals;
	if (!to->any_changed && !from->any_changed) {
		return;
	}
	for (uint32_t page = 0; page < FLASH_SIZE / PAGE_SIZE; page++) {
		if (to->changed[page] || from->changed[page]) {
			memcpy(to->flash + page * PAGE_SIZE, from->flash + page * PAGE_SIZE,
			       PAGE_SIZE);
		}
		to->changed[page] = from->changed[page] = false;
	}
	to->any_changed = from->any_changed = false;
}

bool halts(const struct cpu *cpu, uint32_t address)
{
	return mkb_get_le16(cpu->flash + address) == B_SELF ||
	       mkb_get_le32(cpu->flash + address) == B_WIDE_SELF;
}

void end(struct cpu *cpu, enum outcome outcome)
{
	if (cpu->ended == NOT_SKIPPED) {
		cpu->ended = outcome;
	}
	uc_emu_stop(cpu->uc);
}

static bool is_genuine(const struct cpu *cpu, uint32_t address)
{
	const struct device *device = cpu->device;
	const uint32_t start = device->genuine_start, size = device->genuine_end - start;

	return address - start < size &&
	       memcmp(cpu->flash + start, device->flash + start, size) == 0;
}

enum outcome run(struct cpu *cpu, uint32_t address)
{
	const uint32_t code_size = cpu->device->code_size;
	uc_err error;

	cpu->ended = NOT_SKIPPED;
	error = uc_emu_start(cpu->uc, address | 1, NOWHERE, 0, 0);
	address = get(cpu, UC_ARM_REG_PC);
	if (address >= code_size && (get(cpu, UC_ARM_REG_CPSR) & CPSR_THUMB) != 0 &&
	    (address < FLASH_SIZE || address - ALL_RAM < ALL_RAM_SIZE ||
	     address - RAM_ALIAS < ALL_RAM_SIZE)) {
		if (!mpu_lets_execute(cpu, address)) {
			return STRAYED;
		}
		return is_genuine(cpu, address) ? GENUINE : STARTED;
	}
	if (cpu->ended != NOT_SKIPPED) {
		return cpu->ended;
	}
	return error == UC_ERR_OK && address - 2 < code_size &&
			       mkb_get_le16(cpu->flash + address - 2) == WFI
		       ? REFUSED
		       : CRASHED;
}

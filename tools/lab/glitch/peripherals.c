/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The flash controller, and the MPU, which Unicorn lacks, as far as it forbids execution. In every
 * other peripheral each event has happened, so nothing waits, and a write does nothing.
 */

#include <string.h>

#include "cpu.h"

#define FICR        0x10000000U
#define PERIPHERALS 0x40000000U
#define SYSTEM      0xE0000000U

#define FICR_PAGE_SIZE 0x10U
#define FICR_PAGES     0x14U

#define LFCLK_STATUS  0x418U
#define LFCLK_RUNNING 0x10001U
#define NVMC_READY    0x1E400U
#define NVMC_CONFIG   0x1E504U
#define NVMC_ERASE    0x1E508U
#define ACL           0x1E800U
#define WRITE_MODE    1U
#define ERASE_MODE    2U

#define MPU_TYPE 0xED90U
#define MPU_CTRL 0xED94U
#define MPU_RNR  0xED98U
#define MPU_RBAR 0xED9CU
#define MPU_RASR 0xEDA0U

#define CTRL_ENABLE     1U
#define CTRL_BACKGROUND 4U
#define RBAR_SELECTS    0x10U
#define RASR_ENABLE     1U
#define RASR_ACCESS     0x07000000U
#define RASR_NO_EXECUTE 0x10000000U

/* Returns whether the operation may go ahead. The bootloader does not survive one on itself. */
static bool change_flash(struct cpu *cpu, uint32_t mode, uint32_t address, uint32_t value)
{
	uint64_t *history = &cpu->peripherals.flash_history;

	if (cpu->peripherals.flash_mode != mode || address >= FLASH_SIZE) {
		return false;
	}
	if (address < cpu->device->code_size) {
		end(cpu, CRASHED);
		return false;
	}
	*history = (*history ^ ((uint64_t)value << 32 | address << 2 | mode)) * 0x9E3779B97F4A7C15U;
	*history ^= *history >> 32;
	cpu->changed[address / PAGE_SIZE] = cpu->any_changed = true;
	return true;
}

/* Where this returns true, Unicorn makes the store. Any other faults. */
static bool program(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
		    void *context)
{
	return size == 4 && address % 4 == 0 &&
	       change_flash(context, WRITE_MODE, (uint32_t)address, (uint32_t)value);
}

static uint64_t read_ficr(uc_engine *uc, uint64_t offset, unsigned int size, void *context)
{
	if (offset == FICR_PAGE_SIZE) {
		return PAGE_SIZE;
	}
	return offset == FICR_PAGES ? FLASH_SIZE / PAGE_SIZE : UINT32_MAX;
}

static void ignore(uc_engine *uc, uint64_t offset, unsigned int size, uint64_t value, void *context)
{
}

static uint64_t read_peripheral(uc_engine *uc, uint64_t offset, unsigned int size, void *context)
{
	const struct peripherals *state = &((struct cpu *)context)->peripherals;
	const bool is_event = (offset & 0xF00) == 0x100;

	if (offset - ACL < sizeof(state->acl)) {
		return state->acl[(offset - ACL) / 4];
	}
	if (offset == NVMC_CONFIG) {
		return state->flash_mode;
	}
	return offset == LFCLK_STATUS ? LFCLK_RUNNING : is_event || offset == NVMC_READY;
}

static void write_peripheral(uc_engine *uc, uint64_t offset, unsigned int size, uint64_t value,
			     void *context)
{
	struct cpu *cpu = context;
	struct peripherals *state = &cpu->peripherals;

	if (offset - ACL < sizeof(state->acl)) {
		state->acl[(offset - ACL) / 4] = (uint32_t)value;
	} else if (offset == NVMC_CONFIG) {
		state->flash_mode = value & 3;
	} else if (offset == NVMC_ERASE && change_flash(cpu, ERASE_MODE, (uint32_t)value, 0)) {
		memset(cpu->flash + (value - value % PAGE_SIZE), 0xFF, PAGE_SIZE);
	}
}

static uint64_t read_system(uc_engine *uc, uint64_t offset, unsigned int size, void *context)
{
	return offset == MPU_TYPE ? MPU_REGIONS << 8 : 0;
}

static void write_system(uc_engine *uc, uint64_t offset, unsigned int size, uint64_t value,
			 void *context)
{
	struct peripherals *state = &((struct cpu *)context)->peripherals;

	if (offset == MPU_RNR || (offset == MPU_RBAR && (value & RBAR_SELECTS) != 0)) {
		state->mpu_selected = value % MPU_REGIONS;
	}
	if (offset == MPU_CTRL) {
		state->mpu_control = (uint32_t)value;
	} else if (offset == MPU_RBAR) {
		state->mpu_base[state->mpu_selected] = (uint32_t)value & ~0x1FU;
	} else if (offset == MPU_RASR) {
		state->mpu_attributes[state->mpu_selected] = (uint32_t)value;
	}
}

void attach_peripherals(struct cpu *cpu)
{
	hook(cpu, UC_HOOK_MEM_WRITE_PROT, program, cpu, 0, FLASH_SIZE - 1);
	must(uc_mmio_map(cpu->uc, FICR, 2 * PAGE_SIZE, read_ficr, NULL, ignore, NULL));
	must(uc_mmio_map(cpu->uc, PERIPHERALS, 0x10001000U, read_peripheral, cpu, write_peripheral,
			 cpu));
	must(uc_mmio_map(cpu->uc, SYSTEM, 0x10001000U, read_system, NULL, write_system, cpu));
}

/* By Armv7-M's rules, for privileged code and an address that the default map lets execute. */
bool mpu_lets_execute(const struct cpu *cpu, uint32_t address)
{
	const struct peripherals *state = &cpu->peripherals;

	if ((state->mpu_control & CTRL_ENABLE) == 0) {
		return true;
	}
	for (int region = MPU_REGIONS - 1; region >= 0; region--) {
		const uint32_t attributes = state->mpu_attributes[region];
		const uint32_t bits = (attributes >> 1 & 0x1F) + 1;
		const bool left_out =
			bits >= 8 && (attributes >> (8 + (address >> (bits - 3) & 7)) & 1);

		if ((attributes & RASR_ENABLE) != 0 && !left_out &&
		    (uint64_t)(address ^ state->mpu_base[region]) >> bits == 0) {
			return (attributes & RASR_NO_EXECUTE) == 0 &&
			       (attributes & RASR_ACCESS) != 0;
		}
	}
	return (state->mpu_control & CTRL_BACKGROUND) != 0;
}

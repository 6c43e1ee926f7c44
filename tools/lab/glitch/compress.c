/* SPDX-License-Identifier: Apache-2.0 */

/* The functions of hash/compress_cortex_m.S, computed by the host. */

#include <merkleboot/verify.h>

#include "cpu.h"
#include "dispatch.h"
#include "hash/compress.h"

#define BX_LR 0x4770U

/* The words that a register points to. Where the assembly would fault, the run ends. */
static uint32_t *words_at(struct cpu *cpu, int name, size_t count, bool writable)
{
	const struct device *device = cpu->device;
	const uint32_t address = get(cpu, name);

	if (address % 4 == 0 && 4 * count <= device->ram_size &&
	    address - device->ram_start <= device->ram_size - 4 * count) {
		return (uint32_t *)(cpu->ram + (address - device->ram_start));
	}
	if (address % 4 == 0 && !writable && address <= FLASH_SIZE - 4 * count) {
		return (uint32_t *)(cpu->flash + address);
	}
	end(cpu, CRASHED);
	return NULL;
}

static void compress_blocks(struct cpu *cpu)
{
	const uint32_t count = get(cpu, UC_ARM_REG_R2);
	uint32_t *state = words_at(cpu, UC_ARM_REG_R0, 8, true);
	uint32_t *room = words_at(cpu, UC_ARM_REG_R3, 16, true);
	const uint32_t *blocks;
	uint32_t block[16];

	/* The assembly would read on until it faults. */
	if (count == 0 || count > FLASH_SIZE / sizeof(block)) {
		end(cpu, CRASHED);
		return;
	}
	blocks = words_at(cpu, UC_ARM_REG_R1, 16 * count, false);
	for (uint32_t done = 0; cpu->ended == NOT_SKIPPED && done < count; done++) {
		mkb_get_words(block, (const uint8_t *)(blocks + 16 * done), 16);
		mkb_copy_words(room, block, 16);
		mkb_sha256_compress(state, state, block);
	}
}

static void enter(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
	struct cpu *cpu = context;
	enum entry entry = COMPRESS;
	uint32_t *out = words_at(cpu, UC_ARM_REG_R0, 8, true);
	const uint32_t *in = words_at(cpu, UC_ARM_REG_R1, 8, false);
	const uint32_t *block = NULL;

	while (cpu->device->entries[entry] != address) {
		entry++;
	}
	if (entry == COMPRESS_BLOCKS) {
		compress_blocks(cpu);
	} else if (entry <= END_96) {
		block = words_at(cpu, UC_ARM_REG_R2, 16, false);
	}
	if (cpu->ended != NOT_SKIPPED) {
		return;
	}
	if (entry == COMPRESS || entry == RESUME || entry == END_96) {
		mkb_sha256_compress(out, in, block);
	} else if (entry == END_60) {
		mkb_sha256_end_60(out, in);
	} else if (entry == END_128) {
		mkb_sha256_end_128(out, in);
	}
	/* As the guide does. */
	set(cpu, UC_ARM_REG_R12, MKB_OK);
}

void compress_on_host(struct cpu *cpu)
{
	const uint32_t *entries = cpu->device->entries;

	mkb_sha256_select(true);
	for (enum entry entry = COMPRESS; entry < ENTRIES; entry++) {
		if (entries[entry] != 0) {
			cpu->flash[entries[entry]] = BX_LR & 0xFF;
			cpu->flash[entries[entry] + 1] = BX_LR >> 8;
			hook(cpu, UC_HOOK_CODE, enter, cpu, entries[entry], entries[entry]);
		}
	}
}

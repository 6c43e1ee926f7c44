/* SPDX-License-Identifier: Apache-2.0 */

#include "rejoin.h"

#include <stdlib.h>
#include <string.h>

struct landmark {
	uint32_t registers[REGISTERS];
	struct peripherals peripherals;
	/* Each is an offset in RAM, times 256, plus the byte there. */
	uint32_t *needed;
	size_t count;
};

static void access_ram(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
		       void *context)
{
	struct landmarks *marks = context;
	const struct cpu *guide = marks->guide;
	const uint32_t start = (uint32_t)address - guide->device->ram_start;

	for (uint32_t at = start; at < start + size; at++) {
		for (size_t i = marks->used_at[at]; type == UC_MEM_READ && i < marks->count; i++) {
			struct landmark *mark = &marks->list[i];

			mark->needed = realloc(mark->needed, (mark->count + 1) * sizeof(uint32_t));
			mark->needed[mark->count++] = at << 8 | guide->ram[at];
		}
		marks->used_at[at] = (uint32_t)marks->count;
	}
}

void watch(struct landmarks *marks, struct cpu *guide)
{
	const struct device *device = guide->device;

	marks->guide = guide;
	marks->used_at = calloc(device->ram_size, sizeof(*marks->used_at));
	hook(guide, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, access_ram, marks, device->ram_start,
	     device->ram_start + device->ram_size - 1);
}

void add_landmark(struct landmarks *marks)
{
	struct landmark mark = {.peripherals = marks->guide->peripherals};

	for (size_t i = 0; i < REGISTERS; i++) {
		mark.registers[i] = get(marks->guide, register_names[i]);
	}
	marks->list = realloc(marks->list, (marks->count + 1) * sizeof(mark));
	marks->list[marks->count++] = mark;
}

bool has_rejoined(const struct landmarks *marks, size_t number, const struct cpu *victim)
{
	const struct landmark *mark = &marks->list[number];

	for (size_t i = 0; i < REGISTERS; i++) {
		if (get(victim, register_names[i]) != mark->registers[i]) {
			return false;
		}
	}
	for (size_t i = 0; i < mark->count; i++) {
		if (victim->ram[mark->needed[i] >> 8] != (uint8_t)mark->needed[i]) {
			return false;
		}
	}
	return memcmp(&victim->peripherals, &mark->peripherals, sizeof(mark->peripherals)) == 0;
}

void forget(struct landmarks *marks)
{
	for (size_t i = 0; i < marks->count; i++) {
		free(marks->list[i].needed);
	}
	free(marks->list);
	free(marks->used_at);
}

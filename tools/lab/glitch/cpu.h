/* SPDX-License-Identifier: Apache-2.0 */

/* A simulated nRF52840, as far as a bootloader without threads or interrupts needs one. */

#ifndef GLITCH_CPU_H_
#define GLITCH_CPU_H_

#include <stdbool.h>

#include <unicorn/unicorn.h>

#define FLASH_SIZE  0x100000U
#define PAGE_SIZE   0x1000U
#define MPU_REGIONS 8
#define ACL_WORDS   32
#define REGISTERS   21

/* engine.py repeats these two lists and struct device. */
enum outcome {
	NOT_SKIPPED,
	REFUSED,
	CRASHED,
	HUNG,
	STRAYED,
	STARTED,
	GENUINE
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
	uint32_t ram_start, ram_size;
	/* The bootloader's flash. A run ends where it leaves that. */
	uint32_t code_size;
	/* The addresses of an image that may start. */
	uint32_t genuine_start, genuine_end;
	/* The address of each function of the assembly back end, or 0. */
	uint32_t entries[ENTRIES];
};

/* All that the peripherals remember. It has no padding, so that it can be compared. */
struct peripherals {
	/* A hash of the erases and writes so far. */
	uint64_t flash_history;
	uint32_t flash_mode;
	uint32_t acl[ACL_WORDS];
	uint32_t mpu_control;
	uint32_t mpu_selected;
	uint32_t mpu_base[MPU_REGIONS];
	uint32_t mpu_attributes[MPU_REGIONS];
	uint32_t unused;
};

struct cpu {
	uc_engine *uc;
	uc_context *at_reset;
	const struct device *device;
	uint8_t flash[FLASH_SIZE];
	uint8_t *ram;
	struct peripherals peripherals;
	/* The pages of flash that have changed since copy_state(). */
	bool changed[FLASH_SIZE / PAGE_SIZE], any_changed;
	/* What a hook has stopped the run with. */
	enum outcome ended;
};

/* cpu.c */
extern const int register_names[REGISTERS];
void must(uc_err error);
uint32_t get(const struct cpu *cpu, int name);
void set(struct cpu *cpu, int name, uint32_t value);
void hook(struct cpu *cpu, int type, void *callback, void *context, uint32_t first, uint32_t last);
void power_on(struct cpu *cpu, const struct device *device);
void power_off(struct cpu *cpu);
void copy_state(struct cpu *to, struct cpu *from);
/* Whether the instruction there jumps to itself. */
bool halts(const struct cpu *cpu, uint32_t address);
void end(struct cpu *cpu, enum outcome outcome);
enum outcome run(struct cpu *cpu, uint32_t address);

/* peripherals.c */
void attach_peripherals(struct cpu *cpu);
bool mpu_lets_execute(const struct cpu *cpu, uint32_t address);

/* compress.c: puts the host's compression function in place of the firmware's. */
void compress_on_host(struct cpu *cpu);

#endif /* GLITCH_CPU_H_ */

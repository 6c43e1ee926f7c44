/* SPDX-License-Identifier: Apache-2.0 */

/* Vectors, MPU and jump of a Cortex-M. A Cortex-M0+ needs its optional MPU and VTOR. */

#include "mcu32.h"

#define SCB_VTOR REGISTER(0xE000ED08)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RBAR REGISTER(0xE000ED9C)

/* Outside the regions, the default memory map holds. */
#define MPU_ON 5U

#if __ARM_ARCH >= 8
#define MPU_RNR   REGISTER(0xE000ED98)
#define MPU_RLAR  REGISTER(0xE000EDA0)
#define MPU_MAIR0 REGISTER(0xE000EDC0)

#define MPU_NO_EXECUTE       1U
/* An enabled region with the first memory type, whose last 32 bytes lie just below `end`. */
#define MPU_UP_TO(end)       (((end) - 32U) | 1U)
#define MEMORY_WRITE_THROUGH 0xAAU

static void set_region(uint32_t base, uint32_t limit)
{
	MPU_RNR = 0;
	MPU_RBAR = base;
	MPU_RLAR = limit;
}

/* All flash and RAM from the slot on. */
static void set_regions(void)
{
	MPU_MAIR0 = MEMORY_WRITE_THROUGH;
	set_region(SLOT_ADDRESS | MPU_NO_EXECUTE, MPU_UP_TO(0x40000000U));
}

static void clear_regions(void)
{
	set_region(0, 0);
	MPU_MAIR0 = 0;
}
#else
#define MPU_RASR REGISTER(0xE000EDA0)

#define MPU_SELECT               0x10U
/* An enabled region of normal memory, readable and writable, of 2^bits bytes. */
#define MPU_REGION(bits)         (0x03020001U | ((bits) - 1) << 1)
#define MPU_NO_EXECUTE           0x10000000U
#define MPU_WITHOUT_LAST_QUARTER 0xC000U

/* Both regions start at address 0, and where they overlap the second counts. */
static void set_pair(uint32_t first, uint32_t second)
{
	MPU_RBAR = MPU_SELECT | 0;
	MPU_RASR = first;
	MPU_RBAR = MPU_SELECT | 1;
	MPU_RASR = second;
}

/* All flash and RAM; then the 48 KiB below the slot. */
static void set_regions(void)
{
	set_pair(MPU_REGION(30) | MPU_NO_EXECUTE, MPU_REGION(16) | MPU_WITHOUT_LAST_QUARTER);
}

static void clear_regions(void)
{
	set_pair(0, 0);
}
#endif

void board_confine(void)
{
	set_regions();
	MPU_CTRL = MPU_ON;
	__asm__ volatile("dsb\n\tisb");
}

void board_jump(uint32_t address)
{
	const uint32_t *table = (const uint32_t *)address;

	MPU_CTRL = 0;
	clear_regions();
	SCB_VTOR = address;
	__asm__ volatile("dsb\n\tisb\n\tmsr msp, %0\n\tbx %1" : : "r"(table[0]), "r"(table[1]));
	__builtin_unreachable();
}

void board_halt(void)
{
	for (;;) {
		__asm__ volatile("wfi");
	}
}

/* With no interrupt or configurable fault enabled, only these entries can be taken. */
__attribute__((section(".vectors"), used)) static const struct {
	void *stack;
	void (*handlers[3])(void);
} vectors = {stack_top, {board_reset, board_halt, board_halt}};

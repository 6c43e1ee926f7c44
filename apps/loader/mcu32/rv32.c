/* SPDX-License-Identifier: Apache-2.0 */

/* Reset, traps and jump of an RV32 core that has only machine mode, and starts at address 0. */

#include "mcu32.h"

/* A trap halts. mtvec takes an aligned address. */
__attribute__((section(".vectors"), naked, used)) static void entry(void)
{
	__asm__(".option push\n\t"
		".option arch, +zicsr\n\t"
		"la t0, trap\n\t"
		"csrw mtvec, t0\n\t"
		".option pop\n\t"
		"la sp, stack_top\n\t"
		"tail board_reset");
}

__attribute__((aligned(4), used)) static void trap(void)
{
	board_halt();
}

/* A PMP region binds machine mode only when locked, and would then bind the application too. */
void board_confine(void)
{
}

void board_jump(uint32_t address)
{
	((void (*)(void))address)();
	board_halt();
}

void board_halt(void)
{
	for (;;) {
		__asm__ volatile("wfi");
	}
}

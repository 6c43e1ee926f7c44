/* SPDX-License-Identifier: Apache-2.0 */

/* An application without Zephyr, which prints how it finds the MPU and the CPU. */

#include "board.h"

#define MPU(offset) (*(volatile uint32_t *)(0xE000ED90U + (offset)))
#define TYPE        0x0
#define CTRL        0x4
#define RNR         0x8
/* RASR or RLAR. Both start with the bit that enables a region. */
#define LIMIT       0x10

extern char stack_top[];

int main(void)
{
	char text[] = "MPU_CTRL 0, regions 0, CONTROL 0, own stack 0\n";
	uint32_t control;

	text[9] += MPU(CTRL);
	for (uint32_t region = 0; region < (MPU(TYPE) >> 8 & 0xFF); region++) {
		MPU(RNR) = region;
		text[20] += MPU(LIMIT) & 1;
	}
	__asm__ volatile("mrs %0, control" : "=r"(control));
	text[31] += control;
	text[44] += (uintptr_t)stack_top - (uintptr_t)text < 0x100;
	board_print(text);
	return 0;
}

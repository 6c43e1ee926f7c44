/* SPDX-License-Identifier: Apache-2.0 */

/* Calls a function that only returns, at TARGET, before and after board_confine(). */

#include "board.h"

#define BX_LR    0x4770U
#define SCB_VTOR (*(volatile uint32_t *)0xE000ED08)

static void fault(void)
{
	board_print("fault\n");
	board_halt();
}

/* Renode takes MemManage even when it is disabled, where the part would take HardFault. */
__attribute__((aligned(256))) static void (*const vectors[])(void) = {[3] = fault, [4] = fault};

static void call(void)
{
	((void (*)(void))(TARGET + 1))();
	board_print("returned\n");
}

int main(void)
{
	if (TARGET > board_slot_address) {
		*(volatile uint16_t *)TARGET = BX_LR;
	}
	SCB_VTOR = (uint32_t)vectors;
	call();
	board_confine();
	board_print("confined\n");
	call();
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The runner on a 32-bit board or the MSP430: its cases are in flash, in the loader's slot. */

#include "board.h"
#include "runner.h"

#define PAINT UINT32_C(0xA55AC33C)
#ifndef PAINTED_WORDS
#define PAINTED_WORDS 1024U
#endif
#ifndef CASES_ADDRESS
#define CASES_ADDRESS board_slot_address
#endif

static uint32_t *stack_mark;

static inline uint32_t *stack_pointer(void)
{
	uint32_t *sp;

#ifdef __MSP430__
	__asm__ volatile("mov r1, %0" : "=r"(sp));
#elif defined(__riscv)
	__asm__ volatile("mv %0, sp" : "=r"(sp));
#else
	__asm__ volatile("mov %0, sp" : "=r"(sp));
#endif
	return sp;
}

void platform_print(const char *text)
{
	board_print(text);
}

void platform_mark_stack(void)
{
#ifdef __MSP430__
	/* The saved frame pointer and the return address lie in between. */
	stack_mark = (uint32_t *)__builtin_frame_address(0) + 1;
#else
	/* The call frame address is the caller's stack pointer. */
	stack_mark = __builtin_dwarf_cfa();
#endif
	for (volatile uint32_t *p = stack_mark - PAINTED_WORDS; p < stack_pointer(); p++) {
		*p = PAINT;
	}
}

uint32_t platform_stack_used(void)
{
	const volatile uint32_t *p = stack_mark - PAINTED_WORDS;

	while (*p == PAINT) {
		p++;
	}
	/* Unsigned, since Renode 1.16's MSP430 gets SXT wrong. */
	return (uint32_t)((uintptr_t)stack_mark - (uintptr_t)p);
}

int main(void)
{
	run_cases((const uint32_t *)(uintptr_t)CASES_ADDRESS);
	return 0;
}

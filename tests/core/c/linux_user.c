/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The runner's platform for a microcontroller's code in QEMU's user mode. There is no C library
 * for that, so it makes Linux's system calls itself. The cases come on standard input.
 */

#include "runner.h"

#define PAINT         UINT32_C(0xA55AC33C)
#define PAINTED_WORDS 1024U

#ifdef __riscv
enum {
	READ = 63,
	WRITE = 64,
	EXIT = 93
};
#else
enum {
	READ = 3,
	WRITE = 4,
	EXIT = 1
};
#endif

long system_call(long first, const void *second, size_t third, long number);
uint32_t *stack_pointer(void);

/* Both calling conventions already have the first three arguments in place. */
#if defined(__riscv_32e)
__asm__(".text; system_call: mv t0, a3; ecall; ret; stack_pointer: mv a0, sp; ret");
#elif defined(__riscv)
__asm__(".text; system_call: mv a7, a3; ecall; ret; stack_pointer: mv a0, sp; ret");
#else
__asm__(".text; .thumb_func; system_call: push {r7, lr}; mov r7, r3; svc 0; pop {r7, pc};"
	".thumb_func; stack_pointer: mov r0, sp; bx lr");
#endif

static uint32_t cases[16 << 20];
static uint32_t *stack_mark;

void platform_print(const char *text)
{
	size_t size = 0;

	while (text[size] != '\0') {
		size++;
	}
	system_call(1, text, size, WRITE);
}

void platform_mark_stack(void)
{
	const uint32_t *end = stack_pointer();

	/* The call frame address is the caller's stack pointer. */
	stack_mark = __builtin_dwarf_cfa();
	for (volatile uint32_t *p = stack_mark - PAINTED_WORDS; p < end; p++) {
		*p = PAINT;
	}
}

uint32_t platform_stack_used(void)
{
	const volatile uint32_t *p = stack_mark - PAINTED_WORDS;

	while (*p == PAINT) {
		p++;
	}
	return (uint32_t)((uintptr_t)stack_mark - (uintptr_t)p);
}

void _start(void)
{
	size_t size = 0;
	long got;

	while ((got = system_call(0, (uint8_t *)cases + size, sizeof(cases) - size, READ)) > 0) {
		size += (size_t)got;
	}
	run_cases(cases);
	system_call(0, NULL, 0, EXIT);
}

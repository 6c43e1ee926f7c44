/* SPDX-License-Identifier: Apache-2.0 */

/*
 * compress.h for little-endian Armv6-M and Armv8-M Baseline, tuned for the Cortex-M0+. Its time
 * does not depend on the data.
 *
 * Only r0-r7 can do logic, and a rotation takes its distance from one of them. The high registers
 * can only add, so they hold what is only ever added. A compression has two passes: the first
 * writes the message schedule W[0..63] to the stack, and the second pops it as it runs the rounds.
 * MKB_SMALL quarters the round loop and leaves out the shortcuts.
 *
 * Schedule pass                              Round pass
 *   r0, r1      scratch                        r0-r3     by turns e, f, f ^ g and scratch
 *   r2          the oldest W still needed      r4-r7     by turns a, b, b ^ c and scratch
 *   r3-r6       7, 11, 17 and 2, to rotate     r8, r9    by turns c and d
 *   r7-r12, lr  a ring: the sums so far of     r10, r11  by turns g and h
 *               the next seven W               r12, lr   K for this turn of the loop, and its end
 *
 * A branch between sections is a BL, for its reach. The linker may put a veneer into it, so neither
 * r12 nor the flags may carry anything across one (AAPCS32, "Use of IP by the linker").
 */

#include "backend.h"

#ifdef MKB_SHA256_ARMV6_M

#include "kernel.inc"

	.syntax unified
	.thumb

/* The frame is W, then these, then the caller's registers. */
	.equ	W_SIZE, 256
	.equ	OUT, 0
	.equ	IN, 4
	.equ	HEAD, 8
	.equ	NEXT_BLOCK, 12
	.equ	BLOCKS_LEFT, 16

#ifdef MKB_SMALL
	.equ	ROUNDS_A_TURN, 4
#else
	.equ	ROUNDS_A_TURN, 16
#endif

/* Takes out in r0, in in r1, and the head or 0 in r3. Keeps r2. */
.macro enter
	push	{r4-r7, lr}
	mov	r4, r8
	mov	r5, r9
	mov	r6, r10
	mov	r7, r11
	push	{r4-r7}
	movs	r7, #0
	push	{r0, r1, r3, r6, r7}
	sub	sp, #W_SIZE
.endm

/* to = sigma(x), which spoils x. Each rotation goes on from the one before. */
.macro sigma to, x, shift, first, second
	lsrs	\to, \x, #\shift
	rors	\x, \first
	eors	\to, \x
	rors	\x, \second
	eors	\to, \x
.endm

.macro sigma0 to, x
	sigma	\to, \x, 3, r3, r4
.endm

.macro sigma1 to, x
	sigma	\to, \x, 10, r5, r6
.endm

/*
 * Finishes W[i], of which `sum` lacks only sigma0(W[i - 15]). Each word is loaded once: it goes
 * into the sums of later words before its sigma spoils it. `sum` goes on to serve W[i + 7].
 */
.macro step sum, sum_1, sum_2
	ldm	r2!, {r0}
	add	\sum_1, r0
	sigma0	r1, r0
	add	r1, \sum
	str	r1, [r2, #14 * 4]
	mov	\sum, r1
	sigma1	r0, r1
	add	\sum_2, r0
.endm

/* Starts the ring for W[i] to W[i + 6] in r8-r12, lr, r7, with r2 at W[i - 16]. */
.macro seed_ring
	movs	r3, #7
	movs	r4, #11
	movs	r5, #17
	movs	r6, #2
	ldr	r0, [r2, #9 * 4]
	ldm	r2!, {r1}
	adds	r0, r1
	mov	r8, r0
	.set	.Loffset, 9 * 4
	.irp	sum, r9, r10, r11, r12, lr
	ldr	r0, [r2, #.Loffset]
	mov	\sum, r0
	.set	.Loffset, .Loffset + 4
	.endr
	sigma1	r1, r0
	add	r8, r1
	ldr	r7, [r2, #14 * 4]
	movs	r0, r7
	sigma1	r1, r0
	add	r9, r1
.endm

/* to = Sigma(x) by Horner's rule. `by` holds the first distance, and is left with the last. */
.macro big_sigma to, x, by, second, third
	movs	\to, \x
	rors	\to, \by
	eors	\to, \x
	movs	\by, #\second
	rors	\to, \by
	eors	\to, \x
	movs	\by, #\third
	rors	\to, \by
.endm

/*
 * `h` holds h + W + K, `fg` holds f ^ g, and `bc` holds b ^ c. The new e comes out in t, and the
 * new a in u. f and b move to h and d, and leave the next round's f ^ g and b ^ c behind.
 */
.macro round a, b, bc, u, d, e, f, fg, t, h
	bics	\fg, \e
	eors	\fg, \f				/* Ch */
	add	\fg, \h
	mov	\h, \f
	eors	\f, \e
	movs	\u, #13
	big_sigma \t, \e, \u, 14, 11		/* by 11, 25 and 38, which is 6 */
	adds	\t, \fg				/* T1 */
	big_sigma \fg, \a, \u, 12, 22		/* by 22, 34 and 45, which are 2 and 13 */
	adds	\fg, \t
	add	\t, \d
	mov	\d, \b
	eors	\b, \a
	ands	\bc, \b
	eors	\bc, \b
	eors	\bc, \a				/* Maj */
	adds	\u, \bc, \fg
.endm

/* g takes no part in logic, so both rounds' W and K are added at once. */
.macro two_rounds position, a, b, bc, u, e, f, fg, t
.Lpair\position:
	mov	\u, r12
	ldr	\t, [\u, #8 * \position]
	ldr	\u, [\u, #8 * \position + 4]
	add	r11, \t
	add	r10, \u
	pop	{\t, \u}
	add	r11, \t
	add	r10, \u
	round	\a, \b, \bc, \u, r9, \e, \f, \fg, \t, r11
	round	\u, \a, \b, \bc, r8, \t, \e, \f, \fg, r10
.endm

/* Loads the variables at r1 as this position of the loop has them. */
.macro load_variables a, b, bc, u, e, f, fg, t
	ldr	\a, [r1]
	ldr	\b, [r1, #4]
	ldr	\bc, [r1, #8]
	ldr	\u, [r1, #12]
	mov	r8, \bc
	mov	r9, \u
	eors	\bc, \b
	ldr	\u, [r1, #28]
	mov	r11, \u
	movs	\u, r1
	ldr	\e, [\u, #16]
	ldr	\f, [\u, #20]
	ldr	\fg, [\u, #24]
	mov	r10, \fg
	eors	\fg, \f
.endm

#define EVEN r4, r5, r6, r7, r0, r1, r2, r3
#define ODD  r6, r7, r4, r5, r2, r3, r0, r1

/* Copies 16 words from r2 to W. */
.macro take_block swap
	mov	r1, sp
	.rept	2
	ldm	r2!, {r0, r3-r7}
	\swap	r0, r3, r4, r5, r6, r7
	stm	r1!, {r0, r3-r7}
	.endr
	ldm	r2!, {r4-r7}
	\swap	r4, r5, r6, r7
	stm	r1!, {r4-r7}
.endm

.macro keep_bytes words:vararg
.endm

.macro swap_bytes words:vararg
	.irp	word, \words
	rev	\word, \word
	.endr
.endm

/* Every other function of this file ends by branching to a .thumb_func label in this one. */
function mkb_sha256_compress
	movs	r3, #0
#ifndef MKB_SMALL
entry_point mkb_sha256_resume
entry_point mkb_sha256_end_96
#endif
	enter
	take_block keep_bytes
	b	.Lschedule

entry_point mkb_sha256_compress_blocks
	movs	r3, r2
	movs	r2, r1
	movs	r1, r0
	enter
	str	r7, [sp, #W_SIZE + HEAD]
	/* Takes the block in r2, and in r3 how many are left. */
.Lblock:
	subs	r3, #1
	str	r3, [sp, #W_SIZE + BLOCKS_LEFT]
	take_block swap_bytes
	str	r2, [sp, #W_SIZE + NEXT_BLOCK]

	/* Seven words a turn, and six in the first. */
.Lschedule:
	mov	r2, sp
	seed_ring
	b	2f
1:	step	r7, r8, r9
2:	step	r8, r9, r10
	step	r9, r10, r11
	step	r10, r11, r12
	step	r11, r12, lr
	step	r12, lr, r7
	step	lr, r7, r8
	add	r0, sp, #49 * 4
	cmp	r2, r0
	bne	1b

	.thumb_func
rounds:
	ldr	r0, =mkb_sha256_k
	ldr	r1, =mkb_sha256_k + 256
	mov	r12, r0
	mov	lr, r1
#ifndef MKB_SMALL
	ldr	r1, [sp, #W_SIZE + HEAD]
	cmp	r1, #0
	beq	.Lall_rounds

	/* Drops the words that the head has used, and joins the loop after them. */
	ldr	r0, [r1, #HEAD_PAIRS]
	lsls	r2, r0, #3
	add	sp, r2
	lsls	r0, #1
	add	pc, r0				/* which reads as 4 more */
	nop
	nop
	.irp	position, 1, 2, 3, 4, 5, 6, 7
	b	.Lway_in\position
	.endr
	.ltorg
#endif

.Lall_rounds:
	ldr	r1, [sp, #W_SIZE + IN]
	load_variables EVEN
.Lturn:
	two_rounds 0, EVEN
	two_rounds 1, ODD
#ifndef MKB_SMALL
	two_rounds 2, EVEN
	two_rounds 3, ODD
	two_rounds 4, EVEN
	two_rounds 5, ODD
	two_rounds 6, EVEN
	two_rounds 7, ODD
#endif
	movs	r3, #4 * ROUNDS_A_TURN
	add	r12, r3
	cmp	r12, lr
	beq	1f
	b	.Lturn

	/* All of `in` is read before any of `out` is written. */
1:	mov	r12, r0
	mov	lr, r1
	ldr	r7, [sp, #IN]
	ldm	r7!, {r0-r3}
	adds	r0, r4
	adds	r1, r5
	add	r2, r8
	add	r3, r9
	ldm	r7, {r4-r7}
	add	r4, r12
	add	r5, lr
	add	r6, r10
	add	r11, r7
	ldr	r7, [sp, #OUT]
	stm	r7!, {r0-r6}
	mov	r0, r11
	str	r0, [r7]

	ldr	r3, [sp, #BLOCKS_LEFT]
	cmp	r3, #0
	beq	1f
	ldr	r2, [sp, #NEXT_BLOCK]
	sub	sp, #W_SIZE
	bl	.Lblock

1:	add	sp, #5 * 4
	pop	{r4-r7}
	mov	r8, r4
	mov	r9, r5
	mov	r10, r6
	mov	r11, r7
	pop	{r4-r7, pc}

#ifndef MKB_SMALL
	.irp	position, 2, 4, 6
.Lway_in\position:
	load_variables EVEN
	b	.Lpair\position
	.endr
	.irp	position, 1, 3, 5, 7
.Lway_in\position:
	load_variables ODD
	b	.Lpair\position
	.endr
#endif
end_function mkb_sha256_compress

#ifndef MKB_SMALL

/* A block of padding alone needs no schedule pass: W is copied from flash. */
.macro padding_function name, first_word, bits
function \name
	movs	r3, #0
	enter
	adr	r2, 2f
	mov	r1, sp
	add	r0, sp, #W_SIZE
1:	.rept	2
	ldm	r2!, {r4-r7}
	stm	r1!, {r4-r7}
	.endr
	cmp	r1, r0
	bne	1b
	bl	rounds
	.balign	4
2:	padding_schedule \first_word, \bits
end_function \name
.endm

	padding_function mkb_sha256_end_60, 0, 480
	padding_function mkb_sha256_end_128, 0x80000000, 1024

#endif /* !MKB_SMALL */
#endif /* MKB_SHA256_ARMV6_M */

#if defined(__ELF__) && defined(__linux__)
	.section .note.GNU-stack, "", %progbits
#endif

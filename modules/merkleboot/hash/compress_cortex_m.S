/* SPDX-License-Identifier: Apache-2.0 */

/*
 * compress.h for little-endian Armv7-M and Armv8-M Mainline, tuned for the Cortex-M4. Its time does
 * not depend on the data.
 *
 * A compression has two passes, so that each has every register to itself: the first writes
 * W[16..63] to the stack, the second runs the rounds over the caller's block and then over those.
 * Both are loops, and together they fit a 2 KiB instruction cache. MKB_SMALL halves the round loop
 * and leaves out the shortcuts.
 *
 * Schedule pass                            Round pass
 *   r0-r11  a ring: W[i] is in              r0, r1  by turns scratch and b ^ c
 *           r((i - 16) mod 12)              r2      scratch; afterwards the last K
 *   r12     scratch                         r3      the next W
 *   lr      the next W to load              r4-r11  a to h, renamed at each round
 *   carry   clear while lr is in the block  r12     the end of this run of W
 *                                           lr      the next K
 *
 * The linker may put a veneer into a branch between sections, so neither r12 nor the flags may
 * carry anything across one (AAPCS32, "Use of IP by the linker").
 */

#include "backend.h"

#ifdef MKB_SHA256_CORTEX_M

#include "kernel.inc"

	.syntax unified
	.thumb

/* The frame: W[16..63], the arguments, the caller's registers, and for a stream two more words. */
	.equ	W_SIZE, 48 * 4
	.equ	OUT, W_SIZE			/* 0 for a stream, whose state is `in` */
	.equ	IN, OUT + 4
	.equ	BLOCK, OUT + 8
	.equ	HEAD, OUT + 12
	.equ	NEXT, HEAD + 10 * 4		/* the stream's next block, and then its end */

/* Takes out in r0, in in r1, the block in r2, and the head or 0 in r3. */
.macro enter
	push	{r0-r11, lr}
	sub	sp, #W_SIZE
.endm

/* to = from + sigma0(x) */
.macro add_sigma0 to, from, x
	eor	r12, \x, \x, ror #11
	ror	r12, r12, #7
	eor	r12, r12, \x, lsr #3
	add	\to, \from, r12
.endm

/* to = from + sigma1(x) */
.macro add_sigma1 to, from, x
	eor	r12, \x, \x, ror #2
	ror	r12, r12, #17
	eor	r12, r12, \x, lsr #10
	add	\to, \from, r12
.endm

/* Turns W[i - 16] into W[i], in place. The other arguments are named for how far back they are. */
.macro step w16, w15, w7, w2
	add_sigma0 \w16, \w16, \w15
	add_sigma1 \w16, \w16, \w2
	add	\w16, \w7
.endm

.macro add_choice e, f, g, h, t
	eor	\t, \f, \g
	and	\t, \t, \e
	eor	\t, \t, \g
	add	\h, \t
.endm

/* The rest of a round, once h holds h + Ch + W + K. Leaves a ^ b, the next round's b ^ c, in t. */
.macro finish_round a, b, d, e, h, t, b_xor_c
	eor	\t, \e, \e, ror #5
	eor	\t, \t, \e, ror #19
	add	\h, \h, \t, ror #6
	add	\d, \h
	eor	\t, \a, \a, ror #11
	eor	\t, \t, \a, ror #20
	add	\h, \h, \t, ror #2
	eor	\t, \a, \b
	ands	\b_xor_c, \t
	eor	\b_xor_c, \b_xor_c, \b
	add	\h, \b_xor_c
.endm

/* After the first Ch, g is only the second round's h, so both rounds' W and K load together. */
.macro two_rounds position, a, b, c, d, e, f, g, h
.Lpair\position:
	add_choice \e, \f, \g, \h, r0
	ldm	r3!, {r0, r2}
	add	\h, r0
	add	\g, r2
	ldm	lr!, {r0, r2}
	add	\h, r0
	add	\g, r2
	finish_round \a, \b, \d, \e, \h, r0, r1
	add_choice \d, \e, \f, \g, r1
	finish_round \h, \a, \c, \d, \g, r1, r0
.endm

/* Loads the variables at r2 under the names that they have at this position of the loop. */
.macro way_in position, a, b, c, d, e, f, g, h
.Lway_in\position:
	ldrd	\a, \b, [r2]
	ldrd	\c, \d, [r2, #8]
	ldrd	\e, \f, [r2, #16]
	ldrd	\g, \h, [r2, #24]
	eor	r1, \b, \c
	b	.Lpair\position
.endm

.macro at_each_position do
	\do	0, r4, r5, r6, r7, r8, r9, r10, r11
	\do	1, r10, r11, r4, r5, r6, r7, r8, r9
	\do	2, r8, r9, r10, r11, r4, r5, r6, r7
	\do	3, r6, r7, r8, r9, r10, r11, r4, r5
#ifndef MKB_SMALL
	\do	4, r4, r5, r6, r7, r8, r9, r10, r11
	\do	5, r10, r11, r4, r5, r6, r7, r8, r9
	\do	6, r8, r9, r10, r11, r4, r5, r6, r7
	\do	7, r6, r7, r8, r9, r10, r11, r4, r5
#endif
.endm

/* Takes the position in r0 and the variables at r2. */
.macro join_rounds
	tbb	[pc, r0]
1:	.irp	position, 0, 1, 2, 3, 4, 5, 6, 7
	.byte	(.Lway_in\position - 1b) / 2
	.endr
.endm

.macro swap_bytes words:vararg
	.irp	word, \words
	rev	\word, \word
	.endr
.endm

/* Every other function of this file ends by branching to a .thumb_func label in this one. */
function mkb_sha256_compress_blocks
	add	r2, r1, r2, lsl #6
	push	{r1, r2}
	mov	r12, r1
	mov	r1, r0
	mov	r2, r3
	movs	r0, #0
	movs	r3, #0
	enter
	mov	lr, r2
	/* Swaps the bytes at r12 into the words at lr. */
.Lblock:
	ldm	r12!, {r0-r7}
	swap_bytes r0, r1, r2, r3, r4, r5, r6, r7
	stm	lr!, {r0-r7}
	ldm	r12!, {r4-r11}
	swap_bytes r4, r5, r6, r7, r8, r9, r10, r11
	stm	lr, {r4-r11}
	str	r12, [sp, #NEXT]
	sub	lr, #4 * 4
	cmn	lr, #0
	b	.Lturn

.Lend_first_turn:
	stm	sp, {r0-r10}
	ldm	lr, {r0-r3}
	mov	lr, sp
	b	.Llast_step

entry_point mkb_sha256_compress
	movs	r3, #0
#ifndef MKB_SMALL
entry_point mkb_sha256_resume
#endif
	enter
	add	r12, r2, #9 * 4
	adds	lr, r2, #4 * 4
	ldm	r2, {r0-r3}
	ldm	r12, {r5-r11}

	/* Twelve words from W[i] on: r0-r3 = W[i - 16..], r5-r11 = W[i - 7..], lr at W[i - 12]. */
.Lturn:
	step	r0, r1, r5, r10
	step	r1, r2, r6, r11
	step	r2, r3, r7, r0
	ldm	lr!, {r4-r7}
	step	r3, r4, r8, r1
	step	r4, r5, r9, r2
	step	r5, r6, r10, r3
	step	r6, r7, r11, r4
	ldm	lr!, {r8-r11}
	step	r7, r8, r0, r5
	step	r8, r9, r1, r6
	step	r9, r10, r2, r7
	step	r10, r11, r3, r8
	bcc	.Lend_first_turn
	add	r12, lr, #4 * 4
	stm	r12, {r0-r10}
	ldm	lr!, {r0-r3}
.Llast_step:
	step	r11, r0, r4, r9
	str	r11, [lr, #11 * 4]
	.thumb_func
next_turn:
	add	r12, sp, #W_SIZE - 12 * 4
	cmp	r12, lr
	bhi	.Lturn

	ldr	lr, =mkb_sha256_k
	ldrd	r3, r2, [sp, #BLOCK]
	add	r12, r3, #16 * 4
#ifndef MKB_SMALL
	cbz	r2, .Lall_rounds
	ldr	r0, [r2, #HEAD_PAIRS]
	add	r3, r3, r0, lsl #3
	add	lr, lr, r0, lsl #3
	join_rounds

	/* Takes what join_rounds does, and the end of W in r1. */
	.thumb_func
some_rounds:
	mov	r12, r1
	join_rounds

	/* Takes all of W at r3. */
	.thumb_func
all_rounds:
	add	r12, r3, #64 * 4
#endif

.Lall_rounds:
	ldr	r1, [sp, #IN]
	ldm	r1, {r4-r11}
	eor	r1, r5, r6
	b	.Lpair0

#ifndef MKB_SMALL
	at_each_position way_in
#endif

	/* The loop starts at a word. */
	.balign	4
	nop
.Lrounds_from_16:
	mov	r3, sp
	add	r12, sp, #W_SIZE
	at_each_position two_rounds
	cmp	r3, r12
	bne	.Lpair0
	/* Of the constants at which a run can end, only K[15] is a multiple of 4. */
	lsls	r2, #30
	beq	.Lrounds_from_16

	ldrd	r12, lr, [sp, #OUT]
	ldm	lr!, {r0-r3}
	add	r4, r0
	add	r5, r1
	add	r6, r2
	add	r7, r3
	ldm	lr, {r0-r3}
	add	r8, r0
	add	r9, r1
	add	r10, r2
	add	r11, r3
	cmp	r12, #0
	beq	1f
	stm	r12, {r4-r11}
	add	sp, #HEAD + 4
	pop	{r4-r11, pc}

1:	ldrd	r0, lr, [sp, #IN]
	stm	r0, {r4-r11}
	ldrd	r12, r0, [sp, #NEXT]
	cmp	r12, r0
	bne	.Lblock
	add	sp, #HEAD + 4
	pop	{r4-r11, lr}
	add	sp, #8
	bx	lr
end_function mkb_sha256_compress_blocks

#ifndef MKB_SMALL

/* Runs the last `pairs` positions of the round loop straight from the block, and adds zeros. */
function mkb_sha256_start
	str	r3, [r0, #HEAD_PAIRS]
	mov	r12, r1
	adr	r1, .Lzeros
	enter
	rsb	r0, r3, #8
	add	r1, r2, r3, lsl #3
	mov	r3, r2
	mov	r2, r12
	ldr	lr, =mkb_sha256_k
	b	some_rounds
	.balign	4
.Lzeros:
	.space	32
end_function mkb_sha256_start

/* W[8..15] are known, so W[16..27] take two thirds of the usual work. */
function mkb_sha256_end_96
	enter
	ldm	r2, {r0-r7}
	mov	r11, #96 * 8			/* W[15] */
	add_sigma0 r0, r0, r1
	add_sigma0 r1, r1, r2
	add	r1, r1, #0x01e00000		/* sigma1(W[15]) */
	add_sigma0 r2, r2, r3
	add_sigma1 r2, r2, r0
	add_sigma0 r3, r3, r4
	add_sigma1 r3, r3, r1
	add_sigma0 r4, r4, r5
	add_sigma1 r4, r4, r2
	add_sigma0 r5, r5, r6
	add_sigma1 r5, r5, r3
	step	r6, r7, r11, r4
	add	r7, r7, #0x11000000		/* sigma0(W[8]), in two parts */
	add	r7, r7, #0x00002000
	add	r7, r0
	add_sigma1 r7, r7, r5
	add	r8, r1, #0x80000000		/* W[8] */
	add_sigma1 r8, r8, r6
	add_sigma1 r9, r2, r7
	add_sigma1 r10, r3, r8
	add_sigma1 r11, r4, r9
	stm	sp, {r0-r11}
	adr	r0, .Lwords_from_12
	ldm	r0, {r0-r3}
	mov	lr, sp
	b	next_turn
	.balign	4
.Lwords_from_12:
	.word	0, 0, 0, 96 * 8
end_function mkb_sha256_end_96

/* A block of padding alone needs no schedule pass: the rounds read W from flash. */
.macro padding_function name, first_word, bits
function \name
	enter
	adr	r3, 1f
	ldr	lr, =mkb_sha256_k
	b	all_rounds
	.balign	4
1:	padding_schedule \first_word, \bits
end_function \name
.endm

	padding_function mkb_sha256_end_60, 0, 480
	padding_function mkb_sha256_end_128, 0x80000000, 1024

#endif /* !MKB_SMALL */
#endif /* MKB_SHA256_CORTEX_M */

#if defined(__ELF__) && defined(__linux__)
	.section .note.GNU-stack, "", %progbits
#endif

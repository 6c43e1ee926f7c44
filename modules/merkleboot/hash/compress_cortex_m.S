/* SPDX-License-Identifier: Apache-2.0 */

/*
 * compress.h for little-endian Armv7-M and Armv8-M Mainline, tuned for the Cortex-M4.
 *
 * A compression has two passes, so that each has every register to itself: the first writes the
 * message schedule W[0..63] to the stack, the second runs the rounds over it. Both are loops, and
 * together they fit a 2 KiB instruction cache. MKB_SMALL halves the round loop and leaves out the
 * shortcuts.
 *
 * Schedule pass                            Round pass
 *   r0-r11  a ring: W[i] is in              r0, r1  by turns scratch and b ^ c
 *           r((i - 16) mod 12)              r2      scratch
 *   r12     scratch                         r3      the next W
 *   lr      the next W to store             r4-r11  a to h, renamed at each round
 *                                           r12     the end of W
 *                                           lr      the next K
 *
 * Each function has a section of its own, so that the linker drops those that are not used. It may
 * put a veneer into a branch between sections, so neither r12 nor the flags may carry anything
 * across one (AAPCS32, "Use of IP by the linker").
 */

#ifdef MKB_SHA256_CORTEX_M

	.syntax unified
	.thumb

/* The frame: W, then the arguments that outlive the schedule pass, then the caller's registers. */
	.equ	W_SIZE, 256
	.equ	OUT, W_SIZE
	.equ	IN, W_SIZE + 4
	.equ	HEAD, W_SIZE + 8

/* struct mkb_sha256_head */
	.equ	HEAD_PAIRS, 32

.macro function name
	.section .text.\name, "ax", %progbits
	.balign	4
	.global	\name
	.type	\name, %function
\name:
.endm

.macro end_function name
	.ltorg
	.size	\name, . - \name
.endm

/* Takes out in r0, in in r1, and the head or 0 in r3. */
.macro enter
	push	{r0, r1, r3-r11, lr}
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

/* Every other function of this file ends by branching to a .thumb_func label in this one. */
function mkb_sha256_compress
	movs	r3, #0
#ifndef MKB_SMALL
	.global	mkb_sha256_resume
	.type	mkb_sha256_resume, %function
mkb_sha256_resume:
#endif
	enter
	mov	lr, sp
	ldm	r2!, {r0, r1, r4-r9}
	stm	lr!, {r0, r1, r4-r9}
	ldm	r2, {r4-r11}
	stm	lr!, {r4-r11}

	/* Twelve words a turn. With lr at W[i]: r0 = W[i - 16], r1 = W[i - 15], r5-r11 = W[i - 7..] */
	.thumb_func
schedule:
	ldrd	r2, r3, [lr, #-14 * 4]
	step	r0, r1, r5, r10
	step	r1, r2, r6, r11
	ldrd	r4, r5, [lr, #-12 * 4]
	step	r2, r3, r7, r0
	step	r3, r4, r8, r1
	ldrd	r6, r7, [lr, #-10 * 4]
	step	r4, r5, r9, r2
	step	r5, r6, r10, r3
	ldrd	r8, r9, [lr, #-8 * 4]
	step	r6, r7, r11, r4
	step	r7, r8, r0, r5
	ldrd	r10, r11, [lr, #-6 * 4]
	step	r8, r9, r1, r6
	step	r9, r10, r2, r7
	stm	lr!, {r0-r9}
	ldrd	r0, r1, [lr, #-14 * 4]
	step	r10, r11, r3, r8
	step	r11, r0, r4, r9
	stm	lr!, {r10, r11}
	add	r12, sp, #W_SIZE
	cmp	lr, r12
	bne	schedule

	mov	r3, sp
	ldr	lr, =mkb_sha256_k
	ldrd	r1, r2, [sp, #IN]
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

	/* Takes the variables at r1. */
	.thumb_func
all_rounds:
	add	r12, r3, #W_SIZE
#endif

.Lall_rounds:
	ldm	r1, {r4-r11}
	eor	r1, r5, r6
#ifndef MKB_SMALL
	b	.Lpair0

	at_each_position way_in
#endif

	.balign	4
	at_each_position two_rounds
	cmp	r3, r12
	bne	.Lpair0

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
	stm	r12, {r4-r11}
	add	sp, #W_SIZE + 12
	pop	{r4-r11, pc}
end_function mkb_sha256_compress

.macro swap_bytes words:vararg
	.irp	word, \words
	rev	\word, \word
	.endr
.endm

function mkb_sha256_compress_bytes
	movs	r3, #0
	enter
	mov	lr, sp
	ldm	r2!, {r0, r1, r4-r9}
	swap_bytes r0, r1, r4, r5, r6, r7, r8, r9
	stm	lr!, {r0, r1, r4-r9}
	ldm	r2, {r4-r11}
	swap_bytes r4, r5, r6, r7, r8, r9, r10, r11
	stm	lr!, {r4-r11}
	b	schedule
end_function mkb_sha256_compress_bytes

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
	adr	r12, .Lpadding_96
	ldm	r12, {r4-r11}
	add	lr, sp, #8 * 4
	stm	lr!, {r4-r11}
	ldm	r2, {r0-r7}
	stm	sp, {r0-r7}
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
	stm	lr!, {r0-r11}
	movs	r0, #0				/* W[12] */
	movs	r1, #0				/* W[13] */
	b	schedule
	.balign	4
.Lpadding_96:
	.word	0x80000000, 0, 0, 0, 0, 0, 0, 96 * 8
end_function mkb_sha256_end_96

/* Emits W[0..63] from W[0..15], computed by the assembler. */
.macro emit_schedule left, w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
	.word	\w0
	.if	\left > 1
	.set	.Ls0, (\w1 >> 7 | \w1 << 25) ^ (\w1 >> 18 | \w1 << 14) ^ (\w1 >> 3)
	.set	.Ls1, (\w14 >> 17 | \w14 << 15) ^ (\w14 >> 19 | \w14 << 13) ^ (\w14 >> 10)
	.set	.Lw\@, (\w0 + .Ls0 + \w9 + .Ls1) & 0xffffffff
	.set	.Lleft\@, \left - 1
	emit_schedule .Lleft\@, \w1, \w2, \w3, \w4, \w5, \w6, \w7, \w8, \w9, \w10, \w11, \w12, \
		\w13, \w14, \w15, .Lw\@
	.endif
.endm

/* A block of padding alone needs no schedule pass: the rounds read W from flash. */
.macro padding_function name, first_word, bits
function \name
	enter
	adr	r3, 1f
	ldr	lr, =mkb_sha256_k
	b	all_rounds
	.balign	4
1:	emit_schedule 64, \first_word, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, \bits
end_function \name
.endm

	padding_function mkb_sha256_end_60, 0, 480
	padding_function mkb_sha256_end_128, 0x80000000, 1024

#endif /* !MKB_SMALL */
#endif /* MKB_SHA256_CORTEX_M */

#if defined(__ELF__) && defined(__linux__)
	.section .note.GNU-stack, "", %progbits
#endif

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * compress.h for little-endian RV32I, with the rotations of Zbb where -march has them. Its time
 * does not depend on the data. Registers and the order of operands are chosen so that most
 * instructions have a compressed form.
 *
 *   a0, a1, a2, a6  by turns a to d      a3, a4  by turns scratch and b ^ c
 *   s0, s1, a7, ra  by turns e to h      a5      scratch
 *   s2-s11, t0-t5   sixteen words of W   t6      K for these sixteen rounds
 *
 * Sixteen rounds take turns with sixteen steps of the message schedule, and neither touches the
 * stack. When t6 reaches the frame's STOP, the code at its THEN takes over: it ends the block, or
 * has a quicker way to the next sixteen words.
 *
 * MKB_SMALL has no shortcuts. It writes W[0..63] to the stack, through t0, and loops over four
 * rounds; t1 is the end of W.
 *
 * gp and tp are left alone. A jump between sections goes through a5, and so has any reach.
 */

#include "backend.h"

#ifdef MKB_SHA256_RV32

#include "kernel.inc"

#define U a5
#define K t6
#define W s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, t0, t1, t2, t3, t4, t5

/* The variables a to h, before each of four rounds. */
#define NAMES_0 a0, a1, a2, a6, s0, s1, a7, ra
#define NAMES_1 a6, a0, a1, a2, ra, s0, s1, a7
#define NAMES_2 a2, a6, a0, a1, a7, ra, s0, s1
#define NAMES_3 a1, a2, a6, a0, s1, a7, ra, s0

#ifdef MKB_SMALL
#define SAVED ra, s0, s1
	.equ	W_SIZE, 256
	.equ	FRAME_SIZE, W_SIZE + 16
#else
#define SAVED ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	.equ	OUT, 52
	.equ	IN, 56
	.equ	STOP, 60
	.equ	THEN, 64
	.equ	NEXT, 68			/* a stream's next block, or a table's next words */
	.equ	END, 72
	.equ	FRAME_SIZE, 80
#endif

/* Loads or stores registers at consecutive words. */
.macro words operation, base, registers:vararg
	.set	.Loffset, 0
	.irp	register, \registers
	\operation \register, .Loffset(\base)
	.set	.Loffset, .Loffset + 4
	.endr
.endm

.macro enter
	addi	sp, sp, -FRAME_SIZE
	words	sw, sp, SAVED
.endm

.macro leave
	words	lw, sp, SAVED
	addi	sp, sp, FRAME_SIZE
	ret
.endm

#ifdef __riscv_zbb

/* to = x rotated by r1, r2 and r3 */
.macro big_sigma to, x, r1, r2, r3
	rori	\to, \x, \r1
	rori	U, \x, \r2
	xor	\to, \to, U
	rori	U, \x, \r3
	xor	\to, \to, U
.endm

/* to = x rotated by r1 and r2, and shifted by s */
.macro sigma to, x, s, r1, r2
	rori	\to, \x, \r1
	rori	U, \x, \r2
	xor	\to, \to, U
	srli	U, \x, \s
	xor	\to, \to, U
.endm

.macro prepare_to_swap
.endm

.macro swap_bytes x
	rev8	\x, \x
.endm

#else

/* to = x shifted by each distance, largest first. Horner's rule keeps the shifts in place. */
.macro shifts shift, to, x, far, middle, near
	\shift	\to, \x, (\far) - (\middle)
	xor	\to, \to, \x
	.ifb	\near
	\shift	\to, \to, \middle
	.else
	\shift	\to, \to, (\middle) - (\near)
	xor	\to, \to, \x
	\shift	\to, \to, \near
	.endif
.endm

.macro big_sigma to, x, r1, r2, r3
	shifts	srli, \to, \x, \r3, \r2, \r1
	shifts	slli, U, \x, (32-\r1), (32-\r2), (32-\r3)
	xor	\to, \to, U
.endm

.macro sigma to, x, s, r1, r2
	shifts	srli, \to, \x, \r2, \r1, \s
	shifts	slli, U, \x, (32-\r1), (32-\r2)
	xor	\to, \to, U
.endm

.macro prepare_to_swap
	li	a4, 0x00ff00ff
.endm

.macro swap_bytes x
	srli	U, \x, 8
	and	U, U, a4
	and	a3, \x, a4
	slli	a3, a3, 8
	or	a3, a3, U
	slli	\x, a3, 16
	srli	a3, a3, 16
	add	\x, \x, a3
.endm

#endif /* __riscv_zbb */

.macro add_sigma0 to, x
	sigma	a3, \x, 3, 7, 18
	add	\to, \to, a3
.endm

.macro add_sigma1 to, x
	sigma	a3, \x, 10, 17, 19
	add	\to, \to, a3
.endm

/*
 * The new e comes out in h, and the new a in d, so that the names repeat after four rounds. Leaves
 * a ^ b, the next round's b ^ c, in t.
 */
.macro round i, w, t, b_xor_c, a, b, c, d, e, f, g, h
	lw	U, 4 * (\i)(K)
	add	\h, \h, \w
	add	\h, \h, U
	xor	\t, \f, \g
	and	\t, \t, \e
	xor	\t, \t, \g
	add	\h, \h, \t
	big_sigma \t, \e, 6, 11, 25
	add	\h, \h, \t
	big_sigma \t, \a, 2, 13, 22
	add	U, \t, \h
	add	\h, \h, \d
	xor	\t, \a, \b
	and	\b_xor_c, \b_xor_c, \t
	xor	\b_xor_c, \b_xor_c, \b
	add	\d, U, \b_xor_c
.endm

/* Loads the variables from `base`, under these names. */
.macro load_variables base, a, b, c, others:vararg
	words	lw, \base, \a, \b, \c, \others
	xor	a4, \b, \c
.endm

/* Adds the state at `base` to the variables, two words at a time so that no load is waited for. */
.macro add_state base, offset, x, y, others:vararg
	lw	a3, \offset(\base)
	lw	a4, \offset + 4(\base)
	add	\x, \x, a3
	add	\y, \y, a4
	.ifnb	\others
	add_state \base, (\offset+8), \others
	.endif
.endm

#ifndef MKB_SMALL

.macro four_rounds first, second, w0, w1, w2, w3
.Lpair\first:
	round	(2*\first), \w0, a3, a4, NAMES_0
	round	(2*\first+1), \w1, a4, a3, NAMES_1
.Lpair\second:
	round	(2*\second), \w2, a3, a4, NAMES_2
	round	(2*\second+1), \w3, a4, a3, NAMES_3
.endm

/* Turns each of `count` words from the first on, W[i - 16], into W[i]. */
.macro steps count, w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
	add_sigma0 \w0, \w1
	add_sigma1 \w0, \w14
	add	\w0, \w0, \w9
	.if	\count > 1
	steps	(\count-1), \w1, \w2, \w3, \w4, \w5, \w6, \w7, \w8, \w9, \w10, \w11, \w12, \w13, \
		\w14, \w15, \w0
	.endif
.endm

/* Has the rounds stop after this many more, and go on at that label. */
.macro stop_after rounds, label
	addi	U, K, 4 * \rounds
	sw	U, STOP(sp)
	.ifnb	\label
	lla	U, \label
	sw	U, THEN(sp)
	.endif
.endm

/* Takes out in a0 and in in a1. */
.macro enter_block rounds, label
	enter
	sw	a0, OUT(sp)
	sw	a1, IN(sp)
	lla	K, mkb_sha256_k
	stop_after \rounds, \label
.endm

/* Every other function of this file runs its rounds in this one. */
function mkb_sha256_compress
	li	a3, 0
entry_point mkb_sha256_resume
entry_point mkb_sha256_end_96
	enter_block 64, finish
	words	lw, a2, W
	bnez	a3, .Ljoin
	mv	U, a1
	load_variables U, NAMES_0
	j	rounds

.Lschedule:
	steps	16, W
rounds:
	four_rounds 0, 1, s2, s3, s4, s5
	four_rounds 2, 3, s6, s7, s8, s9
	four_rounds 4, 5, s10, s11, t0, t1
	four_rounds 6, 7, t2, t3, t4, t5
	lw	U, STOP(sp)
	addi	K, K, 16 * 4
	bne	K, U, .Lschedule
	lw	U, THEN(sp)
	jr	U

	/* All of `in` is read before any of `out` is written. */
finish:
	lw	t0, IN(sp)
	lw	U, OUT(sp)
	add_state t0, 0, NAMES_0
	words	sw, U, NAMES_0
	leave

	/* Joins the rounds after the head's. The most usual numbers of pairs come first. */
.macro join_at first, others:vararg
	.ifnb	\others
	li	a3, \first
	bne	U, a3, 1f
	.endif
	j	.Lpair\first
	.ifnb	\others
1:	join_at	\others
	.endif
.endm

.Ljoin:
	lw	U, HEAD_PAIRS(a3)
	andi	a4, U, 1
	bnez	a4, .Ljoin_odd
	load_variables a3, NAMES_0
	join_at	2, 4, 6
.Ljoin_odd:
	load_variables a3, NAMES_2
	join_at	3, 1, 5, 7
end_function mkb_sha256_compress

.macro move_words to, from, others:vararg
	mv	\to, \from
	.ifnb	\others
	move_words \others
	.endif
.endm

/* The variables stay in their registers from one block to the next. */
function mkb_sha256_compress_blocks
	enter_block 64, .Lblock_done
	slli	a2, a2, 6
	add	a2, a2, a1
	sw	a2, END(sp)
	mv	U, a1
	mv	a3, a0
	words	lw, a3, NAMES_0
.Lblock:
#ifdef __riscv_zbb
	words	lw, U, W
	addi	U, U, 64
	sw	U, NEXT(sp)
	.irp	word, W
	swap_bytes \word
	.endr
#else
	/* The swaps are long, so one set serves both halves of the block, and K counts the halves. */
	prepare_to_swap
	li	K, 1
	j	2f
1:	move_words s2, s10, s3, s11, s4, t0, s5, t1, s6, t2, s7, t3, s8, t4, s9, t5
	lw	U, NEXT(sp)
	li	K, 0
2:	words	lw, U, s10, s11, t0, t1, t2, t3, t4, t5
	addi	U, U, 32
	sw	U, NEXT(sp)
	.irp	word, s10, s11, t0, t1, t2, t3, t4, t5
	swap_bytes \word
	.endr
	bnez	K, 1b
#endif
	lla	K, mkb_sha256_k
	xor	a4, a1, a2
	jump	rounds, U

.Lblock_done:
	lw	U, OUT(sp)
	add_state U, 0, NAMES_0
	words	sw, U, NAMES_0
	lw	U, NEXT(sp)
	lw	a3, END(sp)
	bne	U, a3, .Lblock
	leave
end_function mkb_sha256_compress_blocks

/* A block of padding alone needs no schedule: the rounds take W from the table at a2. */
	.section .text.mkb_sha256_from_table, "ax", %progbits
from_table:
	enter_block 0, 1f
	addi	U, a2, 64 * 4
	sw	U, END(sp)
	sw	a2, NEXT(sp)
	mv	U, a1
	load_variables U, NAMES_0
1:	lw	a3, NEXT(sp)
	lw	U, END(sp)
	beq	a3, U, 2f
	words	lw, a3, W
	addi	a3, a3, 16 * 4
	sw	a3, NEXT(sp)
	stop_after 16
	jump	rounds, U
2:	jump	finish, U

.macro padding_function name, first_word, bits
function \name
	lla	a2, .Ltable\bits
	jump	from_table, U
end_function \name
	.section .rodata.\name, "a", %progbits
	.balign	4
.Ltable\bits:
	padding_schedule \first_word, \bits
.endm

	padding_function mkb_sha256_end_60, 0, 480
	padding_function mkb_sha256_end_128, 0x80000000, 1024

#else /* MKB_SMALL */

/* Keeps out in t2, in in t3, the block in t4, and in t5 how many blocks of bytes are left. */
function mkb_sha256_compress_blocks
	mv	t5, a2
	mv	a2, a1
	mv	a1, a0
	j	1f
entry_point mkb_sha256_compress
	li	t5, 0
1:	enter
	mv	t2, a0
	mv	t3, a1
	mv	t4, a2

.Lblock:
	addi	s0, sp, FRAME_SIZE - W_SIZE
	addi	s1, s0, 16 * 4
	prepare_to_swap
1:	lw	a0, (t4)
	addi	t4, t4, 4
	beqz	t5, 2f
	swap_bytes a0
2:	sw	a0, (s0)
	addi	s0, s0, 4
	bne	s0, s1, 1b

	/* s0 is at W[i - 16], and a0 holds it. */
	addi	s0, sp, FRAME_SIZE - W_SIZE
	addi	s1, s0, 48 * 4
	lw	a1, (s0)
1:	lw	a0, 9 * 4(s0)
	lw	a2, 14 * 4(s0)
	add	a0, a0, a1
	lw	a1, 1 * 4(s0)
	add_sigma1 a0, a2
	add_sigma0 a0, a1
	sw	a0, 16 * 4(s0)
	addi	s0, s0, 4
	bne	s0, s1, 1b

	addi	t0, sp, FRAME_SIZE - W_SIZE
	addi	t1, sp, FRAME_SIZE
	lla	K, mkb_sha256_k
	load_variables t3, NAMES_0
1:	lw	a3, (t0)
	round	0, a3, a3, a4, NAMES_0
	lw	a4, 4(t0)
	round	1, a4, a4, a3, NAMES_1
	lw	a3, 8(t0)
	round	2, a3, a3, a4, NAMES_2
	lw	a4, 12(t0)
	round	3, a4, a4, a3, NAMES_3
	addi	K, K, 16
	addi	t0, t0, 16
	bne	t0, t1, 1b

	add_state t3, 0, NAMES_0
	words	sw, t2, NAMES_0
	addi	t5, t5, -1
	bgtz	t5, .Lblock
	leave
end_function mkb_sha256_compress_blocks

#endif /* MKB_SMALL */
#endif /* MKB_SHA256_RV32 */

#if defined(__ELF__) && defined(__linux__)
	.section .note.GNU-stack, "", %progbits
#endif

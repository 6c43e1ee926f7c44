/* SPDX-License-Identifier: Apache-2.0 */

/* What the kernels for 32-bit CPUs share. */

/* struct mkb_sha256_head */
	.equ	HEAD_PAIRS, 32

/* Each function has a section of its own, so that the linker drops those that are not used. */
.macro function name
	.section .text.\name, "ax", %progbits
	.balign	4
	entry_point \name
.endm

.macro entry_point name
	.global	\name
	.type	\name, %function
\name:
.endm

.macro end_function name
#ifdef __arm__
	.ltorg
#endif
	.size	\name, . - \name
.endm

/* Moves a window of the assembler's symbols on by one. The last argument comes in. */
.macro slide oldest, next, others:vararg
	.set	\oldest, \next
	.ifnb	\others
	slide	\next, \others
	.endif
.endm

/* Emits W[0..63] of a block that has only its first word and the message's length. */
.macro padding_schedule first_word, bits
	.irp	i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
	.set	.Lw\i, 0
	.endr
	.set	.Lw0, \first_word
	.set	.Lw15, \bits
	.rept	64
	.word	.Lw0
	.set	.Ls0, (.Lw1 >> 7 | .Lw1 << 25) ^ (.Lw1 >> 18 | .Lw1 << 14) ^ (.Lw1 >> 3)
	.set	.Ls1, (.Lw14 >> 17 | .Lw14 << 15) ^ (.Lw14 >> 19 | .Lw14 << 13) ^ (.Lw14 >> 10)
	.set	.Lw16, (.Lw0 + .Ls0 + .Lw9 + .Ls1) & 0xffffffff
	slide	.Lw0, .Lw1, .Lw2, .Lw3, .Lw4, .Lw5, .Lw6, .Lw7, .Lw8
	slide	.Lw8, .Lw9, .Lw10, .Lw11, .Lw12, .Lw13, .Lw14, .Lw15, .Lw16
	.endr
.endm

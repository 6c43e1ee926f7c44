/* SPDX-License-Identifier: Apache-2.0 */

/*
 * On RISC-V, MCUboot before 2.4 copies the image to 0xbe030000 and starts the copy. The image is
 * linked for its slot, so it begins with a jump to an absolute address there.
 */

	.section .image_entry, "ax"
	.option norelax

	lui t0, %hi(__start)
	jalr zero, %lo(__start)(t0)

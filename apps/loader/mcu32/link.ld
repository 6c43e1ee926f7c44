/* SPDX-License-Identifier: Apache-2.0 */

/* The command line defines flash_start and flash_size. */

MEMORY {
	FLASH (rx) : ORIGIN = flash_start, LENGTH = flash_size
	RAM (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}

ENTRY(board_reset)

SECTIONS {
	.text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.srodata*) } > FLASH
	.ARM.exidx : { *(.ARM.exidx*) } > FLASH
	.data : ALIGN(4) { *(.data*) *(.sdata*) } > RAM AT > FLASH
	.bss (NOLOAD) : { *(.bss*) *(.sbss*) *(COMMON) } > RAM

	data_load = LOADADDR(.data);
	data_start = ADDR(.data);
	data_size = SIZEOF(.data);
	bss_start = ADDR(.bss);
	bss_size = SIZEOF(.bss);
	stack_top = ORIGIN(RAM) + LENGTH(RAM);
}

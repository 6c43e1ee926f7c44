/* SPDX-License-Identifier: Apache-2.0 */

/* The slot, and C's start-up without an operating system. */

#include <string.h>

#include "mcu32.h"

int main(void);

const uint32_t board_slot_address = SLOT_ADDRESS;
const struct mkb_source board_slot = {mkb_read_memory, (const void *)SLOT_ADDRESS, 0, SLOT_SIZE};

void board_reset(void)
{
	memcpy(data_start, data_load, (size_t)data_size);
	memset(bss_start, 0, (size_t)bss_size);
	(void)main();
	board_halt();
}

/* SPDX-License-Identifier: Apache-2.0 */

/* What the 32-bit parts share: flash at address 0, and RAM at 0x20000000. */

#ifndef LOADER_MCU32_H_
#define LOADER_MCU32_H_

#include "../board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* Where slot0_partition is in Zephyr's layout for the nRF52840. */
#define SLOT_ADDRESS 0xC000
#define SLOT_SIZE    0x77000

/* From link.ld. */
extern uint8_t data_load[], data_start[], data_size[], bss_start[], bss_size[], stack_top[];

/* Runs the program. It needs only a stack. */
void board_reset(void);

#endif /* LOADER_MCU32_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* The console of the simulated parts: a 16550, whose speed does not matter there. */

#include "mcu32.h"

#define UART_THR REGISTER(0x40002000)
#define UART_LSR REGISTER(0x40002014)

#define THR_EMPTY 0x20U

void board_print(const char *text)
{
	for (; *text != '\0'; text++) {
		while ((UART_LSR & THR_EMPTY) == 0) {
		}
		UART_THR = (uint8_t)*text;
	}
}

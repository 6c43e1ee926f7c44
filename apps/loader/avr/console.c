/* SPDX-License-Identifier: Apache-2.0 */

/* UART 0 of an ATmega at 38,400 baud, for the loader and its applications. */

#include <avr/interrupt.h>

#include "../board.h"

#define BAUD 38400UL

#ifdef LOADER
#include "tiny/tiny.h"
#define TEXT_BYTE(text) mkb_tiny_read_constant(text)
#else
#define TEXT_BYTE(text) pgm_read_byte(text)
#endif

/* Returns when the byte has left, so that an application may set up the UART anew. */
void board_put(char byte)
{
	UBRR0L = (F_CPU + 8 * BAUD) / (16 * BAUD) - 1;
#ifdef LOADER
	UCSR0B = _BV(TXEN0);
#else
	UCSR0B = _BV(TXEN0) | _BV(RXEN0);
#endif
	UCSR0A = _BV(TXC0);
	UDR0 = (uint8_t)byte;
	loop_until_bit_is_set(UCSR0A, TXC0);
}

void board_print(const char *text)
{
	for (char byte; (byte = (char)TEXT_BYTE(text)) != '\0'; text++) {
		board_put(byte);
	}
}

#ifndef LOADER
char board_get(void)
{
	loop_until_bit_is_set(UCSR0A, RXC0);
	return (char)UDR0;
}

/* avr-libc's start-up code calls this after main(). */
__attribute__((destructor)) void board_halt(void)
{
	cli();
	SMCR = _BV(SE);
	for (;;) {
		__asm__ volatile("sleep");
	}
}
#endif

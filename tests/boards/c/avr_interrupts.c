/* SPDX-License-Identifier: Apache-2.0 */

/* An application that takes an interrupt, then lets the watchdog reset the part once. */

#include <avr/interrupt.h>
#include <avr/wdt.h>

#include "board.h"

ISR(TIMER0_OVF_vect)
{
	TIMSK0 = 0;
	board_print(BOARD_TEXT("timer\n"));
}

int main(void)
{
	if (bit_is_set(GPIOR1, WDRF)) {
		board_print(BOARD_TEXT("watchdog\n"));
		return 0;
	}
	TCCR0B = _BV(CS00);
	TIMSK0 = _BV(TOIE0);
	sei();
	loop_until_bit_is_clear(TIMSK0, TOIE0);
	wdt_enable(WDTO_15MS);
	for (;;) {
	}
}

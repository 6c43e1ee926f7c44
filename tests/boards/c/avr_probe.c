/* SPDX-License-Identifier: Apache-2.0 */

/* Firmware that does what test_simavr.py asks of it, one letter at a time. */

#include <avr/io.h>
#include <avr/sleep.h>

#define PAGE 0x11000UL

/* 100 cycles, its return included, and 5 bytes of stack. */
__attribute__((naked, noinline)) void known_cost(void)
{
	__asm__ volatile(".rept 3\n push r1\n .endr\n .rept 84\n nop\n .endr\n"
			 ".rept 3\n pop r1\n .endr\n ret");
}

__attribute__((always_inline)) static inline void spm(uint8_t command, uint32_t address,
						      uint8_t byte)
{
	RAMPZ = (uint8_t)(address >> 16);
	__asm__ volatile("mov r0, %2\n out %0, %1\n spm"
			 :
			 : "I"(_SFR_IO_ADDR(SPMCSR)), "r"(command), "r"(byte),
			   "z"((uint16_t)address));
}

__attribute__((section(".boot"), noinline)) static void change(uint8_t command, uint32_t address,
							       uint8_t byte, uint8_t last)
{
	spm(0x01, address, byte);
	spm(command, address, 0);
	spm(last, address, 0);
}

static uint8_t receive(void)
{
	loop_until_bit_is_set(UCSR0A, RXC0);
	return UDR0;
}

int main(void)
{
	UCSR0B = _BV(RXEN0) | _BV(TXEN0);
	for (uint8_t letter; (letter = receive()) != 'h'; UDR0 = letter) {
		if (letter == 'c') {
			GPIOR0 = 1;
			known_cost();
			GPIOR0 = 2;
		} else if (letter == 'w') {
			change(0x05, PAGE, receive(), 0x11);
		} else if (letter == 'e') {
			change(0x03, PAGE, 0, 0x11);
		} else if (letter == 'b') {
			change(0x03, PAGE, 0, 0);
		} else if (letter == 'a') {
			spm(0x03, PAGE, 0);
		}
	}
	sleep_mode();
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The slot of the ATmega328P and the ATmega1284P, and the way into it. */

#include "../board.h"
#include "tiny/tiny.h"

const uint32_t board_slot_address = 0;
const struct mkb_source board_slot = {.size = BOOT_ADDRESS};

void mkb_tiny_read(void *buffer, mkb_tiny_offset offset, size_t size)
{
#ifdef RAMPZ
	memcpy_PF(buffer, offset, size);
#else
	memcpy_P(buffer, (const void *)offset, size);
#endif
}

/* A pointer holds 16 bits of an address in the boot section's own 64 KiB. */
uint8_t mkb_tiny_read_constant(const void *address)
{
#ifdef RAMPZ
	return pgm_read_byte_far((BOOT_ADDRESS & ~0xFFFFUL) | (uintptr_t)address);
#else
	return pgm_read_byte(address);
#endif
}

/* An image's errors have one hexadecimal digit. */
void board_print_result(mkb_result result)
{
	const uint8_t digit = (uint8_t)result;

	board_put((char)(digit < 10 ? '0' + digit : 'A' - 10 + digit));
}

void board_confine(void)
{
}

void board_jump(uint32_t address)
{
	UCSR0B = 0;
#ifdef RAMPZ
	RAMPZ = 0;
#endif
	/* The image's header lies where the vectors would be, so the boot section's must serve. */
	MCUCR = _BV(IVCE);
	MCUCR = _BV(IVSEL);
	__asm__ volatile("ijmp" : : "z"((uint16_t)address / 2));
	__builtin_unreachable();
}

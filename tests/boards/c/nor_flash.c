/* SPDX-License-Identifier: Apache-2.0 */

/* Firmware that prints what the simulated flash controller does with one word. */

#include "board.h"

#define WORD(address) (*(volatile uint32_t *)(address))

#define CONFIG     WORD(0x4001E504)
#define ERASE_PAGE WORD(0x4001E508)
#define PAGE       0x20000

enum {
	READ_ONLY,
	WRITE,
	ERASE
};

static void show(const char *label, uint32_t address)
{
	char text[] = " 00000000\n";

	for (unsigned int i = 0; i < 8; i++) {
		text[1 + i] = "0123456789abcdef"[WORD(address) >> (28 - 4 * i) & 0xF];
	}
	board_print(label);
	board_print(text);
}

int main(void)
{
	show("blank", PAGE);
	WORD(PAGE) = 0;
	show("locked", PAGE);

	CONFIG = WRITE;
	WORD(PAGE) = 0xFFFF00FF;
	WORD(PAGE) = 0x0FFFFFFF;
	show("twice", PAGE);
	*(volatile uint8_t *)PAGE = 0;
	show("byte", PAGE);
	WORD(PAGE + 4092) = 1;
	WORD(PAGE + 4096) = 2;
	ERASE_PAGE = PAGE;
	show("erase-locked", PAGE);

	CONFIG = ERASE;
	ERASE_PAGE = PAGE;
	show("erased", PAGE);
	show("page-end", PAGE + 4092);
	show("next-page", PAGE + 4096);
	show("page-size", 0x10000010);
	show("pages", 0x10000014);
	return 0;
}

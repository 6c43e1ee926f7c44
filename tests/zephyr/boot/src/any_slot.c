/* SPDX-License-Identifier: Apache-2.0 */

/* What main.c prints, without Zephyr, so that release.py can link it for any slot. */

#include "board.h"

int main(void)
{
	char text[] = "application: version 0\napplication: running\n";

	text[21] += *(const volatile char *)MAJOR_VERSION_ADDRESS;
	board_print(text);
	return 0;
}

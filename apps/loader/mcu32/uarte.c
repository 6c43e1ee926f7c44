/* SPDX-License-Identifier: Apache-2.0 */

/* The console of the nRF52840. */

#include "mcu32.h"

#define UARTE_STARTTX    REGISTER(0x40002008)
#define UARTE_STOPTX     REGISTER(0x4000200C)
#define UARTE_ENDTX      REGISTER(0x40002120)
#define UARTE_ENABLE     REGISTER(0x40002500)
#define UARTE_PSEL_TXD   REGISTER(0x4000250C)
#define UARTE_BAUDRATE   REGISTER(0x40002524)
#define UARTE_TXD_PTR    REGISTER(0x40002544)
#define UARTE_TXD_MAXCNT REGISTER(0x40002548)

#define UARTE_ENABLED 8
#define BAUD_115200   0x01D60000
#define TX_PIN        6

void board_print(const char *text)
{
	UARTE_PSEL_TXD = TX_PIN;
	UARTE_BAUDRATE = BAUD_115200;
	UARTE_ENABLE = UARTE_ENABLED;
	for (; *text != '\0'; text++) {
		/* The UART's DMA reads only RAM. */
		volatile char byte = *text;

		UARTE_ENDTX = 0;
		UARTE_TXD_PTR = (uint32_t)&byte;
		UARTE_TXD_MAXCNT = 1;
		UARTE_STARTTX = 1;
		while (UARTE_ENDTX == 0) {
		}
	}
	UARTE_STOPTX = 1;
}

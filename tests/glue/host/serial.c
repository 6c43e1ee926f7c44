/* SPDX-License-Identifier: Apache-2.0 */

/* Serial recovery, as far as the glue sees it. In a file of its own, so that the linker can wrap
 * it. */

#include <boot_serial/boot_serial.h>
#include <stdio.h>

void boot_serial_start(const struct boot_uart_funcs *functions)
{
	(void)functions;
	puts("serial recovery");
}

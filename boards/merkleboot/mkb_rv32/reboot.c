/* SPDX-License-Identifier: Apache-2.0 */

/* RISC-V has no reset of its own, so a watchdog that nobody feeds gives one. */

#include <zephyr/arch/cpu.h>

#define WATCHDOG 0x40010000
#define START    (WATCHDOG + 0x000)
#define TIMEOUT  (WATCHDOG + 0x504)

void sys_arch_reboot(int type)
{
	ARG_UNUSED(type);
	sys_write32(15, TIMEOUT);
	sys_write32(1, START);
	for (;;) {
	}
}

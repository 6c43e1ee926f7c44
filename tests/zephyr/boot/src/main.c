/* SPDX-License-Identifier: Apache-2.0 */

/* An image on trial does what its minor version says, so that a test needs no dialogue. */

#include <zephyr/dfu/mcuboot.h>
#include <zephyr/kernel.h>
#include <zephyr/sys/reboot.h>

#include "vandal.h"

/* In the image's header, with which the image starts. */
#define VERSION_OFFSET 20

extern const uint8_t __rom_start_address[];

enum plan {
	STAY,
	CONFIRM_AND_REBOOT,
	REBOOT,
	/* In the way that its revision says. */
	VANDALISE,
};

int main(void)
{
	const uint8_t *version = __rom_start_address + VERSION_OFFSET;

	printk("application: version %d\n", version[0]);
#ifdef CONFIG_TEST_VANDAL
	if (version[1] == VANDALISE) {
		vandalise(version[2]);
		return 0;
	}
#endif
#ifdef CONFIG_TEST_TRIAL
	if (version[1] != STAY && !boot_is_img_confirmed()) {
		printk("application: on trial\n");
		if (version[1] == CONFIRM_AND_REBOOT) {
			boot_write_img_confirmed();
		}
		k_msleep(10);
		sys_reboot(SYS_REBOOT_COLD);
	}
#endif
	printk("application: running\n");
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The shell command `request`: how an application without mcumgr asks for an upgrade. */

#include <zephyr/dfu/mcuboot.h>
#include <zephyr/shell/shell.h>

static int request(const struct shell *shell, size_t argc, char **argv)
{
	shell_print(shell, "request: %s.",
		    boot_request_upgrade(BOOT_UPGRADE_PERMANENT) == 0 ? "made" : "failed");
	return 0;
}

SHELL_CMD_REGISTER(request, NULL, NULL, request);

/* SPDX-License-Identifier: Apache-2.0 */

/* The shell command `merkleboot keys`. */

#include <zephyr/shell/shell.h>

#include "check.h"

static int show_keys(const struct shell *shell, size_t argc, char **argv)
{
	const struct mkb_bootloader *boot = &mkb_bootloader;
	uint8_t recorded, coming;

	k_mutex_lock(&mkb_check_lock, K_FOREVER);
	recorded = mkb_read_revocations(&coming);
	k_mutex_unlock(&mkb_check_lock);
	for (unsigned int key = 0; key < boot->key_count; key++) {
		shell_fprintf(shell, SHELL_NORMAL, "key %u: %s, images", key + 1,
			      mkb_key_names[key]);
		for (unsigned int image = 0; image < boot->image_count; image++) {
			if (boot->key_images[key] & BIT(image)) {
				shell_fprintf(shell, SHELL_NORMAL, " %u", image);
			}
		}
		shell_print(shell, ": %s",
			    recorded & BIT(key) ? "revoked"
			    : coming & BIT(key) ? "revoked from the next reset"
						: "trusted");
	}
	return 0;
}

SHELL_STATIC_SUBCMD_SET_CREATE(commands,
			       SHELL_CMD_ARG(keys, NULL, "Show the keys that may sign an update",
					     show_keys, 1, 0),
			       SHELL_SUBCMD_SET_END);
SHELL_CMD_REGISTER(merkleboot, &commands, "Post-quantum secure boot", NULL);

/* SPDX-License-Identifier: Apache-2.0 */

#include <merkleboot/zephyr.h>
#include <zephyr/kernel.h>
#include <zephyr/shell/shell_uart.h>

int main(void)
{
	const struct shell *sh = shell_backend_uart_get_ptr();
	const mkb_result result = mkb_zephyr_mount();

	/* The shell drops what was typed before it started, so the greeting waits for it. */
	while (!shell_ready(sh)) {
		k_msleep(1);
	}
	shell_print(sh, "mkb:started %s",
		    result == MKB_OK ? "with a key" : mkb_signer_result_text(result));
	return 0;
}

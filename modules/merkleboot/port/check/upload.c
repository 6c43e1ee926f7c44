/* SPDX-License-Identifier: Apache-2.0 */

/* Fails the last write of an upload that our bootloader would refuse. The linker sends it here. */

#include <errno.h>
#include <zephyr/dfu/flash_img.h>

#include "check.h"

__typeof__(flash_img_buffered_write) __real_flash_img_buffered_write,
	__wrap_flash_img_buffered_write;

int __wrap_flash_img_buffered_write(struct flash_img_context *context, const uint8_t *data,
				    size_t size, bool flush)
{
	/* Flushing clears the context's. */
	const struct flash_area *area = context->flash_area;
	int error = __real_flash_img_buffered_write(context, data, size, flush);
	struct mkb_slot_id id;

	if (error == 0 && flush && mkb_find_slot(area->fa_id, &id)) {
		k_mutex_lock(&mkb_check_lock, K_FOREVER);
		error = mkb_admit(mkb_slot_check(area->fa_id)) ? 0 : -EBADMSG;
		k_mutex_unlock(&mkb_check_lock);
	}
	return error;
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * With stock MCUboot, image/gate.c writes every upload in Zephyr's place. The linker sends them
 * here: mcumgr's, hawkBit's, USB DFU's and the application's own.
 */

#include <errno.h>
#include <zephyr/dfu/flash_img.h>
#include <zephyr/drivers/flash.h>

#include "../../image/gate.h"
#include "check.h"

BUILD_ASSERT(CONFIG_IMG_BLOCK_BUF_SIZE >= MKB_IMAGE_HEADER_SIZE,
	     "merkleboot: CONFIG_IMG_BLOCK_BUF_SIZE must hold an image's header");

static bool write_area(const void *area, uint32_t position, const void *data, size_t size)
{
	return flash_area_write(area, position, data, size) == 0;
}

static bool is_blank(const struct flash_area *area, uint32_t position, uint32_t end)
{
	const uint8_t erased = flash_area_erased_val(area);
	uint8_t bytes[64];

	for (; position < end; position += sizeof(bytes)) {
		const size_t size = MIN(sizeof(bytes), end - position);

		if (flash_area_read(area, position, bytes, size) != 0) {
			return false;
		}
		for (size_t i = 0; i < size; i++) {
			if (bytes[i] != erased) {
				return false;
			}
		}
	}
	return true;
}

static uint32_t erase_sector(const void *context, uint32_t position)
{
	const struct flash_area *area = context;
	struct flash_pages_info page;
	uint32_t start;

	if (flash_get_page_info_by_offs(area->fa_dev, area->fa_off + position, &page) != 0) {
		return 0;
	}
	start = page.start_offset - area->fa_off;
	/* Without that option, the transport has just erased most of the slot. */
	if (!IS_ENABLED(CONFIG_IMG_ERASE_PROGRESSIVELY) &&
	    is_blank(area, start, start + page.size)) {
		return start + page.size;
	}
	return flash_area_flatten(area, start, page.size) == 0 ? start + page.size : 0;
}

static uint8_t blocks[2][CONFIG_IMG_BLOCK_BUF_SIZE] __aligned(4);

static struct mkb_gate gate = {
	.boot = &mkb_bootloader,
	.write = write_area,
	.erase = erase_sector,
	.first_block = blocks[0],
	.block = blocks[1],
	.block_size = sizeof(blocks[0]),
};

static mkb_result upload(const struct flash_area *area, struct mkb_slot_id id, size_t position,
			 const uint8_t *data, size_t size, bool is_last)
{
	mkb_result result = MKB_OK;

	if (position == 0) {
		gate.write_size = flash_area_align(area);
		result = mkb_describe_candidate(id, &gate.slot) ? mkb_gate_open(&gate)
								: MKB_ERR_NOT_A_SLOT;
	} else if (gate.slot.source.context != area || gate.received != position) {
		/* Another upload has taken its place, or it is being resumed after a reset. */
		result = MKB_ERR_NO_UPLOAD;
	}
	if (result == MKB_OK) {
		result = mkb_gate_write(&gate, data, size);
	}
	return result == MKB_OK && is_last ? mkb_gate_close(&gate) : result;
}

__typeof__(flash_img_buffered_write) __real_flash_img_buffered_write,
	__wrap_flash_img_buffered_write;

int __wrap_flash_img_buffered_write(struct flash_img_context *context, const uint8_t *data,
				    size_t size, bool flush)
{
	const struct flash_area *area = context->flash_area;
	struct mkb_slot_id id;
	bool is_admitted;

	/* It has been flushed, but its stream would still write to the slot. */
	if (area == NULL) {
		return -EINVAL;
	}
	if (!mkb_find_slot(area->fa_id, &id)) {
		return __real_flash_img_buffered_write(context, data, size, flush);
	}
	k_mutex_lock(&mkb_check_lock, K_FOREVER);
	is_admitted = mkb_admit(upload(area, id, context->stream.bytes_written, data, size, flush));
	k_mutex_unlock(&mkb_check_lock);
	/* flash_img_bytes_written() reads this, and flash_img_init() clears it. */
	context->stream.bytes_written += is_admitted ? size : 0;
	if (flush) {
		flash_area_close(area);
		context->flash_area = NULL;
	}
	return is_admitted ? 0 : -EBADMSG;
}

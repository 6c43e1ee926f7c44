/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Writes an upload to its slot for stock MCUboot, which would install any image that has a
 * classical signature: on request, to revert, to bootstrap, or because it is the newer.
 *
 * It installs nothing without a header, though. So the old header is erased before anything is
 * written, and the new one stays in RAM until the image has been verified where it lies. A power
 * cut, a request or a trailer then finds either a verified image or none.
 */

#ifndef MKB_IMAGE_GATE_H_
#define MKB_IMAGE_GATE_H_

#include <merkleboot/store.h>

#include "slot.h"

/* The upload was never opened, or has ended, or a write of it has failed. */
#define MKB_ERR_NO_UPLOAD UINT32_C(23)

struct mkb_gate {
	const struct mkb_bootloader *boot;
	struct mkb_candidate slot;
	/* These two take the context of the slot's source, and positions in the slot. */
	bool (*write)(const void *context, uint32_t position, const void *data, size_t size);
	/* Erases the sector that has this position. Returns where it ends, or 0 on failure. */
	uint32_t (*erase)(const void *context, uint32_t position);
	size_t write_size;
	/* Two buffers of `block_size`, which is a multiple of `write_size` and holds a header. */
	uint8_t *first_block;
	uint8_t *block;
	size_t block_size;

	/* The rest is the gate's own. */
	bool is_open;
	uint32_t received;
	uint32_t erased_to;
};

/* Starts an upload, in place of any other and of the slot's image and trailer. */
MKB_MUST_CHECK mkb_result mkb_gate_open(struct mkb_gate *gate);

/* Any failure ends the upload. */
MKB_MUST_CHECK mkb_result mkb_gate_write(struct mkb_gate *gate, const uint8_t *data, size_t size);

/* Ends the upload. Only after success does the slot hold an image. */
MKB_MUST_CHECK mkb_result mkb_gate_close(struct mkb_gate *gate);

#endif /* MKB_IMAGE_GATE_H_ */

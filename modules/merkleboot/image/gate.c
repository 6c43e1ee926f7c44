/* SPDX-License-Identifier: Apache-2.0 */

#include "gate.h"

/* Erases whole sectors, from the one that has `*position` until that has reached `end`. */
static bool erase_until(const struct mkb_gate *gate, uint32_t *position, uint32_t end)
{
	while (*position < end) {
		const uint32_t next = gate->erase(gate->slot.source.context, *position);

		if (next <= *position) {
			return false;
		}
		*position = next;
	}
	return true;
}

mkb_result mkb_gate_open(struct mkb_gate *gate)
{
	const struct mkb_candidate *slot = &gate->slot;
	uint32_t trailer = slot->start + slot->max_size;
	/* A swap with scratch would carry an earlier upload's bytes there too. */
	const uint32_t at_once =
		slot->scratch_magic != NULL ? trailer : slot->start + MKB_IMAGE_HEADER_SIZE;

	gate->received = 0;
	gate->erased_to = 0;
	gate->is_open = erase_until(gate, &gate->erased_to, at_once) &&
			erase_until(gate, &trailer, slot->source.size);
	return gate->is_open ? MKB_OK : MKB_ERR_FLASH;
}

/* Writes `size` bytes of the upload from `position`, with erased bytes up to a whole write. */
static bool program(struct mkb_gate *gate, uint32_t position, uint8_t *block, size_t size)
{
	while (size % gate->write_size != 0) {
		block[size++] = gate->slot.erased_value;
	}
	position += gate->slot.start;
	return erase_until(gate, &gate->erased_to, position + (uint32_t)size) &&
	       gate->write(gate->slot.source.context, position, block, size);
}

mkb_result mkb_gate_write(struct mkb_gate *gate, const uint8_t *data, size_t size)
{
	if (!gate->is_open) {
		return MKB_ERR_NO_UPLOAD;
	}
	gate->is_open = false;
	/* So no upload reaches the trailer. */
	if (size > gate->slot.max_size - gate->received) {
		return MKB_ERR_SIZE;
	}
	while (size != 0) {
		const size_t used = (size_t)(gate->received % gate->block_size);
		const size_t part = size < gate->block_size - used ? size : gate->block_size - used;
		const uint32_t position = gate->received - (uint32_t)used;

		mkb_copy((position == 0 ? gate->first_block : gate->block) + used, data, part);
		if (position != 0 && used + part == gate->block_size &&
		    !program(gate, position, gate->block, gate->block_size)) {
			return MKB_ERR_FLASH;
		}
		gate->received += (uint32_t)part;
		data += part;
		size -= part;
	}
	gate->is_open = true;
	return MKB_OK;
}

static size_t withheld_size(const struct mkb_gate *gate)
{
	return gate->received < gate->block_size ? (size_t)gate->received : gate->block_size;
}

/* The slot as it will be with its first block. */
static int read_completed(const void *context, mkb_offset offset, void *buffer, size_t size)
{
	const struct mkb_gate *gate = context;
	const uint32_t start = gate->slot.start, end = start + (uint32_t)withheld_size(gate);

	if (!mkb_source_read(&gate->slot.source, offset, buffer, size)) {
		return -1;
	}
	for (uint32_t at = offset > start ? offset : start; at < end && at - offset < size; at++) {
		((uint8_t *)buffer)[at - offset] = gate->first_block[at - start];
	}
	return 0;
}

mkb_result mkb_gate_close(struct mkb_gate *gate)
{
	const size_t rest = (size_t)(gate->received % gate->block_size);
	struct mkb_candidate completed = gate->slot;
	volatile mkb_result result = MKB_ERR_UNSIGNED;

	if (!gate->is_open) {
		return MKB_ERR_NO_UPLOAD;
	}
	gate->is_open = false;
	if (gate->received > gate->block_size && rest != 0 &&
	    !program(gate, gate->received - (uint32_t)rest, gate->block, rest)) {
		return MKB_ERR_FLASH;
	}
	/* Now, since the verdict is on the flash as it stands. */
	if (!erase_until(gate, &gate->erased_to, gate->slot.start + gate->received)) {
		return MKB_ERR_FLASH;
	}
	completed.source = (struct mkb_source){read_completed, gate, 0, gate->slot.source.size};
	result = mkb_slot_verify(gate->boot, &completed);
	if (!mkb_is_ok(result) || !mkb_is_ok(result)) {
		return mkb_error(result);
	}
	return program(gate, 0, gate->first_block, withheld_size(gate)) ? result : MKB_ERR_FLASH;
}

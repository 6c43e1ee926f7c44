/* SPDX-License-Identifier: Apache-2.0 */

/* verify.c: a read at any position of a slot in memory stays within that object. */

#include "any.h"
#include "verify/scheme.h"

static uint8_t slot[1000];

static bool read_anywhere(size_t size)
{
	const struct mkb_source source = {mkb_read_memory, slot, 100, sizeof(slot) - 100};
	uint8_t buffer[72];

	return mkb_source_read(&source, any(), buffer + sizeof(buffer) - size, size);
}

int main(void)
{
	bool was_read = false;

	(void)mkb_result_text(any());
	//@ loop unroll 73;
	for (size_t size = 0; size <= 72; size++) {
		was_read |= read_anywhere(size);
	}
	if (was_read) {
		//@ assert a_read_is_reached: \true;
	}
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* Input: a slot. The test writes keys.h, which has a key of each scheme. */

#include "fuzz.h"
#include "keys.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct mkb_source mapped = {mkb_read_memory, data, 0, (uint32_t)size};
	const struct mkb_source unmapped = {read_unmapped, data, 0, (uint32_t)size};
	const size_t count = sizeof(keys) / sizeof(keys[0]);
	struct mkb_image_header header;

	report(mkb_image_verify(&mapped, keys, count, &header),
	       mkb_image_verify(&unmapped, keys, count, &header), data, size);
	return 0;
}

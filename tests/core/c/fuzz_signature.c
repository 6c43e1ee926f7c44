/* SPDX-License-Identifier: Apache-2.0 */

/* Input: the sizes of a SCHEME key and of a message, a byte each; those two; the signature. */

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2 || size < 2U + data[0] + data[1]) {
		return 0;
	}
	const size_t start = 2U + data[0] + data[1];
	uint8_t *raw = isolate(data + 2, data[0]);
	uint8_t *message = isolate(data + 2 + data[0], data[1]);
	uint8_t *signature = isolate(data + start, size - start);
	const struct mkb_key key = {&SCHEME, raw, data[0]};
	const struct mkb_source mapped = {mkb_read_memory, signature, 0, (uint32_t)(size - start)};
	const struct mkb_source unmapped = {read_unmapped, signature, 0, mapped.size};

	report(mkb_verify(&key, message, data[1], &mapped),
	       mkb_verify(&key, message, data[1], &unmapped), data, size);
	free(raw);
	free(message);
	free(signature);
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* In place of verify/verify.c. */

#include "../verify/scheme.h"
#include "tiny.h"

/* In line, so that the compiler drops what its callers would do on failure. */
__attribute__((always_inline)) inline bool
mkb_source_read(const struct mkb_source *source, mkb_offset position, void *buffer, size_t size)
{
	mkb_tiny_read(buffer, (mkb_tiny_offset)source->offset + (mkb_tiny_offset)position, size);
	return true;
}

mkb_result mkb_verify(const struct mkb_key *key, const uint8_t *message, size_t message_size,
		      const struct mkb_source *signature)
{
	return key->scheme->verify(key, message, message_size, signature);
}

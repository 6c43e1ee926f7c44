/* SPDX-License-Identifier: Apache-2.0 */

/* A signature of any size and content, any read of which may fail. */

#ifndef MAY_READ
#define MAY_READ(source) ((source) == &signature)
#endif

#include <merkleboot/verify.h>

static struct mkb_source signature;

#include "flash.h"
#include "hash_model.h"

static bool was_accepted;

static void verify(const struct mkb_scheme *scheme, const uint8_t *raw, size_t size)
{
	const struct mkb_key key = {scheme, raw, size};
	uint8_t message[72];

	fill(message, sizeof(message));
	signature.offset = any();
	signature.size = any();
	if (scheme->verify(&key, message, (size_t)any_between(0, sizeof(message)), &signature) ==
	    MKB_OK) {
		was_accepted = true;
	}
	read_failed = has_hashed = false;
}

/* The key is an object of just that size, so that a read past its end shows. */
#define VERIFY_ANY_KEY(scheme, size)                                                               \
	do {                                                                                       \
		uint8_t raw[size];                                                                 \
                                                                                                   \
		fill(raw, size);                                                                   \
		verify(scheme, raw, size);                                                         \
	} while (0)

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * What the libFuzzer targets share. Each prints the inputs that it accepts, so that the test can
 * tell a forgery from a seed.
 */

#ifndef FUZZ_H_
#define FUZZ_H_

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <merkleboot/image.h>

/* Copies a field to where the sanitizer guards both its ends. */
static inline uint8_t *isolate(const uint8_t *bytes, size_t size)
{
	uint8_t *copy = malloc(size);

	if (copy == NULL) {
		abort();
	}
	return memcpy(copy, bytes, size);
}

/* Any function but mkb_read_memory itself takes the path for flash that is not mapped. */
static inline int read_unmapped(const void *context, uint32_t offset, void *buffer, size_t size)
{
	memcpy(buffer, (const uint8_t *)context + offset, size);
	return 0;
}

/* The two ways of reading must agree. */
static inline void report(mkb_result mapped, mkb_result unmapped, const uint8_t *data, size_t size)
{
	if (mapped != unmapped) {
		abort();
	}
	if (mapped == MKB_OK) {
		for (size_t i = 0; i < size; i++) {
			printf("%02x", data[i]);
		}
		printf("\n");
		fflush(stdout);
	}
}

#endif /* FUZZ_H_ */

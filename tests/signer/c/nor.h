/* SPDX-License-Identifier: Apache-2.0 */

/* NOR flash that loses power, tears, wears and fails, and ends the program if it is misused. */

#ifndef TEST_NOR_H_
#define TEST_NOR_H_

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <merkleboot/store.h>

#include "../../support/check.h"

#define NOR_MAX_SECTORS 256

enum moment {
	BEFORE,
	INSIDE,
	AFTER,
	MOMENTS,
};

/* Which bits an interrupted operation reaches. */
enum tear {
	HALF_OF_THE_BITS,
	FEW_BITS,
	NEARLY_ALL_BITS,
	FIRST_BYTES,
	LAST_BYTES,
	/* For an erase, any value at all: parts program a sector before they erase it. */
	NOISE,
	TEARS,
};

enum fault {
	HEALTHY,
	/* Reports the failure. */
	ERASE_FAILS,
	WRITE_FAILS,
	READ_FAILS,
	/* Reports success. */
	ERASE_IGNORED,
	WRITE_IGNORED,
	FAULTS,
};

struct nor {
	struct mkb_flash flash;
	size_t size;
	/* The contents, then a byte for each write block. */
	uint8_t *bytes;
	/* What is torn cannot be read until it is erased, as on parts with ECC. */
	bool ecc;
	enum fault faults[NOR_MAX_SECTORS];
	unsigned long erases[NOR_MAX_SECTORS];
	/* Writes and erases so far. */
	long operations;
	/* At that operation, unless it is negative, the flash jumps to `blackout`. */
	long cut_at;
	enum moment cut_moment;
	jmp_buf blackout;
};

extern struct nor nor;

/* "sector size,count,write size,erased value,ecc" */
void nor_open(const char *geometry);
/* The size of all that `nor.bytes` points to. */
size_t nor_footprint(void);
void nor_wipe_sector(uint32_t sector);
void nor_scramble_sector(uint32_t sector);
bool nor_is_erased(size_t offset, size_t size);
/* Makes these blocks count as torn, whatever they hold. */
void nor_spoil(size_t offset, size_t size);
/* Moves some bits to their value in `data`, or to the erased one if that is NULL. */
void nor_tear(size_t offset, const uint8_t *data, size_t size, enum tear kind);

uint32_t random_from(uint64_t *state, uint32_t limit);
/* Draws from `random_state`, which starts the same in every run. */
extern uint64_t random_state;
uint32_t random_below(uint32_t limit);

#endif /* TEST_NOR_H_ */

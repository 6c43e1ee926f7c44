/* SPDX-License-Identifier: Apache-2.0 */

/* The emulated flash, with a script for what goes wrong at one offset. */

#ifndef TEST_MISHAPS_H_
#define TEST_MISHAPS_H_

#include "rig.h"

#include "store/checkpoint.h"

extern struct mkb_flash flash;
extern struct mkb_sectors sectors;

/* Opens those two on blank flash, and drops all scripts. */
void use_flash(const char *geometry);

/*
 * Each letter is for the next operation at `offset`. '.' works, F fails, f works but reports
 * failure, and N does nothing but report success. A read gives blank bytes for B, and programmed
 * ones for S.
 */
void at_read(uint32_t offset, const char *script);
void at_write(uint32_t offset, const char *script);
void at_erase(uint32_t offset, const char *script);

/* Gives a sector's header the checksum that it would have among so many sectors. */
void mend_header(uint32_t sector, uint32_t sector_count);

#endif /* TEST_MISHAPS_H_ */

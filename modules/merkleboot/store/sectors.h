/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The partition as the journal sees it: a ring of at most 32 sectors, each one or more of the
 * part's own, in which every change is read back.
 */

#ifndef MKB_STORE_SECTORS_H_
#define MKB_STORE_SECTORS_H_

#include <merkleboot/store.h>

#include "../hash/bytes.h"

#define MKB_MAX_SECTORS    32U
#define MKB_MAX_WRITE_SIZE 32U
/* How often a read is made before its answer decides anything. Two faults cannot spoil them all. */
#define MKB_READS          3U

struct mkb_sectors {
	const struct mkb_flash *flash;
	uint32_t size;
	unsigned int count;
};

/* Returns false if the geometry is not supported. */
MKB_MUST_CHECK bool mkb_sectors_open(struct mkb_sectors *sectors, const struct mkb_flash *flash);

/* Tries MKB_READS times. */
MKB_MUST_CHECK bool mkb_sectors_read(const struct mkb_sectors *sectors, unsigned int sector,
				     uint32_t offset, uint8_t *data, size_t size);

/* Pads the last write block with the erased value. */
MKB_MUST_CHECK bool mkb_sectors_write(const struct mkb_sectors *sectors, unsigned int sector,
				      uint32_t offset, const uint8_t *data, size_t size);

MKB_MUST_CHECK bool mkb_sectors_erase(const struct mkb_sectors *sectors, unsigned int sector);

/* False also if the bytes cannot be read. `size` is a multiple of 4. */
bool mkb_sectors_blank(const struct mkb_sectors *sectors, unsigned int sector, uint32_t offset,
		       uint32_t size);

#endif /* MKB_STORE_SECTORS_H_ */

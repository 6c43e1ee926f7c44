/* SPDX-License-Identifier: Apache-2.0 */

#include "sectors.h"

/* Room for a header and the journal's tail, with the largest write blocks. */
#define MIN_SECTOR_SIZE 1024U
#define CHUNK_WORDS     32U

bool mkb_sectors_open(struct mkb_sectors *sectors, const struct mkb_flash *flash)
{
	const unsigned int block = flash->write_size;
	uint32_t group;

	if (block == 0 || block > MKB_MAX_WRITE_SIZE || (block & (block - 1)) != 0 ||
	    (flash->erased_value != 0xFF && flash->erased_value != 0) || flash->sector_size == 0 ||
	    flash->sector_size % block != 0 || flash->sector_size % 4 != 0 ||
	    flash->sector_count > UINT32_MAX / flash->sector_size) {
		return false;
	}
	group = (flash->sector_count - 1) / MKB_MAX_SECTORS + 1;
	if (group * flash->sector_size < MIN_SECTOR_SIZE) {
		group = (MIN_SECTOR_SIZE - 1) / flash->sector_size + 1;
	}
	sectors->flash = flash;
	sectors->size = group * flash->sector_size;
	sectors->count = (unsigned int)(flash->sector_count / group);
	return sectors->count > 0;
}

bool mkb_sectors_read(const struct mkb_sectors *sectors, unsigned int sector, uint32_t offset,
		      uint8_t *data, size_t size)
{
	const struct mkb_flash *flash = sectors->flash;

	for (unsigned int i = 0; i < MKB_READS; i++) {
		if (flash->read(flash->context, sector * sectors->size + offset, data, size) == 0) {
			return true;
		}
	}
	return false;
}

bool mkb_sectors_write(const struct mkb_sectors *sectors, unsigned int sector, uint32_t offset,
		       const uint8_t *data, size_t size)
{
	const struct mkb_flash *flash = sectors->flash;
	uint32_t address = sector * sectors->size + offset;
	uint32_t words[CHUNK_WORDS];
	uint8_t *chunk = (uint8_t *)words;
	bool ok = true;

	while (ok && size > 0) {
		const uint32_t room = flash->sector_size - address % flash->sector_size;
		size_t take = size < sizeof(words) ? size : sizeof(words), padded;

		take = take < room ? take : (size_t)room;
		mkb_copy(chunk, data, take);
		for (padded = take; padded % flash->write_size != 0; padded++) {
			chunk[padded] = flash->erased_value;
		}
		ok = flash->write(flash->context, address, chunk, padded) == 0;
		/* A read that does nothing must not pass for a match. */
		chunk[0] ^= 0xFF;
		ok = ok && flash->read(flash->context, address, chunk, take) == 0 &&
		     mkb_equal(chunk, data, take);
		address += (uint32_t)take;
		data += take;
		size -= take;
	}
	mkb_wipe(words, sizeof(words));
	return ok;
}

bool mkb_sectors_erase(const struct mkb_sectors *sectors, unsigned int sector)
{
	const struct mkb_flash *flash = sectors->flash;
	bool ok = true;

	for (uint32_t offset = 0; offset < sectors->size; offset += flash->sector_size) {
		ok = flash->erase(flash->context, sector * sectors->size + offset) == 0 && ok;
	}
	return ok && mkb_sectors_blank(sectors, sector, 0, sectors->size);
}

bool mkb_sectors_blank(const struct mkb_sectors *sectors, unsigned int sector, uint32_t offset,
		       uint32_t size)
{
	const uint32_t erased = sectors->flash->erased_value ? UINT32_MAX : 0;
	uint32_t words[CHUNK_WORDS];

	while (size > 0) {
		const size_t take = size < sizeof(words) ? (size_t)size : sizeof(words);
		uint32_t programmed =
			!mkb_sectors_read(sectors, sector, offset, (uint8_t *)words, take);

		for (size_t i = 0; programmed == 0 && i < take / 4; i++) {
			programmed = words[i] ^ erased;
		}
		if (programmed != 0) {
			mkb_wipe(words, sizeof(words));
			return false;
		}
		offset += (uint32_t)take;
		size -= (uint32_t)take;
	}
	return true;
}

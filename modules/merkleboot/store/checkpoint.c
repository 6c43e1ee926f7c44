/* SPDX-License-Identifier: Apache-2.0 */

#include "checkpoint.h"

#include "crc32.h"

#define MAGIC 0x4AU

/* A checkpoint of a whole state keeps to the first version, which every release can read. */
enum version {
	WHOLE_STATE = 1,
	END_OMITTED,
};

/* The most sectors that a partition is suspected of having been written for. */
#define MAX_OTHER_COUNT 1024U

#define MAX_STATE_SIZE UINT32_C(0xFFFFFF)

#define HEADER_CRC   28U
#define TRAILER_SIZE 8U
#define MARK_SIZE    4U

static uint32_t whole_blocks(const struct mkb_sectors *sectors, uint32_t size)
{
	return size > sectors->flash->write_size ? size : sectors->flash->write_size;
}

/* The trailer and the marks end the last sector. */
static uint32_t tail_size(const struct mkb_sectors *sectors)
{
	return whole_blocks(sectors, TRAILER_SIZE) + MKB_MARKS * whole_blocks(sectors, MARK_SIZE);
}

static uint32_t trailer_offset(const struct mkb_sectors *sectors)
{
	return sectors->size - tail_size(sectors);
}

static uint32_t mark_offset(const struct mkb_sectors *sectors, unsigned int mark)
{
	return sectors->size - (MKB_MARKS - mark) * whole_blocks(sectors, MARK_SIZE);
}

/* It covers the geometry too, since under any other the marks would be misread. */
static uint32_t header_crc(const struct mkb_flash *flash, uint32_t sector_count,
			   const uint8_t *bytes)
{
	uint8_t geometry[10];

	mkb_put_be32(geometry, flash->sector_size);
	mkb_put_be32(geometry + 4, sector_count);
	geometry[8] = flash->write_size;
	geometry[9] = flash->erased_value;
	return mkb_crc32(mkb_crc32(0, geometry, sizeof(geometry)), bytes, HEADER_CRC);
}

static bool has_crc(const struct mkb_flash *flash, uint32_t sector_count, const uint8_t *bytes)
{
	return mkb_get_be32(bytes + HEADER_CRC) == header_crc(flash, sector_count, bytes);
}

static uint8_t version_of(const struct mkb_header *header)
{
	return header->omitted == 0 ? WHOLE_STATE : END_OMITTED;
}

static void encode(uint8_t bytes[MKB_HEADER_SIZE], const struct mkb_sectors *sectors,
		   const struct mkb_header *header)
{
	bytes[0] = MAGIC;
	bytes[1] = version_of(header);
	bytes[2] = header->first;
	bytes[3] = header->slots;
	mkb_put_be32(bytes + 4, header->sequence);
	mkb_put_be32(bytes + 8, header->retired);
	mkb_copy(bytes + 12, header->base.bytes, MKB_COUNT_SIZE);
	mkb_put_be32(bytes + 24, header->stored + header->omitted);
	bytes[24] = (uint8_t)(header->omitted / MKB_OMITTED_UNIT);
	mkb_put_be32(bytes + HEADER_CRC,
		     header_crc(sectors->flash, sectors->flash->sector_count, bytes));
}

enum mkb_header_kind mkb_header_read(const struct mkb_sectors *sectors, unsigned int sector,
				     struct mkb_header *header)
{
	uint8_t bytes[MKB_HEADER_SIZE];

	if (!mkb_sectors_read(sectors, sector, 0, bytes, sizeof(bytes))) {
		return MKB_HEADER_UNREADABLE;
	}
	if (bytes[0] != MAGIC || !has_crc(sectors->flash, sectors->flash->sector_count, bytes)) {
		return mkb_sectors_blank(sectors, sector, 0, MKB_HEADER_SIZE) ? MKB_HEADER_BLANK
									      : MKB_HEADER_GARBAGE;
	}
	header->first = bytes[2];
	header->slots = bytes[3];
	header->sequence = mkb_get_be32(bytes + 4);
	header->retired = mkb_get_be32(bytes + 8);
	mkb_copy(header->base.bytes, bytes + 12, MKB_COUNT_SIZE);
	header->omitted = (uint16_t)(bytes[24] * MKB_OMITTED_UNIT);
	/* If more is omitted than there is, this wraps around. */
	header->stored = (mkb_get_be32(bytes + 24) & MAX_STATE_SIZE) - header->omitted;
	if (bytes[1] != version_of(header) || header->slots > MKB_MAX_SLOTS ||
	    header->stored > MAX_STATE_SIZE) {
		return MKB_HEADER_OTHER_VERSION;
	}
	return MKB_HEADER_VALID;
}

mkb_result mkb_header_misfit(const struct mkb_sectors *sectors, unsigned int sector)
{
	const struct mkb_flash *flash = sectors->flash;
	uint8_t bytes[MKB_HEADER_SIZE];

	if (!mkb_sectors_read(sectors, sector, 0, bytes, sizeof(bytes)) || bytes[0] != MAGIC ||
	    (bytes[1] != WHOLE_STATE && bytes[1] != END_OMITTED)) {
		return MKB_ERR_STATE;
	}
	for (uint32_t count = MAX_OTHER_COUNT; count > 0; count--) {
		if (has_crc(flash, count, bytes)) {
			return MKB_ERR_PARTITION;
		}
	}
	return MKB_ERR_GEOMETRY;
}

uint32_t mkb_run_length(const struct mkb_sectors *sectors, uint32_t state_size)
{
	const uint32_t room = sectors->size - MKB_HEADER_SIZE;
	const uint32_t length =
		state_size / room + (state_size % room + tail_size(sectors) + room - 1) / room;

	/* With two, the loss of either leaves a header to tell of it. */
	return length < 2 ? 2 : length;
}

bool mkb_run_find(struct mkb_run *run, const struct mkb_sectors *sectors,
		  const struct mkb_header *header)
{
	const uint32_t length = mkb_run_length(sectors, header->stored + header->omitted);

	*run = (struct mkb_run){.length = 0};
	for (unsigned int i = 0; i < sectors->count && run->length < length; i++) {
		const uint8_t sector = (uint8_t)((header->first + i) % sectors->count);

		if ((header->retired >> sector & 1) == 0) {
			run->sector[run->length++] = run->last = sector;
			run->mask |= UINT32_C(1) << sector;
		}
	}
	return run->length == length;
}

/* How much of the state is in the run's sectors before `position`. */
static uint32_t stored_before(const struct mkb_sectors *sectors, const struct mkb_header *header,
			      unsigned int position)
{
	const uint32_t room = position * (sectors->size - MKB_HEADER_SIZE);

	return room < header->stored ? room : header->stored;
}

/* How much of the state, from `done` on, goes into the next sector. */
static size_t share(const struct mkb_sectors *sectors, const struct mkb_header *header,
		    uint32_t done)
{
	const uint32_t room = sectors->size - MKB_HEADER_SIZE, rest = header->stored - done;

	return (size_t)(rest < room ? rest : room);
}

static uint32_t body_crc(const struct mkb_header *header, const uint8_t *state, uint32_t laps)
{
	uint8_t words[8];

	mkb_put_be32(words, header->sequence);
	mkb_put_be32(words + 4, laps);
	return mkb_crc32(mkb_crc32(0, words, sizeof(words)), state, (size_t)header->stored);
}

static bool write_header(const struct mkb_sectors *sectors, unsigned int sector,
			 const struct mkb_header *header)
{
	uint8_t bytes[MKB_HEADER_SIZE];

	encode(bytes, sectors, header);
	return mkb_sectors_write(sectors, sector, 0, bytes, MKB_HEADER_SIZE);
}

uint32_t mkb_checkpoint_write(const struct mkb_sectors *sectors, const struct mkb_header *header,
			      const struct mkb_run *run, const uint8_t *state, uint32_t laps,
			      const struct mkb_placeholder *placeholder)
{
	uint8_t bytes[TRAILER_SIZE];

	/* A sector that looks blank may be half erased, so none is taken on trust. */
	for (unsigned int i = 0; i < run->length; i++) {
		const unsigned int position = (placeholder->position + i) % run->length;
		const unsigned int sector = run->sector[position];
		const uint32_t done = stored_before(sectors, header, position);

		if (!mkb_sectors_erase(sectors, sector) ||
		    (i == 0 && placeholder->header &&
		     !write_header(sectors, sector, placeholder->header)) ||
		    !mkb_sectors_write(sectors, sector, MKB_HEADER_SIZE, state + done,
				       share(sectors, header, done))) {
			return UINT32_C(1) << sector;
		}
	}
	mkb_put_be32(bytes, laps);
	mkb_put_be32(bytes + 4, body_crc(header, state, laps));
	if (!mkb_sectors_write(sectors, run->last, trailer_offset(sectors), bytes, TRAILER_SIZE)) {
		return UINT32_C(1) << run->last;
	}

	/* Headers go last: any one of them proves that the state was once complete. */
	for (unsigned int i = 0; i < run->length; i++) {
		if ((!placeholder->header || i != placeholder->position) &&
		    !write_header(sectors, run->sector[i], header)) {
			return UINT32_C(1) << run->sector[i];
		}
	}
	return 0;
}

static bool read_state(const struct mkb_sectors *sectors, const struct mkb_header *header,
		       const struct mkb_run *run, uint8_t *state, uint32_t *laps)
{
	uint8_t trailer[TRAILER_SIZE];
	uint32_t done = 0;

	for (unsigned int i = 0; done < header->stored; i++) {
		if (!mkb_sectors_read(sectors, run->sector[i], MKB_HEADER_SIZE, state + done,
				      share(sectors, header, done))) {
			return false;
		}
		done += sectors->size - MKB_HEADER_SIZE;
	}
	if (!mkb_sectors_read(sectors, run->last, trailer_offset(sectors), trailer, TRAILER_SIZE)) {
		return false;
	}
	*laps = mkb_get_be32(trailer);
	return mkb_get_be32(trailer + 4) == body_crc(header, state, *laps);
}

bool mkb_checkpoint_read(const struct mkb_sectors *sectors, const struct mkb_header *header,
			 const struct mkb_run *run, uint8_t *state, uint32_t *laps)
{
	for (unsigned int i = 0; i < MKB_READS; i++) {
		if (read_state(sectors, header, run, state, laps)) {
			return true;
		}
	}
	return false;
}

uint16_t mkb_checkpoint_room(const struct mkb_sectors *sectors, const struct mkb_header *header,
			     const struct mkb_run *run)
{
	const uint32_t last = header->stored - stored_before(sectors, header, run->length - 1U);
	const uint32_t room = trailer_offset(sectors) - MKB_HEADER_SIZE - last;

	return room < UINT16_MAX ? (uint16_t)room : UINT16_MAX;
}

uint32_t mkb_note_offset(const struct mkb_sectors *sectors, uint16_t room, unsigned int slot,
			 unsigned int size)
{
	const unsigned int block = sectors->flash->write_size;
	const unsigned int depth = (slot + 1) * ((size + block - 1) / block * block);

	return depth <= room ? trailer_offset(sectors) - depth : 0;
}

enum mkb_mark_value mkb_mark_read(const struct mkb_sectors *sectors, unsigned int sector,
				  unsigned int mark)
{
	const uint32_t erased = sectors->flash->erased_value ? UINT32_MAX : 0;
	const size_t size = (size_t)whole_blocks(sectors, MARK_SIZE);
	uint32_t words[MKB_MAX_WRITE_SIZE / 4], any = 0;
	unsigned int unprogrammed = 0;

	/* A read that does nothing must pass neither for blank nor for set. */
	words[0] = UINT32_C(0x55555555);
	if (!mkb_sectors_read(sectors, sector, mark_offset(sectors, mark), (uint8_t *)words,
			      size)) {
		return MKB_MARK_UNREADABLE;
	}
	for (size_t i = 0; i < size / 4; i++) {
		any |= words[i] ^ erased;
	}
	if (any == 0) {
		return MKB_MARK_BLANK;
	}
	for (uint32_t bits = ~(words[0] ^ erased); bits != 0; bits &= bits - 1) {
		unprogrammed++;
	}
	return unprogrammed < 4 * MARK_SIZE ? MKB_MARK_SET : MKB_MARK_PARTIAL;
}

bool mkb_mark_is(const struct mkb_sectors *sectors, unsigned int sector, unsigned int mark,
		 enum mkb_mark_value value)
{
	for (unsigned int i = 0; i < MKB_READS; i++) {
		if (mkb_mark_read(sectors, sector, mark) != value) {
			return false;
		}
	}
	return true;
}

bool mkb_mark_set(const struct mkb_sectors *sectors, unsigned int sector, unsigned int mark)
{
	uint8_t bytes[MKB_MAX_WRITE_SIZE];

	for (unsigned int i = 0; i < sizeof(bytes); i++) {
		bytes[i] = (uint8_t)~sectors->flash->erased_value;
	}
	return mkb_sectors_write(sectors, sector, mark_offset(sectors, mark), bytes,
				 (size_t)whole_blocks(sectors, MARK_SIZE)) &&
	       mkb_mark_is(sectors, sector, mark, MKB_MARK_SET);
}

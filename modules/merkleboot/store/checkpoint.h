/* SPDX-License-Identifier: Apache-2.0 */

/* One checkpoint in flash: a state, over a run of sectors, and its marks. See
 * docs/internals/journal.md. */

#ifndef MKB_STORE_CHECKPOINT_H_
#define MKB_STORE_CHECKPOINT_H_

#include "count.h"
#include "sectors.h"

#define MKB_HEADER_SIZE  32U
#define MKB_MAX_SLOTS    16U
/* A checkpoint may leave out the end of its state, in up to 255 of these units. */
#define MKB_OMITTED_UNIT 8U

/* Marks 0 to MKB_MAX_SLOTS - 1 each spend an index. */
enum mkb_mark {
	/* The checkpoint before this one has been closed. */
	MKB_MARK_OPENED = MKB_MAX_SLOTS,
	/* There is a checkpoint after this one. */
	MKB_MARK_CLOSED,
	MKB_MARKS,
};

/* What each of its sectors starts with. */
struct mkb_header {
	struct mkb_count base;
	uint32_t sequence;
	/* A bit for each sector that the ring leaves out. */
	uint32_t retired;
	/* The state's bytes. Their sum is below 2^24, and sets the run's length. */
	uint32_t stored;
	uint16_t omitted;
	/* The sector where the run starts. A placeholder has that plus the number of sectors. */
	uint8_t first;
	uint8_t slots;
};

enum mkb_header_kind {
	MKB_HEADER_VALID,
	MKB_HEADER_OTHER_VERSION,
	MKB_HEADER_BLANK,
	MKB_HEADER_GARBAGE,
	MKB_HEADER_UNREADABLE,
};

enum mkb_header_kind mkb_header_read(const struct mkb_sectors *sectors, unsigned int sector,
				     struct mkb_header *header);

/*
 * For a sector that starts like a header whose checksum fails: MKB_ERR_PARTITION if that fits
 * another number of sectors, or else MKB_ERR_GEOMETRY. For any other sector, MKB_ERR_STATE.
 */
mkb_result mkb_header_misfit(const struct mkb_sectors *sectors, unsigned int sector);

/* The sectors of a checkpoint, in order. */
struct mkb_run {
	uint8_t sector[MKB_MAX_SECTORS];
	uint8_t length;
	uint8_t last;
	uint32_t mask;
};

/* The length of a run that holds this much. */
uint32_t mkb_run_length(const struct mkb_sectors *sectors, uint32_t state_size);

/* Returns false if the ring is too short. */
MKB_MUST_CHECK bool mkb_run_find(struct mkb_run *run, const struct mkb_sectors *sectors,
				 const struct mkb_header *header);

/* A header that keeps the count of a damaged checkpoint while that is overwritten. */
struct mkb_placeholder {
	const struct mkb_header *header;
	/* The position in the run of the sector that is erased first, and gets it. */
	unsigned int position;
};

/*
 * Erases the run and writes all but the marks. Returns the bit of a sector that failed, or 0.
 * `placeholder->header` may be NULL.
 */
MKB_MUST_CHECK uint32_t mkb_checkpoint_write(const struct mkb_sectors *sectors,
					     const struct mkb_header *header,
					     const struct mkb_run *run, const uint8_t *state,
					     uint32_t laps,
					     const struct mkb_placeholder *placeholder);

/* Returns false if the state is damaged. */
MKB_MUST_CHECK bool mkb_checkpoint_read(const struct mkb_sectors *sectors,
					const struct mkb_header *header, const struct mkb_run *run,
					uint8_t *state, uint32_t *laps);

/* The bytes of the run's last sector between the state and the trailer, or UINT16_MAX if more. */
uint16_t mkb_checkpoint_room(const struct mkb_sectors *sectors, const struct mkb_header *header,
			     const struct mkb_run *run);

/* Where a slot's note is, in a last sector with that much room. Returns 0 if it does not fit. */
uint32_t mkb_note_offset(const struct mkb_sectors *sectors, uint16_t room, unsigned int slot,
			 unsigned int size);

enum mkb_mark_value {
	MKB_MARK_BLANK,
	MKB_MARK_PARTIAL,
	/* Most of its first 32 bits are programmed. */
	MKB_MARK_SET,
	MKB_MARK_UNREADABLE,
};

/* These take a mark of the checkpoint that ends in `sector`. One read, which may be wrong. */
enum mkb_mark_value mkb_mark_read(const struct mkb_sectors *sectors, unsigned int sector,
				  unsigned int mark);
/* Whether each of MKB_READS reads gives `value`. */
bool mkb_mark_is(const struct mkb_sectors *sectors, unsigned int sector, unsigned int mark,
		 enum mkb_mark_value value);
/* The mark must be blank. */
MKB_MUST_CHECK bool mkb_mark_set(const struct mkb_sectors *sectors, unsigned int sector,
				 unsigned int mark);

#endif /* MKB_STORE_CHECKPOINT_H_ */

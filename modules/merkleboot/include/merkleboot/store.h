/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * What the signer's journal needs of a flash part. <merkleboot/verify.h> has the conventions.
 */

#ifndef MERKLEBOOT_STORE_H_
#define MERKLEBOOT_STORE_H_

#include <merkleboot/verify.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The partition holds no key. */
#define MKB_ERR_BLANK     UINT32_C(32)
/** The partition is too damaged or unreadable, or was written for another geometry or version. */
#define MKB_ERR_STATE     UINT32_C(33)
/** Too few sectors can still be erased, written and read back. */
#define MKB_ERR_FLASH     UINT32_C(34)
/** The geometry is not supported, or the partition or the memory is too small for the key. */
#define MKB_ERR_SPACE     UINT32_C(35)
/** The partition already holds a key, or what is left of one. */
#define MKB_ERR_OCCUPIED  UINT32_C(36)
/** Only from mkb_signer_cause(): the signer's memory is too small for the key. */
#define MKB_ERR_MEMORY    UINT32_C(46)
/** Likewise: the partition is too small for the key, or was written for another size. */
#define MKB_ERR_PARTITION UINT32_C(47)
/** Likewise: the geometry is not supported, or the partition was written for another. */
#define MKB_ERR_GEOMETRY  UINT32_C(48)

/** A number of signatures, big-endian. It can reach 2^80. */
struct mkb_count {
	/** The most significant is first. */
	uint8_t bytes[12];
};

/**
 * A partition of NOR flash. Offsets count from its start. Each callback returns 0 once the
 * operation is complete, or any other value on failure. Power may fail at any moment.
 */
struct mkb_flash {
	/** Reads at any offset and size, from the part and not from a cache. */
	int (*read)(void *context, uint32_t offset, void *buffer, size_t size);
	/** Programs whole, erased write blocks within one sector. @p data is in RAM, aligned to 4.
	 */
	int (*write)(void *context, uint32_t offset, const void *data, size_t size);
	/** Erases the one sector that starts at @p offset. */
	int (*erase)(void *context, uint32_t offset);
	/** Passed to the callbacks. */
	void *context;
	/** A multiple of write_size. */
	uint32_t sector_size;
	/** The partition's size, in sectors. */
	uint32_t sector_count;
	/** 1, 2, 4, 8, 16 or 32. */
	uint8_t write_size;
	/** 0xFF or 0x00. */
	uint8_t erased_value;
};

/** Private, and here only for its size. */
struct mkb_journal {
	/** @cond PRIVATE */
	struct mkb_count base;
	uint32_t sequence;
	uint32_t retired;
	uint32_t needed;
	uint32_t laps;
	uint16_t room;
	uint16_t omitted;
	uint8_t last;
	uint8_t slots;
	uint8_t used;
	uint8_t sound;
	/** @endcond */
};

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_STORE_H_ */

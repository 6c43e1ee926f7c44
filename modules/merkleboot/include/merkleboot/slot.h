/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * A Zephyr application's check of MCUboot's slots, with CONFIG_MERKLEBOOT_CHECK.
 */

#ifndef MERKLEBOOT_SLOT_H_
#define MERKLEBOOT_SLOT_H_

#include <merkleboot/verify.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The image is larger than the bootloader can install. */
#define MKB_ERR_SIZE       UINT32_C(17)
/**
 * The image is encrypted, and a good key has signed the digest that it states. Only the bootloader
 * can tell whether the body has that digest.
 */
#define MKB_ERR_ENCRYPTED  UINT32_C(18)
/** The flash area is not one of the bootloader's slots. */
#define MKB_ERR_NOT_A_SLOT UINT32_C(24)

/**
 * Judges the image in a slot as the bootloader will at the next reset: by its keys, the images that
 * each may sign, revocations, and size. A classical signature, the version, the security counter
 * and dependencies are left to MCUboot.
 *
 * @p area_id is the slot's id in the flash map, such as FIXED_PARTITION_ID(slot1_partition).
 * Unlike the rest of the API, this takes a mutex, so no interrupt handler may call it.
 */
MKB_MUST_CHECK mkb_result mkb_slot_check(uint8_t area_id);

/** mkb_result_text(), with every result of mkb_slot_check() too. */
const char *mkb_slot_result_text(mkb_result result);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_SLOT_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * What your board or module adds to MCUboot, with CONFIG_MERKLEBOOT_LOCK_HOOK.
 */

#ifndef MERKLEBOOT_LOCK_H_
#define MERKLEBOOT_LOCK_H_

#include <zephyr/storage/flash_map.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Forbids writing and erasing @p area until the next reset, and leaves it readable.
 *
 * It is called just before the application starts: for MCUboot's own partition, and then for the
 * revocation partition if keys can be revoked. Any result but 0 halts the boot.
 */
int mkb_lock_area(const struct flash_area *area);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_LOCK_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * The signer of <merkleboot/sign.h> under Zephyr, with CONFIG_MERKLEBOOT_SIGNER.
 */

#ifndef MERKLEBOOT_ZEPHYR_H_
#define MERKLEBOOT_ZEPHYR_H_

#include <merkleboot/sign.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The signer on the partition that devicetree chooses as merkleboot,signer-partition. It is set
 * up before the APPLICATION init level, and starts unmounted.
 *
 * Any thread may use it, but no interrupt handler. Its witness and context are the application's
 * to set, before it mounts; leave the other fields alone.
 */
extern struct mkb_signer mkb_zephyr_signer;

/**
 * Generates that signer's key from the entropy device, and leaves it mounted.
 *
 * @p between_slices, unless NULL, is called with @p context after every
 * CONFIG_MERKLEBOOT_SIGNER_SLICE hashes, without the signer's lock: to feed a watchdog, or to
 * sleep.
 */
MKB_MUST_CHECK mkb_result mkb_zephyr_generate(const struct mkb_gmss_type *type,
					      void (*between_slices)(void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_ZEPHYR_H_ */

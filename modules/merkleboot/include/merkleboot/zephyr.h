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
 * Any thread may use it, but no interrupt handler. Its witness, secret and context are the
 * application's to set, before it mounts; leave the other fields alone.
 */
extern struct mkb_signer mkb_zephyr_signer;

/**
 * With CONFIG_MERKLEBOOT_SIGNER_SEAL, the psa_key_id_t from which that signer's secret is derived.
 * It starts as CONFIG_MERKLEBOOT_SIGNER_SEAL_KEY_ID.
 */
extern uint32_t mkb_zephyr_seal_key;

/**
 * Mounts that signer unless it is mounted, and narrows the result with mkb_signer_cause(). Returns
 * MKB_ERR_UNFINISHED while mkb_zephyr_generate() runs.
 */
MKB_MUST_CHECK mkb_result mkb_zephyr_mount(void);

/**
 * Generates that signer's key from the system's secure entropy, and leaves it mounted. Needs
 * CONFIG_MERKLEBOOT_SIGNER_GENERATE. After a reset, the same type goes on from its saved progress.
 *
 * @p between_slices, unless NULL, is called with @p context after every
 * CONFIG_MERKLEBOOT_SIGNER_SLICE hashes, without the signer's lock: to feed a watchdog, or to
 * sleep.
 */
#if defined(__ZEPHYR__) && !defined(CONFIG_MERKLEBOOT_SIGNER_GENERATE) && defined(__has_attribute)
#if __has_attribute(error)
__attribute__((error("needs CONFIG_MERKLEBOOT_SIGNER_GENERATE, and so a secure source of entropy")))
#endif
#endif
MKB_MUST_CHECK mkb_result mkb_zephyr_generate(const struct mkb_gmss_type *type,
					      void (*between_slices)(void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_ZEPHYR_H_ */

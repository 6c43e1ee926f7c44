/* SPDX-License-Identifier: Apache-2.0 */

#ifndef MKB_PORT_ZEPHYR_SIGNER_H_
#define MKB_PORT_ZEPHYR_SIGNER_H_

#include <merkleboot/sign.h>
#include <zephyr/sys/atomic.h>

/* A mount would then drop the unfinished key from memory. */
extern atomic_t mkb_zephyr_is_generating;

/* For mkb_signer::secret. */
int mkb_zephyr_derive_secret(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE]);

#endif /* MKB_PORT_ZEPHYR_SIGNER_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The record of revoked keys, in flash that is programmed once and never erased. docs/guide/keys.md
 * has the format. Masks are those of policy.h.
 */

#ifndef MKB_IMAGE_REVOCATION_H_
#define MKB_IMAGE_REVOCATION_H_

#include "policy.h"

/* A whole number of write blocks on any flash that MCUboot supports. */
#define MKB_REVOCATION_CELL_SIZE 32U
/* Two cells for each key but the last, which nothing can revoke. */
#define MKB_REVOCATION_SIZE      (2U * MKB_REVOCATION_CELL_SIZE * (MKB_MAX_KEYS - 1))

struct mkb_revocation_store {
	struct mkb_source source;
	/* Takes the source's context and offsets. A failure is retried at the next boot. */
	void (*program)(const void *context, uint32_t offset, const void *data, size_t size);
	uint8_t erased_value;
};

struct mkb_revocations {
	/* The keys that have no blank cell. None of them may sign. */
	uint8_t revoked;
	/* Those of them with a cell that cannot be read: it is torn, or the flash is failing. */
	uint8_t unreadable;
};

struct mkb_revocations mkb_revocation_read(const struct mkb_revocation_store *store,
					   size_t key_count);

void mkb_revocation_record(const struct mkb_revocation_store *store, uint8_t keys);

#endif /* MKB_IMAGE_REVOCATION_H_ */

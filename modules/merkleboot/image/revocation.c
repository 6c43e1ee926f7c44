/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A key is revoked when neither of its two cells is blank. So one stray bit revokes nothing, and a
 * cell that a power cut has torn serves as well as a whole one and is not programmed again.
 */

#include "revocation.h"

/* Flash with error correction fails every read of a torn cell. Other failures may pass. */
#define READ_ATTEMPTS 4U

enum cell {
	BLANK,
	PROGRAMMED,
	UNREADABLE,
};

static enum cell read_cell(const struct mkb_revocation_store *store, size_t cell)
{
	uint8_t bytes[MKB_REVOCATION_CELL_SIZE];
	unsigned int failures = 0;

	while (!mkb_source_read(&store->source, (uint32_t)(cell * sizeof(bytes)), bytes,
				sizeof(bytes))) {
		if (++failures == READ_ATTEMPTS) {
			return UNREADABLE;
		}
	}
	for (size_t i = 0; i < sizeof(bytes); i++) {
		if (bytes[i] != store->erased_value) {
			return PROGRAMMED;
		}
	}
	return BLANK;
}

struct mkb_revocations mkb_revocation_read(const struct mkb_revocation_store *store,
					   size_t key_count)
{
	struct mkb_revocations found = {0, 0};

	for (size_t key = 0; key + 1 < key_count; key++) {
		const enum cell first = read_cell(store, 2 * key);
		const enum cell second = first == BLANK ? BLANK : read_cell(store, 2 * key + 1);

		if (second != BLANK) {
			found.revoked |= (uint8_t)(1U << key);
			found.unreadable |=
				(uint8_t)((first == UNREADABLE || second == UNREADABLE) << key);
		}
	}
	return found;
}

void mkb_revocation_record(const struct mkb_revocation_store *store, uint8_t keys)
{
	uint32_t mark[MKB_REVOCATION_CELL_SIZE / 4];

	for (size_t i = 0; i < sizeof(mark); i++) {
		((uint8_t *)mark)[i] = (uint8_t)~store->erased_value;
	}
	for (size_t cell = 0; cell < MKB_REVOCATION_SIZE / sizeof(mark); cell++) {
		if ((keys >> cell / 2 & 1) != 0 && read_cell(store, cell) == BLANK) {
			store->program(store->source.context,
				       store->source.offset + (uint32_t)(cell * sizeof(mark)), mark,
				       sizeof(mark));
		}
	}
}

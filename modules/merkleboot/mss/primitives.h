/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The three functions that "Faster Hash-Based Signatures with Bounded Leakage" (Eisenbarth et al.),
 * section 4.1, makes of AES. docs/internals/leakage.md has our choices.
 */

#ifndef MKB_MSS_PRIMITIVES_H_
#define MKB_MSS_PRIMITIVES_H_

#include <merkleboot/mss.h>

#include "../hash/bytes.h"

#define MKB_MJH_MAX_SIZE (2U * MKB_AES_SIZE)

/* What one call of the API computes with. */
struct mkb_mss {
	const struct mkb_aes *aes;
	struct mkb_mss_type type;
	/* Set, and never cleared, when AES fails. From then on no result may be used. */
	bool failed;
};

/* The generator: replaces `seed` with the next, and gives an `output` unless that is NULL. */
void mkb_mss_draw(struct mkb_mss *mss, uint8_t seed[MKB_AES_SIZE], uint8_t *output);

/* Applies the one-way function `steps` times. */
void mkb_mss_chain(struct mkb_mss *mss, uint8_t node[MKB_AES_SIZE], unsigned int steps);

enum mkb_mjh_domain {
	MKB_MJH_MESSAGE,
	MKB_MJH_LEAF,
	MKB_MJH_PARENT,
};

/* A hash of public bytes. */
struct mkb_mjh {
	uint8_t state[MKB_MJH_MAX_SIZE];
	uint8_t pending[MKB_AES_SIZE];
	uint32_t size;
};

void mkb_mjh_init(const struct mkb_mss *mss, struct mkb_mjh *mjh, enum mkb_mjh_domain domain);
void mkb_mjh_update(struct mkb_mss *mss, struct mkb_mjh *mjh, const uint8_t *data, size_t size);
/* Writes the type's digest_size bytes. */
void mkb_mjh_final(struct mkb_mss *mss, struct mkb_mjh *mjh, uint8_t *digest);

#endif /* MKB_MSS_PRIMITIVES_H_ */

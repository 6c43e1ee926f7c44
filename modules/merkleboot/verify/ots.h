/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The one-time schemes that can stand under an LMS tree. They differ in their encoding: how a
 * digest picks the position that a signature reveals on each chain.
 */

#ifndef MKB_VERIFY_OTS_H_
#define MKB_VERIFY_OTS_H_

#include "../hash/sha256.h"

#define MKB_OTS_NO_CODEWORD (-1)

/* A tree or one-time type for a height or a width that has no standard one. */
#define MKB_GMSS_TYPE(value, n) (UINT32_C(0xF0000000) | (uint32_t)(value) << 4 | (n) / 8U)

struct mkb_ots {
	const struct mkb_encoding *encoding;
	uint16_t message_chains;
	/* The last position on a message chain. On a checksum chain it is 2^w - 1. */
	uint16_t last;
	uint8_t checksum_chains;
	uint8_t w;
	/* The size of a digest and of a node. */
	uint8_t n;
	/* Of the 24 bits that number a chain and a step on it, those that the step takes. */
	uint8_t step_bits;
	/* z-OTS only. */
	uint8_t z;
	uint8_t tmax;
};

/* A digest, and how far it has been encoded. */
struct mkb_digits {
	uint8_t digest[MKB_SHA256_SIZE];
	/* Of the positions on the message chains so far. */
	uint16_t sum;
	/* z-OTS only. */
	uint16_t bit;
};

struct mkb_encoding {
	/* Fills in `ots`, or returns false if `type` is not one of this encoding's. */
	bool (*parse)(struct mkb_ots *ots, uint32_t type);
	/*
	 * Returns the position on a chain, or MKB_OTS_NO_CODEWORD if the digest cannot be signed.
	 * To be called for each chain in turn, from 0.
	 */
	int (*position)(const struct mkb_ots *ots, struct mkb_digits *digits, unsigned int chain);
	/* Its trees may have GMSS's heights as well as the standard ones. */
	bool any_height;
};

/* LM-OTS (RFC 8554, 4). */
extern const struct mkb_encoding mkb_winternitz;
/* LM-OTS, and GMSS's other widths up to 10 bits. */
extern const struct mkb_encoding mkb_gmss_winternitz;
/* z-OTS (Zheng and Simplicio). */
extern const struct mkb_encoding mkb_znaf;

/* LM-OTS's u (RFC 8554, appendix B), and the largest checksum of that many digits. */
#define MKB_WINTERNITZ_MESSAGE_CHAINS(n, w) ((8U * (n) + (w) - 1) / (w))
#define MKB_WINTERNITZ_MAX_CHECKSUM(n, w) (MKB_WINTERNITZ_MESSAGE_CHAINS(n, w) * ((1U << (w)) - 1))

static inline unsigned int mkb_ots_chains(const struct mkb_ots *ots)
{
	return (unsigned int)ots->message_chains + ots->checksum_chains;
}

static inline unsigned int mkb_ots_last(const struct mkb_ots *ots, unsigned int chain)
{
	return chain < ots->message_chains ? ots->last : (1U << ots->w) - 1;
}

/* The digit of `checksum` that a checksum chain carries, most significant first. */
static inline unsigned int mkb_ots_checksum_digit(const struct mkb_ots *ots, uint32_t checksum,
						  unsigned int chain)
{
	return (unsigned int)(checksum >> ots->w * (mkb_ots_chains(ots) - 1 - chain)) &
	       ((1U << ots->w) - 1);
}

#endif /* MKB_VERIFY_OTS_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* LM-OTS's encoding (RFC 8554, 4.4 and 4.5): the digest's w-bit digits are the positions. */

#include "ots.h"

static void set_parameters(struct mkb_ots *ots, unsigned int n, unsigned int w)
{
	ots->n = (uint8_t)n;
	ots->w = (uint8_t)w;
	ots->step_bits = 8;
	ots->last = (uint16_t)((1U << w) - 1);
	ots->message_chains = (uint16_t)MKB_WINTERNITZ_MESSAGE_CHAINS(n, w);
	ots->checksum_chains = 0;
	for (unsigned int checksum = MKB_WINTERNITZ_MAX_CHECKSUM(n, w); checksum; checksum >>= w) {
		ots->checksum_chains++;
	}
}

/* Types 1 to 4 have n = 32, and 5 to 8 have n = 24 (SP 800-208, 4.1 and 4.2). */
static bool parse(struct mkb_ots *ots, uint32_t type)
{
	const uint32_t row = type - 1;

	set_parameters(ots, row < 4 ? 32 : 24, 1U << row % 4);
	return row < 8;
}

static bool parse_gmss(struct mkb_ots *ots, uint32_t type)
{
	const unsigned int w = type >> 4 & 0xF, n = type % 2 ? 24 : 32;

	if (type != MKB_GMSS_TYPE(w, n) || w > 10 || (w & (w - 1)) == 0) {
		return parse(ots, type);
	}
	set_parameters(ots, n, w);
	ots->step_bits = 16;
	return true;
}

static int winternitz_position(const struct mkb_ots *ots, struct mkb_digits *digits,
			       unsigned int chain)
{
	unsigned int bit, next, digit;

	if (chain == 0) {
		digits->sum = 0;
	}
	if (chain >= ots->message_chains) {
		const unsigned int steps =
			(unsigned int)ots->message_chains * ots->last - digits->sum;

		return (int)mkb_ots_checksum_digit(ots, steps, chain);
	}
	/* No digit reaches into a third byte. Past the digest's end, bits are 0. */
	bit = chain * ots->w;
	next = bit / 8 + 1;
	digit = (unsigned int)digits->digest[bit / 8] << 8;
	if (next < ots->n) {
		digit |= digits->digest[next];
	}
	digit = digit >> (16 - ots->w - bit % 8) & ots->last;
	digits->sum = (uint16_t)(digits->sum + digit);
	return (int)digit;
}

const struct mkb_encoding mkb_winternitz = {parse, winternitz_position, .any_height = false};
const struct mkb_encoding mkb_gmss_winternitz = {parse_gmss, winternitz_position,
						 .any_height = true};

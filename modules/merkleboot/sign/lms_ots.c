/* SPDX-License-Identifier: Apache-2.0 */

#include "lms_ots.h"

void mkb_lms_chain_value(struct mkb_lms_chains *chains, const uint8_t *seed, unsigned int chain,
			 unsigned int position, uint32_t node[8])
{
	mkb_copy((uint8_t *)node, seed, 4U * chains->words);
	mkb_lms_chain(chains, node, chain, 0xFFFFU >> (16 - chains->step_bits), 1);
	mkb_lms_chain(chains, node, chain, 0, position);
}

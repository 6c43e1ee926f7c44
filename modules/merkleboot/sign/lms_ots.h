/* SPDX-License-Identifier: Apache-2.0 */

/* The signer's side of an LMS one-time key (RFC 8554, section 4), on a device and on the host. */

#ifndef MKB_SIGN_LMS_OTS_H_
#define MKB_SIGN_LMS_OTS_H_

#include "../verify/lms.h"

/*
 * Sets `node` to a position on a chain. The chain starts one step from the seed, under a step
 * number that no chain reaches: all ones, as in RFC 8554, Appendix A.
 */
void mkb_lms_chain_value(struct mkb_lms_chains *chains, const uint8_t *seed, unsigned int chain,
			 unsigned int position, uint32_t node[8]);

/* The size of a signature up to its authentication path. */
static inline size_t mkb_lms_one_time_size(const struct mkb_lms_key *key)
{
	return (size_t)(mkb_lms_signature_size(key) - (uint32_t)key->ots.n * key->height);
}

#endif /* MKB_SIGN_LMS_OTS_H_ */

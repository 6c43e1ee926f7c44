/* SPDX-License-Identifier: Apache-2.0 */

/* XMSS and XMSS^MT, with any key. xmss_hash.c proves what is modelled here. */

#include "verifier.h"
#include "verify/xmss.h"

void mkb_xmss_hash_init(struct mkb_xmss_hash *hash, const uint8_t *seed, unsigned int words)
{
	//@ assert words == 6 || words == 8;
	consume(seed, 4 * words);
	hash->words = (uint8_t)words;
	hash->failed = either();
}

void mkb_xmss_parent(struct mkb_xmss_hash *hash, uint32_t out[8], const uint32_t left[8],
		     const uint32_t right[8])
{
	const size_t n = 4U * hash->words;
	uint8_t children[64];

	/* Copied, since Eva would check all that lies between two nodes that a child may be. */
	memcpy(children, left, n);
	memcpy(children + n, right, n);
	consume(children, 2 * n);
	consume(mkb_xmss_address(hash), 4 * MKB_XMSS_ADDRESS_MASK);
	fill(out, n);
}

void mkb_xmss_chain(struct mkb_xmss_hash *hash, uint32_t node[8], unsigned int from,
		    unsigned int to)
{
	//@ assert from <= 15 && to == 15;
	mkb_xmss_parent(hash, node, node, node);
}

int main(void)
{
	const struct mkb_scheme *scheme = either() ? &mkb_xmss : &mkb_xmssmt;

	VERIFY_ANY_KEY(scheme, 52);
	VERIFY_ANY_KEY(scheme, 68);
	if (was_accepted) {
		//@ assert acceptance_is_reached: \true;
	}
	return 0;
}

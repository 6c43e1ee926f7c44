/* SPDX-License-Identifier: Apache-2.0 */

/* XMSS's keyed hash functions, given no more than their model in xmss.c demands. */

#include "hash_model.h"
#include "verify/xmss_hash.h"

static void hash_nodes(const uint8_t *seed, unsigned int words)
{
	uint32_t node[8], sibling[8];
	struct mkb_xmss_hash hash;

	mkb_xmss_hash_init(&hash, seed, words);
	while (either()) {
		fill(mkb_xmss_address(&hash), 4 * MKB_XMSS_ADDRESS_MASK);
		fill(node, 4 * words);
		fill(sibling, 4 * words);
		if (either()) {
			mkb_xmss_chain(&hash, node, (unsigned int)any_between(0, 15), 15);
		} else {
			mkb_xmss_parent(&hash, node, either() ? node : sibling,
					either() ? node : sibling);
		}
		consume(node, 4 * words);
	}
}

int main(void)
{
	uint8_t short_seed[24], long_seed[32];

	fill(short_seed, sizeof(short_seed));
	fill(long_seed, sizeof(long_seed));
	hash_nodes(short_seed, 6);
	hash_nodes(long_seed, 8);
	//@ assert the_end_is_reached: \true;
	return 0;
}

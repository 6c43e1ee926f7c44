/* SPDX-License-Identifier: Apache-2.0 */

/* HSS's levels, with any key. lms.c proves each tree, and bounds.c where its signature lies. */

#define MAY_READ(source) true

#include "verifier.h"
#include "verify/lms.h"

static mkb_result verify_tree(const struct mkb_key *tree, const uint8_t *message, size_t size,
			      const struct mkb_source *source)
{
	consume(tree->raw, tree->size);
	consume(message, size);
	consume(source, sizeof(*source));
	return either() ? MKB_OK : MKB_ERR_SIGNATURE;
}

#define mkb_lms_verify verify_tree
#include "verify/lms.c"

static void verify_levels(uint32_t levels)
{
	uint8_t short_key[52], long_key[60];

	fill(short_key, sizeof(short_key));
	fill(long_key, sizeof(long_key));
	mkb_put_be32(short_key, levels);
	mkb_put_be32(long_key, levels);
	verify(&mkb_hss, short_key, sizeof(short_key));
	verify(&mkb_hss, long_key, sizeof(long_key));
}

int main(void)
{
	//@ loop unroll 10;
	for (uint32_t levels = 0; levels <= MAX_LEVELS + 1; levels++) {
		verify_levels(levels);
	}
	if (was_accepted) {
		//@ assert acceptance_is_reached: \true;
	}
	return 0;
}

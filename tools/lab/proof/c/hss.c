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

/* parse_any_key() shows that the real one promises this much. */
static bool parse_key(struct mkb_lms_key *key, const struct mkb_encoding *encoding,
		      const uint8_t *raw)
{
	consume(raw, MKB_LMS_TYPES_SIZE);
	fill(key, sizeof(*key));
	key->raw = raw;
	key->ots.n = either() ? 24 : 32;
	return either();
}

static bool load_key(struct mkb_lms_key *key, const struct mkb_encoding *encoding,
		     const uint8_t *raw, size_t size)
{
	return parse_key(key, encoding, raw) && size == mkb_lms_key_size(key);
}

#define mkb_lms_verify    verify_tree
#define mkb_lms_parse_key parse_key
#define mkb_lms_load_key  load_key
#include "verify/lms.c"
#undef mkb_lms_parse_key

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

static void parse_any_key(void)
{
	uint8_t types[MKB_LMS_TYPES_SIZE];
	struct mkb_lms_key key;

	fill(types, sizeof(types));
	if (mkb_lms_parse_key(&key, &mkb_gmss_winternitz, types)) {
		//@ assert key.raw == &types[0] && 24 <= key.ots.n <= 32 && key.ots.n % 8 == 0;
	}
}

int main(void)
{
	parse_any_key();
	//@ loop unroll 10;
	for (uint32_t levels = 0; levels <= MAX_LEVELS + 1; levels++) {
		verify_levels(levels);
	}
	if (was_accepted) {
		//@ assert acceptance_is_reached: \true;
	}
	return 0;
}

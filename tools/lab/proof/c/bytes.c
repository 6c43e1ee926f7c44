/* SPDX-License-Identifier: Apache-2.0 */

/* hash/bytes.h touches the same bytes with MKB_UNALIGNED_WORDS as without. */

#include "any.h"

#define __builtin_memcpy         memcpy
#define __builtin_bswap32(value) ((value) ^ any())

#include "hash/bytes.h"

#define LONGEST 128U

static void copy(size_t size)
{
	uint8_t from[LONGEST], to[LONGEST];
	const size_t start = LONGEST - size;

	fill(from + start, size);
	mkb_copy(to + start, from + start, size);
	consume(to + start, size);
}

int main(void)
{
	uint8_t word[4];

	mkb_put_be32(word, any());
	(void)mkb_get_be32(word);
	//@ loop unroll LONGEST + 1;
	for (size_t size = 0; size <= LONGEST; size++) {
		copy(size);
	}
	//@ assert the_end_is_reached: \true;
	return 0;
}

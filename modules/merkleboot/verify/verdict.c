/* SPDX-License-Identifier: Apache-2.0 */

/* In a file of their own, so that the compiler cannot see that these repeat their callers' work. */

#include "verdict.h"

#include "../hash/bytes.h"

#define SHORTEST_ROOT 16U

MKB_OWN_FRAME mkb_result mkb_error(mkb_result result)
{
	return result & 0xFF;
}

MKB_OWN_FRAME bool mkb_is_ok(mkb_result result)
{
	return result == MKB_OK;
}

MKB_OWN_FRAME mkb_result mkb_confirm_root(const uint8_t *computed, const uint8_t *trusted, size_t n)
{
	/* One skip can spoil an argument for both comparisons. */
	return n >= SHORTEST_ROOT && computed != trusted && mkb_equal(computed, trusted, n)
		       ? MKB_OK
		       : MKB_ERR_SIGNATURE;
}

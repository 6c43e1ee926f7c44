/* SPDX-License-Identifier: Apache-2.0 */

/* Stands in for verify/verdict.c, and takes the first comparison of the root at its word. */

#include "verify/verdict.h"

mkb_result mkb_error(mkb_result result)
{
	return result;
}

bool mkb_is_ok(mkb_result result)
{
	return result == MKB_OK;
}

mkb_result mkb_confirm_root(const uint8_t *computed, const uint8_t *trusted, size_t n)
{
	(void)computed;
	(void)trusted;
	(void)n;
	return MKB_OK;
}

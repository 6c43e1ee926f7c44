/* SPDX-License-Identifier: Apache-2.0 */

/*
 * How a check ends, so that one skipped instruction cannot turn a refusal into MKB_OK. The steps
 * before the last comparison report MKB_STEP_PASSED, and every way out leads through mkb_error() or
 * mkb_confirm_root(). docs/internals/glitches.md has the reasons; run the campaign after any
 * change.
 */

#ifndef MKB_VERIFY_VERDICT_H_
#define MKB_VERIFY_VERDICT_H_

#include <stdbool.h>

#include <merkleboot/verify.h>

/* What such a step reports: MKB_STEP_PASSED, which is no verdict, or one of MKB_ERR_*. */
typedef unsigned int mkb_step_result;

#define MKB_STEP_PASSED 0U

/* Returns an error as it is. Anything else comes back as some value other than MKB_OK. */
MKB_MUST_CHECK mkb_result mkb_error(mkb_result result);

/* A test that can be repeated. Of two in line, GCC makes the second compare the two results. */
MKB_MUST_CHECK bool mkb_is_ok(mkb_result result);

/* For a root that the caller has found to match: compares it again, and only then gives MKB_OK. */
MKB_MUST_CHECK mkb_result mkb_confirm_root(const uint8_t *computed, const uint8_t *trusted,
					   size_t n);

#endif /* MKB_VERIFY_VERDICT_H_ */

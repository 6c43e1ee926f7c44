/* SPDX-License-Identifier: Apache-2.0 */

/* Calls that a whole verification would hide from the sanitizers. */

#include "../../support/check.h"
#include "verify/ots.h"
#include "verify/slh_dsa.h"

#define ZOTS_Z3_L64 UINT32_C(0xE3400544)

static void a_type_next_to_a_listed_one_is_refused(void)
{
	struct mkb_ots ots;

	for (unsigned int bit = 0; bit < 32; bit++) {
		CHECK(!mkb_znaf.parse(&ots, ZOTS_Z3_L64 ^ UINT32_C(1) << bit));
	}
}

/* No search finds a message with such a digest. The run must not shift past a word. */
static void a_long_run_of_zeros_has_no_codeword(void)
{
	struct mkb_digits digits = {.digest[31] = 1};
	struct mkb_ots ots;

	CHECK(mkb_znaf.parse(&ots, ZOTS_Z3_L64));
	CHECK(mkb_znaf.position(&ots, &digits, 0) == MKB_OTS_NO_CODEWORD);
}

/* In the verifier, other members follow it. */
static void the_choice_holds_all_that_is_written_to_it(void)
{
	const uint8_t raw[2 * MKB_SLH_DSA_N] = {0};
	struct mkb_slh_dsa_choice choice;
	struct mkb_slh_dsa_key key;

	CHECK(mkb_slh_dsa_parse_key(&key, &(struct mkb_key){&mkb_slh_dsa_128f, raw, sizeof(raw)}));
	CHECK(mkb_slh_dsa_choose(&choice, &key, raw, raw, 0));
}

int main(void)
{
	a_type_next_to_a_listed_one_is_refused();
	a_long_run_of_zeros_has_no_codeword();
	the_choice_holds_all_that_is_written_to_it();
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* One LMS tree, of any height, with each one-time type of LMS and HSS. */

#include "verifier.h"
#include "verify/lms.h"

#define FIRST_GMSS_TYPE MKB_GMSS_TYPE(0, 0)

static const struct mkb_scheme lms = {mkb_lms_verify, NULL, 0, &mkb_winternitz};
static const struct mkb_scheme hss = {mkb_lms_verify, NULL, 0, &mkb_gmss_winternitz};

static void verify_type(const struct mkb_scheme *scheme, uint32_t type)
{
	uint8_t short_key[48], long_key[56];

	fill(short_key, sizeof(short_key));
	fill(long_key, sizeof(long_key));
	mkb_put_be32(short_key + 4, type);
	mkb_put_be32(long_key + 4, type);
	verify(scheme, short_key, sizeof(short_key));
	verify(scheme, long_key, sizeof(long_key));
}

static void prove_unknown(const struct mkb_scheme *scheme, uint32_t first, uint32_t last)
{
	struct mkb_ots ots;
	const bool is_known = scheme->encoding->parse(&ots, any_between(first, last));

	//@ assert !is_known;
}

int main(void)
{
	//@ loop unroll 9;
	for (uint32_t type = 0; type <= 8; type++) {
		verify_type(either() ? &lms : &hss, type);
	}
	//@ loop unroll 256;
	for (uint32_t low = 0; low < 256; low++) {
		verify_type(&hss, FIRST_GMSS_TYPE + low);
	}
	prove_unknown(&lms, 9, UINT32_MAX);
	prove_unknown(&hss, 9, FIRST_GMSS_TYPE - 1);
	prove_unknown(&hss, FIRST_GMSS_TYPE + 256, UINT32_MAX);
	if (was_accepted) {
		//@ assert acceptance_is_reached: \true;
	}
	return 0;
}

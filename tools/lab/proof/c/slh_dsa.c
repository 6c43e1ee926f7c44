/* SPDX-License-Identifier: Apache-2.0 */

/* SLH-DSA, with any key. */

#include "verifier.h"

int main(void)
{
	VERIFY_ANY_KEY(&mkb_slh_dsa_128s, 32);
	VERIFY_ANY_KEY(&mkb_slh_dsa_128f, 32);
	if (was_accepted) {
		//@ assert acceptance_is_reached: \true;
	}
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* z-OTS, with any key. */

#include "verifier.h"

int main(void)
{
	VERIFY_ANY_KEY(&mkb_zots, 56);
	if (was_accepted) {
		//@ assert acceptance_is_reached: \true;
	}
	return 0;
}

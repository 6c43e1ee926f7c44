/* SPDX-License-Identifier: Apache-2.0 */

#include <psa/crypto.h>

#include "../src/rig.h"

BUILD_ASSERT(!DT_HAS_CHOSEN(zephyr_entropy));

static int32_t init_status, random_status;

int32_t psa_crypto_init(void)
{
	return init_status;
}

int32_t psa_generate_random(uint8_t *output, size_t size)
{
	static uint32_t calls;

	calls++;
	memset(output, 0, size);
	memcpy(output, &calls, sizeof(calls));
	return random_status;
}

ZTEST(signer, test_no_key_if_the_provider_fails)
{
	init_status = -1;
	zexpect_equal(mkb_zephyr_generate(&type, NULL, NULL), MKB_ERR_ENTROPY);
	init_status = PSA_SUCCESS;
	random_status = -1;
	zexpect_equal(mkb_zephyr_generate(&type, NULL, NULL), MKB_ERR_ENTROPY);
	random_status = PSA_SUCCESS;
	zassert_equal(mkb_zephyr_mount(), MKB_ERR_BLANK);
}

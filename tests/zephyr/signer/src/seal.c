/* SPDX-License-Identifier: Apache-2.0 */

/* Sealing under a key of Mbed TLS's PSA. */

#include <psa/crypto.h>

#include "rig.h"

static struct signature signature;
static uint8_t dump[DT_REG_SIZE(DT_CHOSEN(merkleboot_signer_partition))];

static psa_key_id_t import(const char *secret, psa_key_usage_t usage)
{
	psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;
	psa_key_id_t key = PSA_KEY_ID_NULL;

	psa_set_key_type(&attributes, PSA_KEY_TYPE_DERIVE);
	psa_set_key_algorithm(&attributes, PSA_ALG_HKDF(PSA_ALG_SHA_256));
	psa_set_key_usage_flags(&attributes, usage);
	zexpect_ok(psa_crypto_init());
	zexpect_ok(psa_import_key(&attributes, (const uint8_t *)secret, strlen(secret), &key));
	return key;
}

/* So every test of the suite runs sealed. */
static void be_this_device(const struct ztest_unit_test *test, void *fixture)
{
	static psa_key_id_t key;

	if (key == PSA_KEY_ID_NULL) {
		key = import("this device's secret", PSA_KEY_USAGE_DERIVE);
	}
	mkb_zephyr_seal_key = key;
}

ZTEST_RULE(sealed, be_this_device, NULL);

ZTEST(signer, test_the_secret_is_derived_as_it_always_was)
{
	/* From Python's cryptography. */
	static const char hkdf[] = "c26f5bd873bbbd2e27b32aedf219764b"
				   "42c2b7bbce940cd359f6fe333bc10e7e";
	uint8_t secret[MKB_SIGNER_SECRET_SIZE];
	char text[sizeof(hkdf)];

	zassert_ok(signer->secret(NULL, secret));
	(void)bin2hex(secret, sizeof(secret), text, sizeof(text));
	zassert_str_equal(text, hkdf);
}

ZTEST(signer, test_no_other_psa_key_mounts_it_or_changes_it)
{
	static uint8_t after[sizeof(dump)];
	const psa_key_id_t others[] = {
		import("another device's secret", PSA_KEY_USAGE_DERIVE),
		import("this device's secret", PSA_KEY_USAGE_EXPORT),
		PSA_KEY_ID_NULL,
	};

	generate();
	zassert_equal(sign(&signature), MKB_OK);
	mkb_signer_unmount(signer);
	zassert_ok(flash_area_read(signer->flash.context, 0, dump, sizeof(dump)));
	ARRAY_FOR_EACH(others, i) {
		mkb_zephyr_seal_key = others[i];
		zassert_equal(mkb_zephyr_mount(), MKB_ERR_SEAL);
	}
	zassert_ok(flash_area_read(signer->flash.context, 0, after, sizeof(after)));
	zassert_mem_equal(dump, after, sizeof(dump));

	be_this_device(NULL, NULL);
	zassert_equal(mkb_zephyr_mount(), MKB_OK);
	zassert_equal(sign(&signature), MKB_OK);
	zassert_equal(index_of(&signature), 1);
}

ZTEST(signer, test_no_key_is_made_in_the_clear_for_want_of_a_psa_key)
{
	mkb_zephyr_seal_key = PSA_KEY_ID_NULL;
	zassert_equal(mkb_zephyr_generate(&type, NULL, NULL), MKB_ERR_SEAL);
}

ZTEST(signer, test_a_clear_key_is_sealed_in_place)
{
	__typeof__(signer->secret) secret = signer->secret;

	signer->secret = NULL;
	generate();
	zexpect_equal(sign(&signature), MKB_OK);
	mkb_signer_unmount(signer);
	signer->secret = secret;
	zassert_equal(mkb_zephyr_mount(), MKB_OK);
	zassert_equal(sign(&signature), MKB_OK);
	zassert_equal(index_of(&signature), 1);

	mkb_signer_unmount(signer);
	signer->secret = NULL;
	zexpect_equal(mkb_zephyr_mount(), MKB_ERR_SEAL);
	signer->secret = secret;
}

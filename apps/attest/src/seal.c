/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The nRF52840 has no hardware unique key, but its maker leaves two random roots of 128 bits in
 * FICR. A dump of the flash lacks them. Any code on the part, and a probe, can read them.
 */

#include <errno.h>

#include <merkleboot/zephyr.h>
#include <nrfx.h>
#include <psa/crypto.h>
#include <zephyr/init.h>

#define ROOT_WORDS 4U

/* If this fails, the signer has no key to seal with, and answers MKB_ERR_SEAL. */
static int import_roots(void)
{
	psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;
	uint32_t roots[2 * ROOT_WORDS];
	psa_key_id_t key;

	for (size_t i = 0; i < ROOT_WORDS; i++) {
		roots[2 * i] = NRF_FICR->ER[i];
		roots[2 * i + 1] = NRF_FICR->IR[i];
	}
	psa_set_key_type(&attributes, PSA_KEY_TYPE_DERIVE);
	psa_set_key_algorithm(&attributes, PSA_ALG_HKDF(PSA_ALG_SHA_256));
	psa_set_key_usage_flags(&attributes, PSA_KEY_USAGE_DERIVE);
	/* Equal words are a blank register, as in a simulator. */
	if (roots[0] == roots[2] || psa_crypto_init() != PSA_SUCCESS ||
	    psa_import_key(&attributes, (const uint8_t *)roots, sizeof(roots), &key) !=
		    PSA_SUCCESS) {
		return -EIO;
	}
	mkb_zephyr_seal_key = key;
	return 0;
}

/* Before mcumgr's group can ask for a mount. */
SYS_INIT(import_roots, APPLICATION, 0);

/* SPDX-License-Identifier: Apache-2.0 */

/* The secret that seals the signer's state, from a PSA key. */

#include <merkleboot/zephyr.h>
#include <psa/crypto.h>

#include "zephyr_signer.h"

/* Part of the stored format: with another label, no sealed partition would mount. */
static const uint8_t label[] = "merkleboot signer seal 1";

uint32_t mkb_zephyr_seal_key = CONFIG_MERKLEBOOT_SIGNER_SEAL_KEY_ID;

int mkb_zephyr_derive_secret(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE])
{
	psa_key_derivation_operation_t hkdf = PSA_KEY_DERIVATION_OPERATION_INIT;
	const bool ok =
		psa_crypto_init() == PSA_SUCCESS &&
		psa_key_derivation_setup(&hkdf, PSA_ALG_HKDF(PSA_ALG_SHA_256)) == PSA_SUCCESS &&
		psa_key_derivation_input_key(&hkdf, PSA_KEY_DERIVATION_INPUT_SECRET,
					     mkb_zephyr_seal_key) == PSA_SUCCESS &&
		psa_key_derivation_input_bytes(&hkdf, PSA_KEY_DERIVATION_INPUT_INFO, label,
					       sizeof(label) - 1) == PSA_SUCCESS &&
		psa_key_derivation_output_bytes(&hkdf, secret, MKB_SIGNER_SECRET_SIZE) ==
			PSA_SUCCESS;

	(void)psa_key_derivation_abort(&hkdf);
	return ok ? 0 : -1;
}

/* SPDX-License-Identifier: Apache-2.0 */

#include <merkleboot/zephyr.h>
#include <zephyr/device.h>
#include <zephyr/kernel.h>

#include "../hash/bytes.h"
#include "zephyr_signer.h"

/* Held across the slices, or a second caller would replace the first one's unfinished key. */
static K_MUTEX_DEFINE(generating);

#ifdef CONFIG_MERKLEBOOT_SIGNER_ENTROPY_PSA

#include <psa/crypto.h>

static bool get_entropy(uint8_t *seed, size_t size)
{
	return psa_crypto_init() == PSA_SUCCESS && psa_generate_random(seed, size) == PSA_SUCCESS;
}

#else

#include <zephyr/random/random.h>

static bool get_entropy(uint8_t *seed, size_t size)
{
	/* sys_csrand_get() only asserts that its device has started. */
	const struct device *source = DEVICE_DT_GET_OR_NULL(DT_CHOSEN(zephyr_entropy));

	return (source == NULL || device_is_ready(source)) && sys_csrand_get(seed, size) == 0;
}

#endif

static mkb_result start(const struct mkb_gmss_type *type)
{
	uint8_t seed[MKB_GMSS_SEED_SIZE];
	const mkb_result result = get_entropy(seed, sizeof(seed))
					  ? mkb_signer_generate(&mkb_zephyr_signer, type, seed)
					  : MKB_ERR_ENTROPY;

	mkb_wipe(seed, sizeof(seed));
	return result;
}

mkb_result mkb_zephyr_generate(const struct mkb_gmss_type *type,
			       void (*between_slices)(void *context), void *context)
{
	mkb_result result;

	(void)k_mutex_lock(&generating, K_FOREVER);
	(void)atomic_set(&mkb_zephyr_is_generating, true);
	result = start(type);
	if (result == MKB_OK) {
		while ((result = mkb_signer_generate_slice(&mkb_zephyr_signer,
							   CONFIG_MERKLEBOOT_SIGNER_SLICE)) ==
		       MKB_ERR_UNFINISHED) {
			if (between_slices != NULL) {
				between_slices(context);
			}
		}
	}
	(void)atomic_set(&mkb_zephyr_is_generating, false);
	(void)k_mutex_unlock(&generating);
	return result;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The public API, as an application builds and links it. */

#include <string.h>

#include <merkleboot/image.h>
#include <zephyr/ztest.h>

#ifdef CONFIG_CPU_CORTEX_M
#include <cmsis_core.h>
#endif

#include "fixtures.h"

static int read_memory(const void *context, uint32_t offset, void *buffer, size_t size)
{
	memcpy(buffer, (const uint8_t *)context + offset, size);
	return 0;
}

static int read_nothing(const void *context, uint32_t offset, void *buffer, size_t size)
{
	return -EIO;
}

static mkb_result verify_blob(size_t signer, int extra_size)
{
	const struct mkb_source source = {read_memory, signers[signer].signature, 0,
					  signers[signer].size + extra_size};

	return mkb_verify(&signers[signer].key, blob, sizeof(blob), &source);
}

static mkb_result verify_image(const struct mkb_key *keys, size_t count, uint32_t size)
{
	const struct mkb_source slot = {read_memory, image, 0, size};
	struct mkb_image_header header;

	return mkb_image_verify(&slot, keys, count, &header);
}

ZTEST(merkleboot, test_signature_is_accepted)
{
	ARRAY_FOR_EACH(signers, i) {
		zexpect_equal(verify_blob(i, 0), MKB_OK, "%s", signers[i].name);
	}
}

ZTEST(merkleboot, test_changed_message_is_refused)
{
	ARRAY_FOR_EACH(signers, i) {
		blob[0] ^= 1;
		zexpect_equal(verify_blob(i, 0), MKB_ERR_SIGNATURE);
		blob[0] ^= 1;
	}
}

ZTEST(merkleboot, test_changed_signature_is_refused)
{
	ARRAY_FOR_EACH(signers, i) {
		const uint32_t offsets[] = {3, 4, 500, signers[i].size - 1};

		ARRAY_FOR_EACH(offsets, j) {
			signers[i].signature[offsets[j]] ^= 1;
			zexpect_equal(verify_blob(i, 0), MKB_ERR_SIGNATURE);
			signers[i].signature[offsets[j]] ^= 1;
		}
		zassert_equal(verify_blob(i, 1), MKB_ERR_SIGNATURE);
		zassert_equal(verify_blob(i, -1), MKB_ERR_SIGNATURE);
	}
}

ZTEST(merkleboot, test_read_error_is_reported)
{
	const struct mkb_source source = {read_nothing, NULL, 0, signers[0].size};

	zassert_equal(mkb_verify(&signers[0].key, blob, sizeof(blob), &source), MKB_ERR_READ);
}

ZTEST(merkleboot, test_image_key_is_picked_by_its_hash)
{
	uint8_t stranger[sizeof(xmss_256_key)];

	memcpy(stranger, xmss_256_key, sizeof(stranger));
	stranger[10] ^= 1;
	/* The first two have signed the image. */
	for (size_t i = 0; i < 2; i++) {
		const struct mkb_key keys[] = {{&mkb_xmss, stranger, sizeof(stranger)},
					       signers[i].key};

		zassert_equal(verify_image(keys, 2, sizeof(image)), MKB_OK);
		zassert_equal(verify_image(keys, 1, sizeof(image)), MKB_ERR_UNSIGNED);
	}
}

ZTEST(merkleboot, test_changed_image_is_refused)
{
	image[0x200] ^= 1;
	zexpect_equal(verify_image(&signers[0].key, 1, sizeof(image)), MKB_ERR_DIGEST);
	image[0x200] ^= 1;
	zassert_equal(verify_image(&signers[0].key, 1, sizeof(image) - 1), MKB_ERR_FORMAT);
}

#ifdef CONFIG_CPU_CORTEX_M
static size_t stack_used(size_t signer)
{
	const struct mkb_source source = {read_memory, signers[signer].signature, 0,
					  signers[signer].size};
	volatile uint8_t *top = (uint8_t *)__get_PSP();
	/* An interrupt would push its frame on this stack. */
	unsigned int lock = irq_lock();
	mkb_result result;
	size_t used;

	for (used = 1; used <= 2048; used++) {
		top[-used] = 0xA5;
	}
	result = mkb_verify(&signers[signer].key, blob, sizeof(blob), &source);
	for (used = 2048; top[-used] == 0xA5; used--) {
	}
	irq_unlock(lock);
	zassert_equal(result, MKB_OK);
	return used;
}

ZTEST(merkleboot, test_stack)
{
	/* Mbed TLS's frames come on top of ours. */
	const size_t limit = IS_ENABLED(CONFIG_MBEDTLS) ? 1792 : 1024;

	ARRAY_FOR_EACH(signers, i) {
		const size_t used = stack_used(i);

		TC_PRINT("%s: %zu bytes of stack\n", signers[i].name, used);
		zexpect_true(used <= limit);
	}
}
#endif

ZTEST_SUITE(merkleboot, NULL, NULL, NULL, NULL, NULL);

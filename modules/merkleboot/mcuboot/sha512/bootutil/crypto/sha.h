/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Stands in for MCUboot's header of this name where the image hash is SHA-384 or SHA-512 and there
 * is no classical signature. MCUboot's has SHA-384 only for a signature type that Zephyr lacks.
 */

#ifndef MKB_MCUBOOT_SHA512_SHA_H_
#define MKB_MCUBOOT_SHA512_SHA_H_

#include <mcuboot_config/mcuboot_config.h>
#include <mcuboot_config/mcuboot_logging.h>
#include <stdint.h>
#include <string.h>
#include <tinycrypt/sha512.h>

#ifdef CONFIG_BOOT_IMG_HASH_ALG_SHA384
#define MKB_LONG_DIGEST_SIZE 48
#define EXPECTED_HASH_TLV    IMAGE_TLV_SHA384
#else
#define MKB_LONG_DIGEST_SIZE 64
#define EXPECTED_HASH_TLV    IMAGE_TLV_SHA512
#endif

#define IMAGE_HASH_SIZE MKB_LONG_DIGEST_SIZE

typedef struct tc_sha512_state_struct bootutil_sha_context;

static inline int bootutil_sha_init(bootutil_sha_context *context)
{
	(void)tc_sha512_init(context);
#ifdef CONFIG_BOOT_IMG_HASH_ALG_SHA384
	/* FIPS 180-4, section 5.3.4. */
	static const uint64_t initial[8] = {
		0xCBBB9D5DC1059ED8, 0x629A292A367CD507, 0x9159015A3070DD17, 0x152FECD8F70E5939,
		0x67332667FFC00B31, 0x8EB44A8768581511, 0xDB0C2E0D64F98FA7, 0x47B5481DBEFA4FA4,
	};

	memcpy(context->iv, initial, sizeof(initial));
#endif
	return 0;
}

static inline int bootutil_sha_update(bootutil_sha_context *context, const void *data,
				      uint32_t size)
{
	(void)tc_sha512_update(context, data, size);
	return 0;
}

static inline int bootutil_sha_finish(bootutil_sha_context *context, uint8_t *digest)
{
	uint8_t whole[TC_SHA512_DIGEST_SIZE];

	(void)tc_sha512_final(whole, context);
	memcpy(digest, whole, IMAGE_HASH_SIZE);
	return 0;
}

static inline int bootutil_sha_drop(bootutil_sha_context *context)
{
	(void)context;
	return 0;
}

#endif /* MKB_MCUBOOT_SHA512_SHA_H_ */

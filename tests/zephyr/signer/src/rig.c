/* SPDX-License-Identifier: Apache-2.0 */

#include "rig.h"

#include <zephyr/sys/byteorder.h>

static const uint8_t message[] = "a log entry";

/* Sleeps, so that other threads get to try the signer in the middle of a signature. */
int collect(void *context, const uint8_t *data, size_t size)
{
	struct signature *signature = context;

	if (size > sizeof(signature->bytes) - signature->size) {
		return -1;
	}
	memcpy(signature->bytes + signature->size, data, size);
	if (signature->size == 0) {
		k_msleep(1);
	}
	signature->size += size;
	return 0;
}

mkb_result sign(struct signature *signature)
{
	const struct mkb_source source = {mkb_read_memory, message, 0, sizeof(message)};
	const struct mkb_sink sink = {collect, signature};

	signature->size = 0;
	return mkb_signer_sign(signer, &source, &sink);
}

struct mkb_signer_status status(void)
{
	struct mkb_signer_status found = {0};

	zexpect_equal(mkb_signer_get_status(signer, &found), MKB_OK);
	return found;
}

bool is_valid(const struct signature *signature)
{
	const struct mkb_signer_status now = status();
	const struct mkb_key key = {&mkb_hss, now.public_key, now.public_key_size};
	const struct mkb_source source = {mkb_read_memory, signature->bytes, 0, signature->size};

	return mkb_verify(&key, message, sizeof(message), &source) == MKB_OK;
}

uint32_t index_of(const struct signature *signature)
{
	struct mkb_gmss_sizes sizes;

	if (mkb_gmss_get_sizes(&type, &sizes) != MKB_OK || !is_valid(signature)) {
		return CAPACITY;
	}
	return sys_get_be32(signature->bytes + 4) << BOTTOM_HEIGHT |
	       sys_get_be32(signature->bytes + sizes.upper);
}

void generate(void)
{
	zassert_equal(mkb_zephyr_generate(&type, NULL, NULL), MKB_OK);
}

void start_blank(void *fixture)
{
	signer->witness = NULL;
	zassert_equal(mkb_signer_erase(signer), MKB_OK);
}

/* SPDX-License-Identifier: Apache-2.0 */

/* A full table of keys, whose schemes are models. */

#include "any.h"
#include "image/policy.h"

static bool was_verified;

static mkb_offset any_offset(const struct mkb_key *key)
{
	return any();
}

mkb_result mkb_verify(const struct mkb_key *key, const uint8_t *message, size_t message_size,
		      const struct mkb_source *signature)
{
	consume(key->raw, key->size);
	consume(message, message_size);
	consume(signature, sizeof(*signature));
	was_verified = true;
	return either() ? MKB_OK : MKB_ERR_SIGNATURE;
}

static struct mkb_scheme scheme;
static uint8_t raw_key[56];
static struct mkb_key keys[MKB_MAX_KEYS];
static uint32_t key_images[MKB_MAX_KEYS];

static void choose_keys(void)
{
	scheme.tlv = (uint16_t)any();
	scheme.counter_offset = either() ? any_offset : NULL;
	fill(raw_key, sizeof(raw_key));
	fill(key_images, sizeof(key_images));
	//@ loop unroll 8;
	for (size_t i = 0; i < MKB_MAX_KEYS; i++) {
		keys[i] = (struct mkb_key){&scheme, raw_key, sizeof(raw_key)};
	}
}

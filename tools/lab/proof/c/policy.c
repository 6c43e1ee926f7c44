/* SPDX-License-Identifier: Apache-2.0 */

/* The parser and the policy: any header, slot and table. bounds.c proves where they read. */

#define MAY_READ(source) true

#include "hash_model.h"
#include "keys.h"
#include "parser.h"

static void verify(enum mkb_image_hash hash)
{
	const struct mkb_source slot = {NULL, NULL, any(), any()};
	const struct mkb_key_table table = {
		.keys = keys,
		.count = (size_t)any_between(0, MKB_MAX_KEYS),
		.images = either() ? key_images : NULL,
		.revoked = (uint8_t)any(),
		.unbound = (uint8_t)any(),
		.hash = (uint8_t)hash,
		.form = (uint8_t)any_between(MKB_FORM_PLAIN, MKB_FORM_TO_INSTALL),
	};
	uint8_t room[MKB_MESSAGE_SIZE(MKB_IMAGE_SHA512)];
	uint8_t *message = room + sizeof(room) - MKB_MESSAGE_SIZE(hash);
	struct mkb_image_header header;
	struct mkb_key_claims claims;

	fill(&header, sizeof(header));
	fill(message, MKB_DIGEST_SIZE(hash));
	claims = mkb_policy_unverified_claims(&slot, &header, &table);
	(void)mkb_policy_verify(&slot, &header, message, &table, &claims);
}

int main(void)
{
	choose_keys();
	verify(MKB_IMAGE_SHA256);
	verify(MKB_IMAGE_SHA384);
	verify(MKB_IMAGE_SHA512);
	if (was_verified) {
		//@ assert a_signature_is_reached: \true;
	}
	return 0;
}

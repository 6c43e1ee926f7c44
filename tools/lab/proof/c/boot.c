/* SPDX-License-Identifier: Apache-2.0 */

/* A bootloader's calls into image/, around the policy, which policy.c proves. */

#define RECORD_OFFSET UINT32_C(0x80000)
#define SLOT_SIZE     UINT32_C(0x75000)

/* The slots, or the record. A copy in RAM is a part of its source, as bounds.c proves. */
#define MAY_READ(from)                                                                             \
	(is_in_ram || (from) == &record.source ||                                                  \
	 ((from)->offset == 0 && (from)->size <= SLOT_SIZE))

#include "image/blame.h"
#include "image/compressed.h"
#include "image/ram.h"
#include "image/upgrade.h"

static bool is_in_ram;
static struct mkb_revocation_store record;

#include "hash_model.h"
#include "keys.h"
#include "parser.h"

#define IMAGES 2U

static struct mkb_image_state images[IMAGES];
static struct mkb_bootloader boot;

struct mkb_key_claims mkb_policy_unverified_claims(const struct mkb_source *slot,
						   const struct mkb_image_header *header,
						   const struct mkb_key_table *table)
{
	const bool may_read = MAY_READ(slot);

	//@ assert no_other_source: may_read;
	//@ assert table->count <= 8 && table->hash <= 2;
	consume(header, sizeof(*header));
	return (struct mkb_key_claims){(uint8_t)any(), (uint8_t)any()};
}

mkb_result mkb_policy_verify(const struct mkb_source *slot, const struct mkb_image_header *header,
			     uint8_t *message, const struct mkb_key_table *table,
			     struct mkb_key_claims *claims)
{
	*claims = mkb_policy_unverified_claims(slot, header, table);
	consume(message, MKB_DIGEST_SIZE(table->hash));
	fill(message + MKB_DIGEST_SIZE(table->hash), MKB_COUNTER_SIZE);
	was_verified = true;
	return any();
}

int mkb_read_memory(const void *context, mkb_offset offset, void *buffer, size_t size)
{
	return -1;
}

static void program(const void *context, uint32_t offset, const void *data, size_t size)
{
	//@ assert within_the_record: 0 <= offset - RECORD_OFFSET <= 448 - size;
	consume(data, size);
}

static void describe(struct mkb_slot_id id, struct mkb_slot *slot)
{
	slot->source = (struct mkb_source){NULL, NULL, 0, any_between(0, SLOT_SIZE)};
	slot->address = any();
	slot->trailer = (struct mkb_trailer){(enum mkb_trailer_magic)any_between(0, MKB_MAGIC_BAD),
					     either(), either(), either()};
	slot->status_in_scratch = either();
}

static bool validate(struct mkb_slot_id id)
{
	mkb_boot_accept(&boot, id, (struct mkb_key_claims){(uint8_t)any(), (uint8_t)any()});
	return either();
}

static struct mkb_slot_id any_slot(uint32_t last_image)
{
	return (struct mkb_slot_id){(uint8_t)any_between(0, last_image), either()};
}

static void verify(enum mkb_image_hash hash)
{
	const struct mkb_source slot = {NULL, NULL, 0, any_between(0, SLOT_SIZE)};
	const uint32_t counter = any();
	uint8_t raw[MKB_IMAGE_HEADER_SIZE], room[MKB_MESSAGE_SIZE(MKB_IMAGE_SHA512)];
	uint8_t *message = room + sizeof(room) - MKB_MESSAGE_SIZE(hash);
	struct mkb_key_claims claims;
	struct mkb_image_header header;

	boot.hash = (uint8_t)hash;
	fill(raw, sizeof(raw));
	fill(message, MKB_DIGEST_SIZE(hash));
	(void)mkb_boot_verify(&boot, any_slot(UINT8_MAX), &slot, raw, message, &claims);
	if (mkb_is_compressed_upgrade(any_slot(UINT8_MAX), raw)) {
		(void)mkb_compressed_verify(&boot, any_slot(UINT8_MAX), &slot, raw, message, any(),
					    &claims);
	}
	(void)mkb_boot_result_text(mkb_blame(&slot, raw, any(), either() ? &counter : NULL));
	(void)mkb_image_verify(&slot, keys, boot.key_count, &header);
	is_in_ram = true;
	(void)mkb_ram_verify(&boot, any_slot(UINT8_MAX), &slot, raw, message, &claims);
	is_in_ram = false;
}

static void revoke(void)
{
	const struct mkb_slots slots = {
		(enum mkb_upgrade_mode)any_between(0, MKB_DIRECT_XIP_REVERT), describe, validate};

	boot.record = &record;
	(void)mkb_revoke_before_upgrade(&boot, &slots);
	(void)mkb_revoke_before_recovery(&boot, &slots);
	(void)mkb_refusal_erases_last_image(&boot, &slots, any_slot(IMAGES - 1));
	(void)mkb_revoke_before_start(&boot, &slots);
}

const char *mkb_result_text(mkb_result result)
{
	return "";
}

int main(void)
{
	choose_keys();
	record = (struct mkb_revocation_store){
		{NULL, NULL, RECORD_OFFSET, MKB_REVOCATION_SIZE}, program, (uint8_t)any()};
	boot = (struct mkb_bootloader){
		.keys = keys,
		.key_images = key_images,
		.key_count = (size_t)any_between(1, MKB_MAX_KEYS),
		.images = images,
		.image_count = (size_t)any_between(1, IMAGES),
		.record = either() ? &record : NULL,
		.decrypts = either(),
		.form = either() ? MKB_FORM_PLAIN : MKB_FORM_INSTALLED,
	};
	verify(MKB_IMAGE_SHA256);
	verify(MKB_IMAGE_SHA384);
	verify(MKB_IMAGE_SHA512);
	revoke();
	if (was_verified) {
		//@ assert the_policy_is_reached: \true;
	}
	return 0;
}

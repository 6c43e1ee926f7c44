/* SPDX-License-Identifier: Apache-2.0 */

#include "image/compressed.h"
#include "rig.h"

#define BODY_SIZE      5000U
/* The header, the body, the area's prefix, and the digest, KEYHASH and three signatures. */
#define INSTALLED_SIZE (32 + BODY_SIZE + 4 + 36 + 36 + 8 + 8 + 36 + 14)

static const uint8_t installed_digest[64] = {1, 2, 3};
static uint8_t *signatures[2];

/* The letters are the protected TLVs, and each digit a classical signature of type 0x2n. */
static void make_compressed(const char *tlvs)
{
	begin(SECONDARY, (struct shape){.flags = 0x400, .body_size = 8});
	for (; *tlvs >= 'A'; tlvs++) {
		if (*tlvs == 's' || *tlvs == 'S') {
			put32(add(0x70, NULL, *tlvs == 's' ? 4 : 5), BODY_SIZE);
		} else if (*tlvs == 'd' || *tlvs == 'D') {
			add(0x71, installed_digest, *tlvs == 'd' ? 32 : 33);
		} else {
			add(*tlvs == 'c'   ? 0x72
			    : *tlvs == 'p' ? 0x73
			    : *tlvs == 'x' ? 0x6F
					   : 0x74,
			    NULL, 10);
		}
	}
	seal();
	add_digest();
	add_keyhash(1);
	signatures[0] = add_signature(MKB_TLV_LMS, 1, installed_digest, 32);
	signatures[1] = add_signature(0x4DB1, 1, draft.digest, 32);
	for (; *tlvs != '\0'; tlvs++) {
		add(0x01, NULL, 32);
		add((uint16_t)(0x20 + *tlvs - '0'), NULL, 20);
	}
}

static mkb_result verify(uint32_t room)
{
	struct mkb_key_claims claims;

	boot.form = MKB_FORM_INSTALLED;
	return mkb_compressed_verify(&boot, (struct mkb_slot_id){0, MKB_SECONDARY},
				     &SECONDARY->source, draft.bytes, message_of_draft(), room,
				     &claims);
}

static bool needs(const char *tlvs, uint32_t size)
{
	make_compressed(tlvs);
	return verify(size) == MKB_OK && verify(size - 1) == MKB_ERR_INSTALL;
}

TEST(the_installed_image_must_fit_to_the_byte)
{
	CHECK(needs("sdc0", INSTALLED_SIZE) && needs("pcds4", INSTALLED_SIZE));
	CHECK(needs("xsdc2", INSTALLED_SIZE + 4 + 14));
	CHECK(needs("xsdyc2", INSTALLED_SIZE + 4 + 2 * 14));
	CHECK(verify(BODY_SIZE - 1) == MKB_ERR_INSTALL);
}

TEST(decompression_needs_each_of_its_tlvs_once)
{
	static const char *const wrong[] = {
		"dc0",    "sc0",  "sd0",  "ssdc0", "sddc0", "sdcc0",
		"sdcpp0", "Sdc0", "sDc0", "dcS0",  "sdc",   "sdc02",
	};

	for (size_t i = 0; i < sizeof(wrong) / sizeof(wrong[0]); i++) {
		make_compressed(wrong[i]);
		CHECK(verify(UINT32_MAX) == MKB_ERR_INSTALL);
	}
}

TEST(both_signatures_count_even_after_a_glitch)
{
	for (size_t i = 0; i < 2; i++) {
		make_compressed("sdc0");
		signatures[i][0] ^= 1;
		CHECK(verify(UINT32_MAX) == MKB_ERR_SIGNATURE);
		WITH_EACH(false_ok, CHECK(verify(UINT32_MAX) != MKB_OK));
	}
}

TEST(each_failed_read_is_a_refusal)
{
	boot.record = NULL;
	make_compressed("sdcx0");
	WITH_EACH(failed_read, CHECK(verify(UINT32_MAX) != MKB_OK || at_ > failed_read.calls));
}

TEST(only_a_secondary_slot_is_decompressed)
{
	struct mkb_candidate candidate = {
		.id = {0, MKB_SECONDARY}, .source = SECONDARY->source, .max_size = INSTALLED_SIZE};

	make_compressed("sdc0");
	CHECK(mkb_slot_verify(&boot, &candidate) == MKB_ERR_PLACEMENT);
	boot.form = MKB_FORM_INSTALLED;
	CHECK(mkb_slot_verify(&boot, &candidate) == MKB_OK);
	candidate.id.slot = MKB_PRIMARY;
	CHECK(mkb_slot_verify(&boot, &candidate) == MKB_ERR_PLACEMENT);
	make(SECONDARY, (struct shape){.flags = 0x1E3}, 1, 0);
	CHECK(!mkb_is_compressed_upgrade((struct mkb_slot_id){0, MKB_SECONDARY}, draft.bytes));
}

TEST(only_the_flags_say_that_an_upgrade_is_compressed)
{
	for (unsigned int bit = 0; bit < 8 * MKB_IMAGE_HEADER_SIZE; bit++) {
		uint8_t header[MKB_IMAGE_HEADER_SIZE] = {0};

		header[bit / 8] = (uint8_t)(1U << bit % 8);
		CHECK(mkb_is_compressed_upgrade((struct mkb_slot_id){0, MKB_SECONDARY}, header) ==
		      (bit >= 8 * 16 + 9 && bit <= 8 * 16 + 11));
	}
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * How decompression rewrites an image is from docs/compression_format.md and
 * boot/zephyr/decompression.c in the nRF Connect SDK's MCUboot.
 */

#include "compressed.h"

#define FLAGS_OFFSET 16U

/* The image that decompression will give. */
struct installed {
	uint32_t body_size;
	/* The header and both TLV areas. */
	uint32_t other_size;
	/* A bit for each TLV from MKB_TLV_DECOMP_SIZE on that has been seen. */
	unsigned int seen;
};

#define SEEN(type) (1U << ((type) - MKB_TLV_DECOMP_SIZE))
#define REQUIRED                                                                                   \
	(SEEN(MKB_TLV_DECOMP_SIZE) | SEEN(MKB_TLV_DECOMP_SHA) | SEEN(MKB_TLV_DECOMP_SIGNATURE))

bool mkb_is_compressed_upgrade(struct mkb_slot_id id,
			       const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE])
{
	return id.slot == MKB_SECONDARY &&
	       (mkb_get_le32(raw_header + FLAGS_OFFSET) & MKB_FLAGS_COMPRESSED) != 0;
}

static bool read_value(const struct mkb_source *slot, const struct mkb_tlv_cursor *tlv,
		       uint8_t *value, size_t size)
{
	return tlv->size == size && mkb_source_read(slot, tlv->value, value, size);
}

/* The four TLVs about compression leave the area, which goes too if that empties it. */
static bool take_protected(struct installed *image, const struct mkb_source *slot,
			   const struct mkb_image_header *header, uint8_t *digest,
			   size_t digest_size)
{
	uint8_t body_size[4] = {0};
	struct mkb_tlv_cursor tlv;
	uint32_t kept = 0;
	bool ok = mkb_tlv_open(&tlv, slot, header, true) == MKB_OK;

	while (ok && tlv.next != tlv.end) {
		if (mkb_tlv_next(&tlv, slot) != MKB_OK) {
			return false;
		}
		if (tlv.type < MKB_TLV_DECOMP_SIZE || tlv.type > MKB_TLV_COMP_DEC_SIZE) {
			kept += (uint32_t)tlv.size + MKB_TLV_PREFIX_SIZE;
			continue;
		}
		if ((image->seen & SEEN(tlv.type)) != 0) {
			return false;
		}
		image->seen |= SEEN(tlv.type);
		if (tlv.type == MKB_TLV_DECOMP_SIZE) {
			ok = read_value(slot, &tlv, body_size, sizeof(body_size));
		} else if (tlv.type == MKB_TLV_DECOMP_SHA) {
			ok = read_value(slot, &tlv, digest, digest_size);
		} else if (tlv.type == MKB_TLV_DECOMP_SIGNATURE) {
			image->other_size += (uint32_t)tlv.size + MKB_TLV_PREFIX_SIZE;
		}
	}
	image->body_size = mkb_get_le32(body_size);
	image->other_size += kept == 0 ? 0 : kept + MKB_TLV_PREFIX_SIZE;
	return ok && (image->seen & REQUIRED) == REQUIRED;
}

/*
 * The protected classical signature replaces the one here. MCUboot would write it over each of
 * several, but count it once in the area's size.
 */
static bool take_unprotected(struct installed *image, const struct mkb_source *slot,
			     const struct mkb_image_header *header)
{
	struct mkb_tlv_cursor tlv;
	unsigned int classical = 0;

	if (mkb_tlv_open(&tlv, slot, header, false) != MKB_OK) {
		return false;
	}
	image->other_size += MKB_TLV_PREFIX_SIZE;
	while (tlv.next != tlv.end) {
		if (mkb_tlv_next(&tlv, slot) != MKB_OK) {
			return false;
		}
		if (tlv.type >= MKB_TLV_FIRST_CLASSICAL && tlv.type <= MKB_TLV_LAST_CLASSICAL) {
			classical++;
		} else {
			image->other_size += (uint32_t)tlv.size + MKB_TLV_PREFIX_SIZE;
		}
	}
	return classical == 1;
}

/* On success, `digest` is the installed image's. */
MKB_OWN_FRAME static bool can_install(const struct mkb_source *slot,
				      const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE],
				      uint32_t room, uint8_t *digest, size_t digest_size)
{
	struct installed image = {0, 0, 0};
	struct mkb_image_header header;

	if (mkb_image_parse_header(&header, raw_header, slot->size) != MKB_OK) {
		return false;
	}
	return take_protected(&image, slot, &header, digest, digest_size) &&
	       take_unprotected(&image, slot, &header) && image.body_size <= room &&
	       image.other_size + header.header_size <= room - image.body_size;
}

mkb_result mkb_compressed_verify(const struct mkb_bootloader *boot, struct mkb_slot_id id,
				 const struct mkb_source *slot,
				 const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE], uint8_t *message,
				 uint32_t room, struct mkb_key_claims *claims)
{
	struct mkb_bootloader stage = *boot;
	volatile mkb_result result = MKB_ERR_UNSIGNED;

	stage.form = MKB_FORM_COMPRESSED;
	result = mkb_boot_verify(&stage, id, slot, raw_header, message, claims);
	/* Twice, since the second signature alone does not vouch for the compressed bytes. */
	if (!mkb_is_ok(result) || !mkb_is_ok(result)) {
		return mkb_error(result);
	}
	if (!can_install(slot, raw_header, room, message, MKB_DIGEST_SIZE(boot->hash))) {
		return MKB_ERR_INSTALL;
	}
	stage.form = MKB_FORM_TO_INSTALL;
	return mkb_boot_verify(&stage, id, slot, raw_header, message, claims);
}

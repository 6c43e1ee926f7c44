/* SPDX-License-Identifier: Apache-2.0 */

#include "measure.h"

#include <stdio.h>
#include <string.h>

#include <zcbor_decode.h>

#include "../../verify/scheme.h"
#include "../../verify/tlv.h"

#define VERSION_OFFSET 20U

/* MCUboot's bootutil/boot_status.h, whose numbers are in the CPU's byte order. */
#define SHARED_MAGIC      0x2016U
#define SHARED_KIND_MASK  0xF03FU
#define SHARED_RECORD     0x103FU
#define SHARED_IMAGE(tag) ((uint8_t)((tag) >> 6 & 0x3FU))
/* The most that CONFIG_MEASURED_BOOT_MAX_CBOR_SIZE allows. */
#define MAX_RECORD_SIZE   256U

/* A boot record is a CBOR map, with the keys of PSA's software component. */
#define RECORD_DIGEST  2U
#define RECORD_VERSION 4U

static struct mkb_measurement *add(struct mkb_measurements *all, uint8_t image)
{
	if (all->count == MKB_MAX_MEASUREMENTS) {
		return NULL;
	}
	all->of[all->count] = (struct mkb_measurement){.image = image};
	return &all->of[all->count++];
}

bool mkb_measure_slot(struct mkb_measurements *all, uint8_t image, const struct mkb_source *slot,
		      enum mkb_image_hash hash)
{
	struct mkb_measurement *found = add(all, image);
	uint8_t raw[MKB_IMAGE_HEADER_SIZE];
	const uint8_t *version = raw + VERSION_OFFSET;
	struct mkb_image_header header;
	struct mkb_tlv_cursor tlv;

	if (found == NULL || !mkb_source_read(slot, 0, raw, sizeof(raw)) ||
	    mkb_image_parse_header(&header, raw, slot->size) != MKB_OK ||
	    mkb_tlv_open(&tlv, slot, &header, false) != MKB_OK) {
		return false;
	}
	found->hash = (uint8_t)hash;
	(void)snprintf(found->version, sizeof(found->version), "%u.%u.%u+%lu", version[0],
		       version[1], mkb_get_le16(version + 2),
		       (unsigned long)mkb_get_le32(version + 4));
	while (tlv.next != tlv.end && mkb_tlv_next(&tlv, slot) == MKB_OK) {
		if (tlv.type == MKB_TLV_SHA256 + hash) {
			return tlv.size == MKB_DIGEST_SIZE(hash) &&
			       mkb_source_read(slot, tlv.value, found->digest, tlv.size);
		}
	}
	return false;
}

static bool parse_record(struct mkb_measurement *found, const uint8_t *record, size_t size)
{
	struct zcbor_string digest = {0}, version = {0};
	uint32_t key;
	bool ok;

	ZCBOR_STATE_D(cbor, 1, record, size, 1, 0);
	ok = zcbor_map_start_decode(cbor);
	while (ok && !zcbor_array_at_end(cbor)) {
		ok = zcbor_uint32_decode(cbor, &key) &&
		     (key == RECORD_DIGEST    ? zcbor_bstr_decode(cbor, &digest)
		      : key == RECORD_VERSION ? zcbor_tstr_decode(cbor, &version)
					      : zcbor_any_skip(cbor, NULL));
	}
	if (!ok || version.len == 0 || version.len >= sizeof(found->version)) {
		return false;
	}
	memcpy(found->version, version.value, version.len);
	for (; found->hash <= MKB_IMAGE_SHA512; found->hash++) {
		if (digest.len == MKB_DIGEST_SIZE(found->hash)) {
			memcpy(found->digest, digest.value, digest.len);
			return true;
		}
	}
	return false;
}

bool mkb_measure_boot(struct mkb_measurements *all, const struct mkb_source *shared)
{
	struct {
		uint16_t tag;
		uint16_t size;
	} entry;
	struct mkb_source area = *shared;
	uint8_t record[MAX_RECORD_SIZE];

	/* The area's header has the form of an entry's. */
	if (!mkb_source_read(&area, 0, &entry, sizeof(entry)) || entry.tag != SHARED_MAGIC ||
	    entry.size > area.size) {
		return false;
	}
	area.size = entry.size;
	for (mkb_offset at = sizeof(entry); at < area.size; at += sizeof(entry) + entry.size) {
		struct mkb_measurement *found;

		if (!mkb_source_read(&area, at, &entry, sizeof(entry))) {
			return false;
		}
		if ((entry.tag & SHARED_KIND_MASK) != SHARED_RECORD) {
			continue;
		}
		found = add(all, SHARED_IMAGE(entry.tag));
		if (found == NULL || entry.size > sizeof(record) ||
		    !mkb_source_read(&area, at + sizeof(entry), record, entry.size) ||
		    !parse_record(found, record, entry.size)) {
			return false;
		}
	}
	return all->count != 0;
}

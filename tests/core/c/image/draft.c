/* SPDX-License-Identifier: Apache-2.0 */

/* Makes images. The numbers are MCUboot's, and not taken from the headers under test. */

#include "rig.h"

struct draft draft;

void put16(uint8_t *bytes, uint32_t value)
{
	bytes[0] = (uint8_t)value;
	bytes[1] = (uint8_t)(value >> 8);
}

void put32(uint8_t *bytes, uint32_t value)
{
	put16(bytes, value);
	put16(bytes + 2, value >> 16);
}

void open_tlvs(uint16_t magic)
{
	draft.tlvs = draft.size;
	put16(draft.bytes + draft.size, magic);
	put16(draft.bytes + draft.size + 2, 4);
	draft.size += 4;
}

void begin(struct area *area, struct shape shape)
{
	uint8_t *bytes = area->bytes + shape.start;

	memset(area->bytes, 0xFF, sizeof(area->bytes));
	memset(bytes, 0, 32);
	for (uint32_t i = 0; i < shape.body_size; i++) {
		bytes[32 + i] = (uint8_t)(i * 7 + i / 256);
	}
	put32(bytes, 0x96F3B83D);
	put32(bytes + 4, shape.load_address);
	put16(bytes + 8, 32);
	put32(bytes + 12, shape.body_size);
	put32(bytes + 16, shape.flags);
	bytes[20] = (uint8_t)(shape.version >> 24);
	bytes[21] = (uint8_t)(shape.version >> 16);
	put16(bytes + 22, shape.version);
	draft = (struct draft){.area = area, .bytes = bytes, .size = 32 + shape.body_size};
}

uint8_t *add(uint16_t type, const void *value, size_t size)
{
	uint8_t *tlv;

	if (draft.tlvs == 0) {
		open_tlvs(0x6908);
	}
	tlv = draft.bytes + draft.size;
	put16(tlv, type);
	put16(tlv + 2, (uint32_t)size);
	draft.size += 4 + (uint32_t)size;
	put16(draft.bytes + draft.tlvs + 2, draft.size - draft.tlvs);
	return value ? memcpy(tlv + 4, value, size) : memset(tlv + 4, 0, size);
}

static void keyhash_of(uint8_t *keyhash, unsigned int key)
{
	uint8_t digest[64];

	digest_of(digest, keys[key].raw, keys[key].size);
	memcpy(keyhash, digest, 32);
}

void add_revocation(unsigned int mask)
{
	uint8_t *value = add(0x4DB0, NULL, 32U * (unsigned int)__builtin_popcount(mask));

	for (; mask != 0; mask &= mask - 1, value += 32) {
		keyhash_of(value, (unsigned int)__builtin_ctz(mask));
	}
}

void seal(void)
{
	put16(draft.bytes + 10, draft.tlvs ? draft.size - draft.tlvs : 0);
	digest_of(draft.digest, draft.bytes, draft.size);
	open_tlvs(0x6907);
}

static size_t digest_size(void)
{
	return 32 + 16U * boot.hash;
}

uint8_t *add_digest(void)
{
	return add(0x10 + boot.hash, draft.digest, digest_size());
}

void add_keyhash(unsigned int key)
{
	keyhash_of(add(0x01, NULL, 32), key);
}

uint8_t *sign(unsigned int key)
{
	add_keyhash(key);
	return add_signature(keys[key].scheme->tlv, key, draft.digest, digest_size());
}

uint8_t *make(struct area *area, struct shape shape, unsigned int key, unsigned int revokes)
{
	begin(area, shape);
	if (revokes != 0) {
		add_revocation(revokes);
	}
	seal();
	add_digest();
	return sign(key);
}

struct mkb_image_header header_of_draft(void)
{
	struct mkb_image_header header;

	CHECK(mkb_image_parse_header(&header, draft.bytes, AREA_SIZE) == MKB_OK);
	return header;
}

uint8_t *message_of_draft(void)
{
	static uint8_t room[64 + 8];

	return memcpy(room + 64 - digest_size(), draft.digest, digest_size());
}

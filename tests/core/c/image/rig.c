/* SPDX-License-Identifier: Apache-2.0 */

/* The flash, the keys and the faults. The program's argument names the file whose tests it runs. */

#include "rig.h"

#include <stdio.h>

#define AREA_OFFSET 0x3000U

struct area areas[IMAGES][MKB_SLOTS], record_area;
struct mkb_revocation_store record;
struct mkb_key keys[STRANGER + 1];
uint32_t key_images[MKB_MAX_KEYS];
struct mkb_image_state states[IMAGES];
struct mkb_bootloader boot;
struct fault failed_read, failed_hash, false_ok;

bool strikes(struct fault *fault)
{
	return ++fault->calls == fault->at;
}

bool __real_mkb_is_ok(mkb_result result);
bool __real_mkb_sha256_final(struct mkb_sha256 *sha, uint8_t *digest);

bool __wrap_mkb_is_ok(mkb_result result)
{
	return strikes(&false_ok) || __real_mkb_is_ok(result);
}

bool __wrap_mkb_sha256_final(struct mkb_sha256 *sha, uint8_t *digest)
{
	return __real_mkb_sha256_final(sha, digest) && !strikes(&failed_hash);
}

void digest_of(uint8_t *digest, const uint8_t *bytes, size_t size)
{
	struct mkb_sha256 sha;

	mkb_sha256_init(&sha);
	mkb_sha256_update(&sha, bytes, size);
	CHECK(__real_mkb_sha256_final(&sha, digest));
	for (size_t i = MKB_SHA256_SIZE; i < MKB_DIGEST_SIZE(boot.hash); i++) {
		digest[i] = (uint8_t)~digest[i - MKB_SHA256_SIZE];
	}
}

static int read_area(const void *context, mkb_offset offset, void *buffer, size_t size)
{
	const struct area *area = context;

	CHECK(offset >= AREA_OFFSET && offset - AREA_OFFSET + size <= area->source.size);
	memcpy(buffer, area->bytes + (offset - AREA_OFFSET), size);
	return strikes(&failed_read);
}

static void program(const void *context, uint32_t offset, const void *data, size_t size)
{
	CHECK(context == &record_area && offset - AREA_OFFSET + size <= 7 * 64);
	for (size_t i = 0; i < size; i++) {
		CHECK(record_area.bytes[offset - AREA_OFFSET + i] == record.erased_value);
	}
	memcpy(record_area.bytes + (offset - AREA_OFFSET), data, size);
}

static void toy_signature(uint8_t *signature, uint8_t key, const uint8_t *message, size_t size)
{
	uint8_t input[1 + MKB_MESSAGE_SIZE(MKB_IMAGE_SHA512)] = {key}, digest[64];

	memcpy(input + 1, message, size);
	digest_of(digest, input, 1 + size);
	memcpy(signature, digest, SIGNATURE_SIZE);
}

uint8_t *add_signature(uint16_t type, unsigned int key, const uint8_t *message, size_t size)
{
	uint8_t *signature = add(type, NULL, SIGNATURE_SIZE);

	toy_signature(signature, keys[key].raw[0], message, size);
	return signature;
}

static mkb_result verify_toy(const struct mkb_key *key, const uint8_t *message, size_t size,
			     const struct mkb_source *signature)
{
	uint8_t found[SIGNATURE_SIZE], right[SIGNATURE_SIZE];

	if (signature->size != sizeof(found)) {
		return MKB_ERR_SIGNATURE;
	}
	if (!mkb_source_read(signature, 0, found, sizeof(found))) {
		return MKB_ERR_READ;
	}
	toy_signature(right, key->raw[0], message, size);
	return memcmp(found, right, sizeof(found)) == 0 ? MKB_OK : MKB_ERR_SIGNATURE;
}

static mkb_offset counter_offset(const struct mkb_key *key)
{
	(void)key;
	return SIGNATURE_SIZE;
}

static void blank(struct area *area, uint32_t size)
{
	memset(area->bytes, 0xFF, sizeof(area->bytes));
	area->source = (struct mkb_source){read_area, area, AREA_OFFSET, size};
}

void reset(void)
{
	static const struct mkb_scheme toy = {verify_toy, NULL, MKB_TLV_LMS, NULL};
	static const struct mkb_scheme counting = {verify_toy, counter_offset, MKB_TLV_XMSS, NULL};
	static const uint8_t names[] = "ABCDEFGHI";

	for (unsigned int i = 0; i <= STRANGER; i++) {
		keys[i] = (struct mkb_key){i == COUNTER_KEY ? &counting : &toy, names + i, 1};
	}
	for (unsigned int i = 0; i < IMAGES * MKB_SLOTS; i++) {
		blank(&areas[i / MKB_SLOTS][i % MKB_SLOTS], AREA_SIZE);
	}
	blank(&record_area, AREA_SIZE);
	record = (struct mkb_revocation_store){record_area.source, program, 0xFF};
	memset(key_images, 0xFF, sizeof(key_images));
	memset(states, 0, sizeof(states));
	boot = (struct mkb_bootloader){.keys = keys,
				       .key_images = key_images,
				       .key_count = MKB_MAX_KEYS,
				       .images = states,
				       .image_count = 1,
				       .record = &record};
	failed_read = failed_hash = false_ok = (struct fault){0, 0};
}

static struct {
	const char *file;
	void (*run)(void);
} tests[200];
static size_t test_count;

void enrol(const char *file, void (*test)(void))
{
	CHECK(test_count < sizeof(tests) / sizeof(tests[0]));
	tests[test_count].file = strrchr(file, '/') + 1;
	tests[test_count++].run = test;
}

int main(int argc, char **argv)
{
	unsigned int passed = 0;

	for (size_t i = 0; argc == 2 && i < test_count; i++) {
		if (strcmp(tests[i].file, argv[1]) == 0) {
			reset();
			tests[i].run();
			passed++;
		}
	}
	printf("%u\n", passed);
	return 0;
}

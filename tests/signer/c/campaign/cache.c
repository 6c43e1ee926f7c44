/* SPDX-License-Identifier: Apache-2.0 */

#include "campaign.h"

#include "store/crc32.h"

#define CACHE_SIZE 65536U

static uint64_t mix(uint64_t value)
{
	value *= 0x9E3779B97F4A7C15U;
	return value ^ value >> 32;
}

uint64_t digest_of(uint64_t seed, const void *data, size_t size)
{
	uint64_t lanes[4] = {1, 2, 3, 4}, words[4];
	const uint8_t *bytes = data;

	for (; size >= sizeof(words); size -= sizeof(words), bytes += sizeof(words)) {
		memcpy(words, bytes, sizeof(words));
		lanes[0] = mix(lanes[0] ^ words[0]);
		lanes[1] = mix(lanes[1] ^ words[1]);
		lanes[2] = mix(lanes[2] ^ words[2]);
		lanes[3] = mix(lanes[3] ^ words[3]);
	}
	memset(words, 0, sizeof(words));
	memcpy(words, bytes, size);
	seed = mix(mix(seed) + size);
	for (int i = 0; i < 4; i++) {
		seed = mix(mix(seed ^ lanes[i]) ^ words[i]);
	}
	return seed;
}

void *cached(uint64_t key, size_t size, bool *fresh)
{
	static struct {
		uint64_t key;
		void *bytes;
	} table[CACHE_SIZE];
	static size_t count;
	size_t slot = key % CACHE_SIZE;

	while (table[slot].bytes && table[slot].key != key) {
		slot = (slot + 1) % CACHE_SIZE;
	}
	*fresh = !table[slot].bytes;
	if (*fresh) {
		table[slot].key = key;
		table[slot].bytes = calloc(1, size);
		count++;
		CHECK(table[slot].bytes && count < CACHE_SIZE);
	}
	return table[slot].bytes;
}

uint32_t __real_mkb_crc32(uint32_t crc, const uint8_t *data, size_t size);

/* Damage makes far too many different inputs to keep, so a new one replaces an old one. */
uint32_t __wrap_mkb_crc32(uint32_t crc, const uint8_t *data, size_t size)
{
	static struct {
		uint64_t key;
		uint32_t crc;
	} table[CACHE_SIZE];
	const uint64_t key = digest_of(crc, data, size) | CACHE_SIZE;

	if (table[key % CACHE_SIZE].key != key) {
		table[key % CACHE_SIZE].key = key;
		table[key % CACHE_SIZE].crc = __real_mkb_crc32(crc, data, size);
	}
	return table[key % CACHE_SIZE].crc;
}

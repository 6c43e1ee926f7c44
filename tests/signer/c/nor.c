/* SPDX-License-Identifier: Apache-2.0 */

#include "nor.h"

enum block {
	ERASED,
	PROGRAMMED,
	TORN,
};

struct nor nor;

uint32_t random_from(uint64_t *state, uint32_t limit)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)((*state >> 32) * limit >> 32);
}

uint64_t random_state = 1;

uint32_t random_below(uint32_t limit)
{
	return random_from(&random_state, limit);
}

static uint8_t *block_of(size_t offset)
{
	return nor.bytes + nor.size + offset / nor.flash.write_size;
}

static void set_blocks(size_t offset, size_t size, enum block block)
{
	memset(block_of(offset), block, size / nor.flash.write_size);
}

static uint8_t reached(enum tear tear, size_t position, size_t border, size_t size)
{
	const uint8_t rare = random_below((uint32_t)size) < 2 ? 1U << random_below(8) : 0;

	switch (tear) {
	case FEW_BITS:
		return rare;
	case NEARLY_ALL_BITS:
		return (uint8_t)~rare;
	case FIRST_BYTES:
		return position < border ? 0xFF : 0;
	case LAST_BYTES:
		return position < border ? 0 : 0xFF;
	default:
		return (uint8_t)random_below(256);
	}
}

bool nor_is_erased(size_t offset, size_t size)
{
	const uint8_t *end = block_of(offset + size);

	for (const uint8_t *block = block_of(offset); block < end; block++) {
		if (*block != ERASED) {
			return false;
		}
	}
	return true;
}

void nor_spoil(size_t offset, size_t size)
{
	set_blocks(offset, size, TORN);
}

void nor_tear(size_t offset, const uint8_t *data, size_t size, enum tear kind)
{
	const size_t border = random_below((uint32_t)size);

	for (size_t i = 0; i < size; i++) {
		const uint8_t old = nor.bytes[offset + i], mask = reached(kind, i, border, size);
		const uint8_t goal = data ? data[i] : kind == NOISE ? ~old : nor.flash.erased_value;

		nor.bytes[offset + i] = (old & ~mask) | (goal & mask);
		/* A write that changed no bit of a block has not happened to it. */
		if (data && nor.bytes[offset + i] != old) {
			*block_of(offset + i) = TORN;
		}
	}
	if (!data) {
		set_blocks(offset, size, TORN);
	}
}

static void operate(size_t offset, const uint8_t *data, size_t size, bool works)
{
	const bool cut = nor.operations++ == nor.cut_at;

	if (works && cut && nor.cut_moment == INSIDE) {
		nor_tear(offset, data, size, (enum tear)random_below(TEARS));
	} else if (works && (!cut || nor.cut_moment == AFTER)) {
		if (data) {
			memcpy(nor.bytes + offset, data, size);
		} else {
			memset(nor.bytes + offset, nor.flash.erased_value, size);
		}
		set_blocks(offset, size, data ? PROGRAMMED : ERASED);
	}
	if (cut) {
		longjmp(nor.blackout, 1);
	}
}

static int nor_read(void *context, uint32_t offset, void *buffer, size_t size)
{
	const size_t last = offset + size - 1;

	CHECK(context == &nor && size > 0 && last < nor.size);
	for (size_t s = offset / nor.flash.sector_size; s <= last / nor.flash.sector_size; s++) {
		if (nor.faults[s] == READ_FAILS) {
			return -1;
		}
	}
	if (nor.ecc && memchr(block_of(offset), TORN, block_of(last) - block_of(offset) + 1)) {
		return -1;
	}
	memcpy(buffer, nor.bytes + offset, size);
	return 0;
}

static int nor_write(void *context, uint32_t offset, const void *data, size_t size)
{
	const uint32_t sector = offset / nor.flash.sector_size, block = nor.flash.write_size;
	bool programmed_twice;
	enum fault fault;

	CHECK(context == &nor && size > 0 && offset + size <= nor.size && (uintptr_t)data % 4 == 0);
	CHECK(offset % block == 0 && size % block == 0);
	CHECK((offset + size - 1) / nor.flash.sector_size == sector);
	programmed_twice = !nor_is_erased(offset, size);
	CHECK(!programmed_twice);
	fault = nor.faults[sector];
	operate(offset, data, size, fault != WRITE_FAILS && fault != WRITE_IGNORED);
	return fault == WRITE_FAILS;
}

static int nor_erase(void *context, uint32_t offset)
{
	const uint32_t sector = offset / nor.flash.sector_size;
	enum fault fault;

	CHECK(context == &nor && offset < nor.size && offset % nor.flash.sector_size == 0);
	fault = nor.faults[sector];
	nor.erases[sector]++;
	operate(offset, NULL, nor.flash.sector_size,
		fault != ERASE_FAILS && fault != ERASE_IGNORED);
	return fault == ERASE_FAILS;
}

size_t nor_footprint(void)
{
	return nor.size + nor.size / nor.flash.write_size;
}

void nor_wipe_sector(uint32_t sector)
{
	const size_t size = nor.flash.sector_size;

	memset(nor.bytes + sector * size, nor.flash.erased_value, size);
	set_blocks(sector * size, size, ERASED);
}

void nor_scramble_sector(uint32_t sector)
{
	const size_t size = nor.flash.sector_size;

	for (size_t i = 0; i < size; i++) {
		nor.bytes[sector * size + i] = (uint8_t)random_below(256);
	}
	set_blocks(sector * size, size, TORN);
}

void nor_open(const char *geometry)
{
	unsigned int size, count, block, erased, ecc;

	CHECK(sscanf(geometry, "%u,%u,%u,%u,%u", &size, &count, &block, &erased, &ecc) == 5);
	CHECK(count <= NOR_MAX_SECTORS);
	nor.flash = (struct mkb_flash){
		nor_read, nor_write, nor_erase, &nor, size, count, (uint8_t)block, (uint8_t)erased,
	};
	nor.size = (size_t)size * count;
	nor.bytes = malloc(nor_footprint());
	nor.ecc = ecc;
	nor.cut_at = -1;
	for (uint32_t sector = 0; sector < count; sector++) {
		nor_wipe_sector(sector);
	}
}

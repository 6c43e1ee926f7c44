/* SPDX-License-Identifier: Apache-2.0 */

#include "mishaps.h"

#include "store/crc32.h"

struct mkb_flash flash;
struct mkb_sectors sectors;

static struct script {
	uint32_t offset;
	const char *letters;
} reads, writes, erases;

static char next_letter(struct script *script, uint32_t offset)
{
	return offset == script->offset && *script->letters ? *script->letters++ : '.';
}

static int scripted_read(void *context, uint32_t offset, void *buffer, size_t size)
{
	const char letter = next_letter(&reads, offset);

	if (letter == 'B' || letter == 'S') {
		memset(buffer, flash.erased_value ^ (letter == 'S' ? 0xFF : 0), size);
		return 0;
	}
	return letter == 'F' ||
	       (letter != 'N' && (nor.flash.read(context, offset, buffer, size) || letter == 'f'));
}

static int scripted_write(void *context, uint32_t offset, const void *data, size_t size)
{
	const char letter = next_letter(&writes, offset);

	return letter == 'F' ||
	       (letter != 'N' && (nor.flash.write(context, offset, data, size) || letter == 'f'));
}

static int scripted_erase(void *context, uint32_t offset)
{
	const char letter = next_letter(&erases, offset);

	return letter == 'F' ||
	       (letter != 'N' && (nor.flash.erase(context, offset) || letter == 'f'));
}

void use_flash(const char *geometry)
{
	free(nor.bytes);
	memset(&nor, 0, sizeof(nor));
	nor_open(geometry);
	flash = nor.flash;
	flash.read = scripted_read;
	flash.write = scripted_write;
	flash.erase = scripted_erase;
	reads = writes = erases = (struct script){0, ""};
	CHECK(mkb_sectors_open(&sectors, &flash));
}

void at_read(uint32_t offset, const char *script)
{
	reads = (struct script){offset, script};
}

void at_write(uint32_t offset, const char *script)
{
	writes = (struct script){offset, script};
}

void at_erase(uint32_t offset, const char *script)
{
	erases = (struct script){offset, script};
}

void mend_header(uint32_t sector, uint32_t sector_count)
{
	uint8_t *header = nor.bytes + sector * sectors.size, covered[10 + 28];

	mkb_put_be32(covered, flash.sector_size);
	mkb_put_be32(covered + 4, sector_count);
	covered[8] = flash.write_size;
	covered[9] = flash.erased_value;
	memcpy(covered + 10, header, 28);
	mkb_put_be32(header + 28, mkb_crc32(0, covered, sizeof(covered)));
}

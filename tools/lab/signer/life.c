/* SPDX-License-Identifier: Apache-2.0 */

/*
 * `life TYPE COUNT` generates a GMSS key on the host, on 64 KiB of flash, and signs COUNT times. It
 * prints "blocks N" for each signature with its offline step, then "erases N" for each sector.
 *
 * With a third argument it also prints each time that a secret is hashed: "seed" or "key", the
 * start of the tree's identifier, and the leaf. That needs standard widths.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <merkleboot/sign.h>

#include "dispatch.h"
#include "ram_flash.h"

#define SECTOR_SIZE 4096
#define SECTORS     16

static unsigned long blocks;
static bool tracing;

void __real_mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16]);

/* Knows a block by the three bytes after the identifier and the leaf, so no caller is missed. */
static void trace(const uint32_t block[16])
{
	const uint32_t label = block[5] >> 8;
	const bool whole_message = block[14] == 0 && block[15] > 0 && block[15] < 8 * 56;
	const char *secret = NULL;

	if (label >> 8 == 0x8484 || label >> 8 == 0x8585) {
		secret = "seed";
	} else if (label == 0xFF) {
		/* The first chain is derived from the seed. All the others follow. */
		secret = "key";
	}
	if (label >> 8 == 0x8787) {
		/* A note's tag, which alone takes two blocks. */
		secret = "seed";
	}
	if (secret && (whole_message || label >> 8 == 0x8787)) {
		printf("%s %08x%08x %u\n", secret, block[0], block[1], block[4]);
	}
}

void __wrap_mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16])
{
	blocks++;
	if (tracing) {
		trace(block);
	}
	__real_mkb_sha256_compress(out, in, block);
}

static void must(mkb_result result)
{
	if (result != MKB_OK) {
		fprintf(stderr, "%s\n", mkb_signer_result_text(result));
		exit(1);
	}
}

static int discard(void *context, const uint8_t *data, size_t size)
{
	(void)context;
	(void)data;
	(void)size;
	return 0;
}

int main(int argc, char **argv)
{
	static uint8_t partition[SECTOR_SIZE * SECTORS], memory[sizeof(partition) / 2];
	static const uint8_t seed[MKB_GMSS_SEED_SIZE], digest[32];
	const struct mkb_source message = {mkb_read_memory, digest, 0, sizeof(digest)};
	const struct mkb_sink sink = {discard, NULL};
	struct mkb_signer signer = {.memory = memory, .memory_size = sizeof(memory)};
	struct mkb_gmss_type type;
	struct ram_flash ram;

	if (argc < 3) {
		return 2;
	}
	tracing = argc > 3;
	mkb_sha256_select(true);
	memset(partition, 0xFF, sizeof(partition));
	signer.flash = ram_flash_open(&ram, partition, SECTOR_SIZE, SECTORS);
	must(mkb_gmss_parse_type(&type, argv[1]));
	must(mkb_signer_generate(&signer, &type, seed));
	must(mkb_signer_generate_slice(&signer, UINT32_MAX));

	for (long left = atol(argv[2]); left > 0; left--) {
		blocks = 0;
		must(mkb_signer_sign(&signer, &message, &sink));
		must(mkb_signer_prepare(&signer));
		printf("blocks %lu\n", blocks);
	}
	for (unsigned int sector = 0; sector < SECTORS; sector++) {
		printf("erases %u\n", ram.erases[sector]);
	}
	return 0;
}

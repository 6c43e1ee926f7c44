/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The signer's benchmark, as firmware for runner/m4.c. On blank flash it generates a key of type
 * TYPE, and otherwise it makes SIGNATURES signatures, with a seal if SEALED is 1. It leaves its
 * results in flash, which the board must treat as plain memory; bench/gmss.py has the layout.
 */

#include <string.h>

#include <merkleboot/sign.h>

#include "../runner/runner.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define NVMC_READY     REGISTER(0x4001E400)
#define NVMC_CONFIG    REGISTER(0x4001E504)
#define NVMC_ERASEPAGE REGISTER(0x4001E508)
#define DWT_CTRL       REGISTER(0xE0001000)
#define DWT_CYCCNT     REGISTER(0xE0001004)

enum nvmc_mode {
	READ_ONLY,
	WRITE,
	ERASE,
};

struct results {
	mkb_result result;
	uint32_t signer_size;
	uint32_t stack;
	uint32_t instructions;
	uint8_t key[MKB_GMSS_MAX_KEY_SIZE];
	uint8_t signatures[];
};

static struct results *const results = (struct results *)RESULTS;

static int flash_read(void *context, uint32_t offset, void *buffer, size_t size)
{
	memcpy(buffer, (uint8_t *)context + offset, size);
	return 0;
}

static int flash_write(void *context, uint32_t offset, const void *data, size_t size)
{
	NVMC_CONFIG = WRITE;
	for (size_t i = 0; i < size / 4; i++) {
		REGISTER((uintptr_t)context + offset + 4 * i) = ((const uint32_t *)data)[i];
		while (!NVMC_READY) {
		}
	}
	NVMC_CONFIG = READ_ONLY;
	return 0;
}

static int flash_erase(void *context, uint32_t offset)
{
	NVMC_CONFIG = ERASE;
	NVMC_ERASEPAGE = (uintptr_t)context + offset;
	while (!NVMC_READY) {
	}
	NVMC_CONFIG = READ_ONLY;
	return 0;
}

static int keep(void *context, const uint8_t *data, size_t size)
{
	uint8_t **end = context;

	memcpy(*end, data, size);
	*end += size;
	return 0;
}

static int secret(void *context, uint8_t bytes[MKB_SIGNER_SECRET_SIZE])
{
	(void)context;
	memset(bytes, 0x5E, MKB_SIGNER_SECRET_SIZE);
	return 0;
}

static uint8_t memory[STATE_SIZE];
static struct mkb_signer signer = {
	.flash = {flash_read, flash_write, flash_erase, (void *)PARTITION, 4096, 16, 4, 0xFF},
	.memory = memory,
	.memory_size = sizeof(memory),
	.secret = SEALED ? secret : NULL,
};

/* The message is 32 bytes, each the signature's number. */
static mkb_result sign(unsigned int number)
{
	static uint8_t *end = ((struct results *)RESULTS)->signatures;
	static uint8_t bytes[32];
	const struct mkb_source message = {mkb_read_memory, bytes, 0, sizeof(bytes)};
	const struct mkb_sink sink = {keep, &end};

	memset(bytes, (int)number, sizeof(bytes));
	return mkb_signer_sign(&signer, &message, &sink);
}

static mkb_result sign_all(void)
{
	mkb_result result = MKB_OK;

	for (unsigned int number = 0; number < SIGNATURES && result == MKB_OK; number++) {
		result = sign(number);
		if (result == MKB_OK) {
			/* A reset just before a checkpoint leaves the most to redo. */
			result = number >= FIRST_RESET && number % 16 == 15
					 ? mkb_signer_mount(&signer)
					 : mkb_signer_prepare(&signer);
		}
	}
	return result;
}

static mkb_result generate(void)
{
	static const uint8_t seed[MKB_GMSS_SEED_SIZE] = "the same in every benchmark run";
	static struct mkb_signer_status status;
	static struct mkb_gmss_type type;
	mkb_result result;

	DWT_CTRL = 1;
	result = mkb_gmss_parse_type(&type, TYPE);
	result = result == MKB_OK ? mkb_signer_generate(&signer, &type, seed) : result;
	result = result == MKB_OK ? mkb_signer_generate_slice(&signer, UINT32_MAX) : result;
	results->instructions = DWT_CYCCNT;
	result = result == MKB_OK ? mkb_signer_get_status(&signer, &status) : result;
	memcpy(results->key, status.public_key, sizeof(results->key));
	return result;
}

void run_cases(const uint32_t *cases)
{
	mkb_result result;

	(void)cases;
	results->result = 0;
	platform_mark_stack();
	result = mkb_signer_mount(&signer);
	if (result == MKB_ERR_BLANK) {
		result = generate();
	} else if (result == MKB_OK) {
		result = sign_all();
	}
	results->stack = platform_stack_used();
	results->signer_size = sizeof(signer);
	results->result = result;
}

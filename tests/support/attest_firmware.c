/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The module's port/attest on the host: attest_firmware BUFFER_SIZE REPLY_SIZE HASH
 *
 * Its folder has the `partition`, and MCUboot's `shared` data or else `image0`, `image1` and so on.
 * A request is a command's byte, a 16-bit size and that much CBOR; the command WHOLE takes a nonce.
 * A reply is a line: its bytes in hexadecimal, the result or 0, and the result's text.
 */

#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <zcbor_decode.h>
#include <zcbor_encode.h>

#include "port/attest/exchange.h"
#include "ram_flash.h"

#define WHOLE       2
#define SECTOR_SIZE 16384U
#define SECTORS     32U

static enum mkb_image_hash hash;

static void require(bool condition)
{
	if (!condition) {
		abort();
	}
}

static bool open_source(struct mkb_source *source, const char *name)
{
	static uint8_t bytes[1 << 16];
	FILE *file = fopen(name, "rb");

	if (file == NULL) {
		return false;
	}
	*source = (struct mkb_source){mkb_read_memory, bytes, 0, 0};
	source->size = (mkb_offset)fread(bytes, 1, sizeof(bytes), file);
	return fclose(file) == 0;
}

bool mkb_measure(struct mkb_measurements *all)
{
	struct mkb_source source;
	char name[] = "image0";

	if (open_source(&source, "shared")) {
		return mkb_measure_boot(all, &source);
	}
	for (uint8_t image = 0; open_source(&source, name); image++, name[5]++) {
		if (!mkb_measure_slot(all, image, &source, hash)) {
			return false;
		}
	}
	return true;
}

static int print_hex(void *context, const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		printf("%02x", data[i]);
	}
	return 0;
}

/* Its buffers are on the heap and no larger than they need be, for the sanitizer. */
static mkb_result answer(struct mkb_exchange *exchange, int command, const uint8_t *body,
			 size_t size, size_t reply_size)
{
	uint8_t *bytes = malloc(reply_size);
	mkb_result result;

	ZCBOR_STATE_D(request, 1, body, size, 1, 0);
	ZCBOR_STATE_E(reply, 1, bytes, reply_size, 0);
	require(zcbor_map_start_encode(reply, 15));
	result = mkb_exchange_answer(exchange, (enum mkb_command)command, request, reply);
	require(zcbor_map_end_encode(reply, 15));
	(void)print_hex(NULL, bytes, (size_t)(reply->payload - bytes));
	free(bytes);
	return result;
}

int main(int argc, char **argv)
{
	static uint8_t memory[1 << 18];
	static struct mkb_signer signer = {.memory = memory, .memory_size = sizeof(memory)};
	static struct mkb_exchange exchange = {.signer = &signer};
	static struct ram_flash ram;
	const struct mkb_sink printer = {print_hex, NULL};
	uint8_t *partition = mmap(NULL, SECTORS * SECTOR_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				  open("partition", O_RDWR), 0);
	uint8_t start[3];

	require(argc == 4 && partition != MAP_FAILED);
	exchange.buffer_size = MKB_TOKEN_MAX_HEAD + (size_t)atoi(argv[1]);
	exchange.buffer = malloc(exchange.buffer_size);
	hash = (enum mkb_image_hash)atoi(argv[3]);
	signer.flash = ram_flash_open(&ram, partition, SECTOR_SIZE, SECTORS);
	require(mkb_signer_mount(&signer) == MKB_OK);

	while (fread(start, sizeof(start), 1, stdin) == 1) {
		const size_t size = (size_t)start[1] << 8 | start[2];
		uint8_t *body = malloc(size);
		mkb_result result;

		require(body != NULL && fread(body, 1, size, stdin) == size);
		result = start[0] == WHOLE
				 ? mkb_token_sign(&signer, body, size, NULL, &printer)
				 : answer(&exchange, start[0], body, size, (size_t)atoi(argv[2]));
		printf(",%lu,%s\n", result == MKB_OK ? 0UL : (unsigned long)result,
		       mkb_attest_result_text(result));
		fflush(stdout);
		free(body);
	}
	return 0;
}

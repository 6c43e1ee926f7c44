/* SPDX-License-Identifier: Apache-2.0 */

/*
 * An application for the ATmega1284P's loader: signs each line that the UART receives, with the
 * GMSS key that `merkleboot provision` put into its partition. Send a line only after "signer:
 * ready".
 */

#include <merkleboot/sign.h>

#include "../board.h"
#include "partition.h"

#define LINE_SIZE 64U

/* For gmss-m24-h8w4-h4w2, or any type whose state is no larger. */
#ifndef STATE_SIZE
#define STATE_SIZE 6585U
#endif

static uint8_t state[STATE_SIZE];
static struct mkb_signer signer;

static void print_hex(uint8_t byte)
{
	static const char digits[] PROGMEM = "0123456789abcdef";

	board_put((char)pgm_read_byte(&digits[byte >> 4]));
	board_put((char)pgm_read_byte(&digits[byte & 0xF]));
}

static int send(void *context, const uint8_t *data, size_t size)
{
	(void)context;
	while (size-- > 0) {
		print_hex(*data++);
	}
	return 0;
}

/* Skips empty lines, so any line end will do. Returns LINE_SIZE + 1 if the line is too long. */
static size_t receive(uint8_t line[LINE_SIZE])
{
	size_t size = 0;

	for (;;) {
		const char byte = board_get();

		if (byte == '\n' || byte == '\r') {
			if (size > 0) {
				return size;
			}
		} else if (size < LINE_SIZE) {
			line[size++] = (uint8_t)byte;
		} else {
			size = LINE_SIZE + 1;
		}
	}
}

static mkb_result serve(void)
{
	const struct mkb_sink sink = {send, NULL};
	uint8_t line[LINE_SIZE];
	struct mkb_source message = {mkb_read_memory, line, 0, 0};
	mkb_result result;

	board_print(BOARD_TEXT("signer: ready\n"));
	message.size = receive(line);
	if (message.size > LINE_SIZE) {
		board_print(BOARD_TEXT("signer: more than 64 bytes in the line\n"));
		return MKB_OK;
	}
	result = mkb_signer_sign(&signer, &message, &sink);
	board_put('\n');
	return result == MKB_OK ? mkb_signer_prepare(&signer) : result;
}

int main(void)
{
	mkb_result result;

	signer.flash = partition;
	signer.memory = state;
	signer.memory_size = sizeof(state);
	result = mkb_signer_mount(&signer);
	while (result == MKB_OK) {
		result = serve();
	}
	mkb_signer_unmount(&signer);
	board_print(BOARD_TEXT("signer: error 0x"));
	print_hex((uint8_t)result);
	board_put('\n');
	return 1;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* Runs the runner's verification cases through wolfSSL. */

#include <string.h>

#include <merkleboot/verify.h>

#include "peer.h"
#include "runner.h"

enum {
	KEY,
	MESSAGE,
	SIGNATURE,
	FIELDS
};

#if defined(PEER_LMS)
/* The largest that RFC 8554 defines: n = 32, W1, H25. */
#define LMS_KEY_MAX       56U
#define LMS_SIGNATURE_MAX 9324U

/* A field that is too long is left empty, for wolfSSL to refuse. */
static void prepend(struct field *field, uint32_t word, uint32_t *buffer, size_t capacity)
{
	if (field->size > capacity - sizeof(word)) {
		field->size = 0;
	}
	buffer[0] = __builtin_bswap32(word);
	memcpy(buffer + 1, field->bytes, field->size);
	field->bytes = (const uint8_t *)buffer;
	field->size += sizeof(word);
}

/* wolfSSL takes LMS only as HSS: one level, and so no signed public key. */
static void frame_as_hss(struct field fields[FIELDS])
{
	static uint32_t key[1 + LMS_KEY_MAX / 4];
	static uint32_t signature[1 + LMS_SIGNATURE_MAX / 4];

	prepend(&fields[KEY], 1, key, sizeof(key));
	prepend(&fields[SIGNATURE], 0, signature, sizeof(signature));
}
#endif

static void print_word(uint32_t word, const char *after)
{
	char text[9] = {0};

	for (unsigned int i = 0; i < 8; i++) {
		text[i] = "0123456789abcdef"[word >> (28 - 4 * i) & 0xF];
	}
	platform_print(text);
	platform_print(after);
}

void run_cases(const uint32_t *cases)
{
	while (cases[0] != 0) {
		struct field fields[FIELDS];
		uint32_t stack;
		bool valid;

		/* Every case is a verification, and no read can fail. */
		cases += 2;
		for (unsigned int i = 0; i < FIELDS; i++) {
			fields[i].size = *cases++;
			fields[i].bytes = (const uint8_t *)cases;
			cases += (fields[i].size + 3) / 4;
		}
#if defined(PEER_LMS)
		frame_as_hss(fields);
#endif
		platform_mark_stack();
		valid = peer_verify(&fields[KEY], &fields[MESSAGE], &fields[SIGNATURE]);
		stack = platform_stack_used();
		print_word(valid ? MKB_OK : 0, " ");
		print_word(stack, "\n");
	}
}

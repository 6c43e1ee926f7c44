/* SPDX-License-Identifier: Apache-2.0 */

/* The `key` commands. None erases a key, as anyone on the port could run it. */

#include "key.h"

#include <string.h>

#include <zephyr/sys/base64.h>

#include "reply.h"

#define DEFAULT_TYPE   "gmss-m32-h10w4-h5w4"
#define SLICES_PER_DOT 20U
#define PEM_LINE_BYTES 48U

struct progress {
	const struct shell *sh;
	unsigned int slices;
};

mkb_result key_status(struct mkb_signer_status *status)
{
	const mkb_result result = mkb_zephyr_mount();

	return result == MKB_OK ? mkb_signer_get_status(&mkb_zephyr_signer, status) : result;
}

static void show_progress(void *context)
{
	struct progress *progress = context;

	if (++progress->slices % SLICES_PER_DOT == 0) {
		shell_fprintf(progress->sh, SHELL_NORMAL, ".");
	}
}

static int generate(const struct shell *sh, size_t argc, char **argv)
{
	struct progress progress = {sh};
	struct mkb_gmss_type type;
	mkb_result result = mkb_gmss_parse_type(&type, argc > 1 ? argv[1] : DEFAULT_TYPE);

	if (result == MKB_OK) {
		result = mkb_signer_cause(&mkb_zephyr_signer,
					  mkb_zephyr_generate(&type, show_progress, &progress));
		shell_print(sh, "");
	}
	return finish(sh, result);
}

/* SubjectPublicKeyInfo for HSS, as in RFC 9802. Each length is below 128, so it takes a byte. */
static void print_pem(const struct shell *sh, const uint8_t *key, size_t size)
{
	static const uint8_t algorithm[] = {0x30, 0x0D, 0x06, 0x0B, 0x2A, 0x86, 0x48, 0x86,
					    0xF7, 0x0D, 0x01, 0x09, 0x10, 0x03, 0x11};
	const uint8_t bit_string[] = {0x03, 1 + size, 0};
	const size_t total = 2 + sizeof(algorithm) + sizeof(bit_string) + size;
	uint8_t der[2 + sizeof(algorithm) + sizeof(bit_string) + MKB_GMSS_MAX_KEY_SIZE] = {
		0x30, total - 2};
	char line[PEM_LINE_BYTES / 3 * 4 + 1];
	size_t length;

	memcpy(der + 2, algorithm, sizeof(algorithm));
	memcpy(der + 2 + sizeof(algorithm), bit_string, sizeof(bit_string));
	memcpy(der + total - size, key, size);

	shell_print(sh, "-----BEGIN PUBLIC KEY-----");
	for (size_t at = 0; at < total; at += PEM_LINE_BYTES) {
		(void)base64_encode((uint8_t *)line, sizeof(line), &length, der + at,
				    MIN(PEM_LINE_BYTES, total - at));
		shell_print(sh, "%s", line);
	}
	shell_print(sh, "-----END PUBLIC KEY-----");
}

static int show_public(const struct shell *sh, size_t argc, char **argv)
{
	struct mkb_signer_status status;
	const mkb_result result = key_status(&status);

	if (result == MKB_OK) {
		print_pem(sh, status.public_key, status.public_key_size);
	}
	return finish(sh, result);
}

/* A count can pass 64 bits, so its digits come from long division. */
static void print_count(const struct shell *sh, const char *name, struct mkb_count count)
{
	char digits[3 * sizeof(count.bytes) + 1] = {0};
	char *first = digits + sizeof(digits) - 1;
	unsigned int rest;

	do {
		unsigned int carry = 0;

		rest = 0;
		ARRAY_FOR_EACH_PTR(count.bytes, byte)
		{
			carry = carry << 8 | *byte;
			*byte = carry / 10;
			carry %= 10;
			rest |= *byte;
		}
		*--first = '0' + carry;
	} while (rest != 0);
	shell_print(sh, "%s: %s", name, first);
}

static int show_status(const struct shell *sh, size_t argc, char **argv)
{
	struct mkb_signer_status status;
	const mkb_result result = key_status(&status);

	if (result == MKB_OK) {
		shell_fprintf(sh, SHELL_NORMAL, "type: gmss-m%u", status.type.n);
		for (unsigned int i = 0; i < status.type.layers; i++) {
			shell_fprintf(sh, SHELL_NORMAL, "-h%uw%u", status.type.height[i],
				      status.type.width[i]);
		}
		shell_print(sh, "");
		print_count(sh, "used", status.used);
		print_count(sh, "remaining", status.remaining);
		shell_print(sh, "erases: %u", status.erases);
		shell_print(sh, "retired sectors: %u", status.retired_sectors);
	}
	return finish(sh, result);
}

SHELL_STATIC_SUBCMD_SET_CREATE(
	key_commands,
	SHELL_CMD_ARG(generate, NULL, "[TYPE]: make or finish the key; default " DEFAULT_TYPE,
		      generate, 1, 1),
	SHELL_CMD_ARG(public, NULL, "Print the public key as PEM", show_public, 1, 0),
	SHELL_CMD_ARG(status, NULL, "Print signatures left and wear", show_status, 1, 0),
	SHELL_SUBCMD_SET_END);
SHELL_CMD_REGISTER(key, &key_commands, "The device's signing key", NULL);

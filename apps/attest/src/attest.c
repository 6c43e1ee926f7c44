/* SPDX-License-Identifier: Apache-2.0 */

/* The device's end of `merkleboot attest`. docs/guide/attestation.md has the protocol. */

#include <string.h>

#include <zephyr/storage/flash_map.h>
#include <zephyr/sys/byteorder.h>

#include "key.h"
#include "reply.h"

#define LABEL      "merkleboot attestation 1"
#define HASH_SIZE  32U
#define TLV_SHA256 0x10U

struct statement {
	char label[sizeof(LABEL)];
	uint8_t nonce[32];
	uint8_t digest[HASH_SIZE];
};

/* The image's SHA-256 TLV, which MCUboot has checked against the image at this boot. */
static bool read_digest(uint8_t digest[HASH_SIZE])
{
	const struct flash_area *slot;
	uint8_t header[16], tlv[4];
	uint32_t at, end;

	if (flash_area_open(DT_FIXED_PARTITION_ID(DT_CHOSEN(zephyr_code_partition)), &slot) != 0 ||
	    flash_area_read(slot, 0, header, sizeof(header)) != 0) {
		return false;
	}
	/* The sizes of the header, the protected TLVs and the body. */
	at = sys_get_le16(header + 8) + sys_get_le16(header + 10) + sys_get_le32(header + 12);
	if (flash_area_read(slot, at, tlv, sizeof(tlv)) != 0) {
		return false;
	}
	end = at + sys_get_le16(tlv + 2);
	for (at += sizeof(tlv); at < end && flash_area_read(slot, at, tlv, sizeof(tlv)) == 0;
	     at += sizeof(tlv) + sys_get_le16(tlv + 2)) {
		if (sys_get_le16(tlv) == TLV_SHA256) {
			return flash_area_read(slot, at + sizeof(tlv), digest, HASH_SIZE) == 0;
		}
	}
	return false;
}

static bool parse_hex(const char *text, uint8_t *bytes, size_t size)
{
	return strlen(text) == 2 * size && hex2bin(text, 2 * size, bytes, size) == size;
}

static void print_hex(const struct shell *sh, const char *tag, const uint8_t *bytes, size_t size)
{
	char text[2 * HASH_SIZE + 1];

	for (size_t at = 0; at < size; at += HASH_SIZE) {
		(void)bin2hex(bytes + at, MIN(HASH_SIZE, size - at), text, sizeof(text));
		shell_print(sh, "mkb:%s %s", tag, text);
	}
}

static int print_signature(void *sh, const uint8_t *data, size_t size)
{
	print_hex(sh, "signature", data, size);
	return 0;
}

/* Repeats the nonce, by which the host tells this reply from an earlier one. Returns any fault. */
static const char *begin(const struct shell *sh, const char *nonce, struct statement *statement,
			 struct mkb_signer_status *status)
{
	mkb_result result;

	if (!parse_hex(nonce, statement->nonce, sizeof(statement->nonce))) {
		return "the nonce is not 32 bytes of hexadecimal";
	}
	print_hex(sh, "nonce", statement->nonce, sizeof(statement->nonce));
	if (!read_digest(statement->digest)) {
		return "the image has no SHA-256 TLV";
	}
	result = key_status(status);
	return result == MKB_OK ? NULL : mkb_signer_result_text(result);
}

static int offer(const struct shell *sh, size_t argc, char **argv)
{
	const struct mkb_sink sink = {print_signature, (void *)sh};
	struct mkb_signer_status status;
	struct statement statement;
	const char *fault = begin(sh, argv[1], &statement, &status);

	if (fault != NULL) {
		return refuse(sh, fault);
	}
	print_hex(sh, "key", status.public_key, status.public_key_size);
	print_hex(sh, "index", status.used.bytes, sizeof(status.used.bytes));
	print_hex(sh, "digest", statement.digest, sizeof(statement.digest));
	return finish(sh, mkb_signer_send_upper(&mkb_zephyr_signer, &sink));
}

static int sign(const struct shell *sh, size_t argc, char **argv)
{
	const struct mkb_sink sink = {print_signature, (void *)sh};
	struct statement statement = {LABEL};
	const struct mkb_source message = {mkb_read_memory, &statement, 0, sizeof(statement)};
	struct mkb_signer_status status;
	uint8_t leaf[HASH_SIZE];
	const char *fault = begin(sh, argv[1], &statement, &status);

	if (fault != NULL) {
		return refuse(sh, fault);
	}
	if (!parse_hex(argv[2], leaf, status.type.n)) {
		return finish(sh, MKB_ERR_LEAF);
	}
	return finish(sh, mkb_signer_sign_lower(&mkb_zephyr_signer, leaf, &message, &sink));
}

SHELL_STATIC_SUBCMD_SET_CREATE(
	attest_commands,
	SHELL_CMD_ARG(offer, NULL, "NONCE: send the parts that are ready", offer, 2, 0),
	SHELL_CMD_ARG(sign, NULL, "NONCE LEAF: spend a signature on the rest", sign, 3, 0),
	SHELL_SUBCMD_SET_END);
SHELL_CMD_REGISTER(attest, &attest_commands, "For 'merkleboot attest'", NULL);

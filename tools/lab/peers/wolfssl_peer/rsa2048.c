/* SPDX-License-Identifier: Apache-2.0 */

#include <string.h>

#include <wolfssl/wolfcrypt/rsa.h>

#include "peer.h"

#define MODULUS_SIZE 256U
#define EXPONENT     65537U

/* The key is the modulus, big-endian. The padding is PSS with SHA-256 and a 32-byte salt. */
bool peer_verify(const struct field *key, const struct field *message,
		 const struct field *signature)
{
	/* wolfSSL decodes the signature in place. */
	uint8_t buffer[MODULUS_SIZE];
	uint8_t *decoded = NULL;
	RsaKey rsa;

	if (key->size != MODULUS_SIZE || signature->size != MODULUS_SIZE) {
		return false;
	}
	memcpy(buffer, signature->bytes, MODULUS_SIZE);
	return wc_InitRsaKey(&rsa, NULL) == 0 &&
	       mp_read_unsigned_bin(&rsa.n, key->bytes, MODULUS_SIZE) == 0 &&
	       mp_set(&rsa.e, EXPONENT) == 0 &&
	       wc_RsaPSS_VerifyCheckInline(buffer, MODULUS_SIZE, &decoded, message->bytes,
					   message->size, WC_HASH_TYPE_SHA256, WC_MGF1SHA256,
					   &rsa) > 0;
}

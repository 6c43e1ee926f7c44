/* SPDX-License-Identifier: Apache-2.0 */

#include <wolfssl/wolfcrypt/ecc.h>

#include "peer.h"

#define NUMBER_SIZE 32U

/* The key is x then y, and the signature r then s, each big-endian. */
bool peer_verify(const struct field *key, const struct field *message,
		 const struct field *signature)
{
	ecc_key ecc;
	mp_int r;
	mp_int s;
	int valid = 0;

	if (key->size != 2 * NUMBER_SIZE || signature->size != 2 * NUMBER_SIZE) {
		return false;
	}
	return wc_ecc_init(&ecc) == 0 &&
	       wc_ecc_import_unsigned(&ecc, key->bytes, key->bytes + NUMBER_SIZE, NULL,
				      ECC_SECP256R1) == 0 &&
	       mp_init(&r) == 0 && mp_init(&s) == 0 &&
	       mp_read_unsigned_bin(&r, signature->bytes, NUMBER_SIZE) == 0 &&
	       mp_read_unsigned_bin(&s, signature->bytes + NUMBER_SIZE, NUMBER_SIZE) == 0 &&
	       wc_ecc_verify_hash_ex(&r, &s, message->bytes, message->size, &valid, &ecc) == 0 &&
	       valid == 1;
}

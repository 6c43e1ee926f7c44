/* SPDX-License-Identifier: Apache-2.0 */

#include <wolfssl/wolfcrypt/wc_lms.h>

#include "peer.h"

bool peer_verify(const struct field *key, const struct field *message,
		 const struct field *signature)
{
	LmsKey lms;

	return wc_LmsKey_Init(&lms, NULL, INVALID_DEVID) == 0 &&
	       wc_LmsKey_ImportPubRaw(&lms, key->bytes, key->size) == 0 &&
	       wc_LmsKey_Verify(&lms, signature->bytes, signature->size, message->bytes,
				(int)message->size) == 0;
}

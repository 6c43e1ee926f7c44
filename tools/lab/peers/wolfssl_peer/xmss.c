/* SPDX-License-Identifier: Apache-2.0 */

#include <wolfssl/wolfcrypt/wc_xmss.h>

#include "peer.h"

bool peer_verify(const struct field *key, const struct field *message,
		 const struct field *signature)
{
	XmssKey xmss;

	return wc_XmssKey_Init(&xmss, NULL, INVALID_DEVID) == 0 &&
	       wc_XmssKey_ImportPubRaw_ex(&xmss, key->bytes, key->size, false) == 0 &&
	       wc_XmssKey_Verify(&xmss, signature->bytes, signature->size, message->bytes,
				 (int)message->size) == 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

#include <wolfssl/wolfcrypt/wc_mldsa.h>

#include "peer.h"

/* FIPS 204's pure form, with an empty context. */
bool peer_verify(const struct field *key, const struct field *message,
		 const struct field *signature)
{
	wc_MlDsaKey ml_dsa;
	int valid = 0;

	return wc_MlDsaKey_Init(&ml_dsa, NULL, INVALID_DEVID) == 0 &&
	       wc_MlDsaKey_SetParams(&ml_dsa, WC_ML_DSA_44) == 0 &&
	       wc_MlDsaKey_ImportPubRaw(&ml_dsa, key->bytes, key->size) == 0 &&
	       wc_MlDsaKey_VerifyCtx(&ml_dsa, signature->bytes, signature->size, NULL, 0,
				     message->bytes, message->size, &valid) == 0 &&
	       valid == 1;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The commands of the mcumgr group, without mcumgr. docs/guide/attestation.md has the protocol. */

#ifndef MKB_PORT_ATTEST_EXCHANGE_H_
#define MKB_PORT_ATTEST_EXCHANGE_H_

#include <zcbor_common.h>

#include "token.h"

enum mkb_command {
	MKB_COMMAND_OFFER,
	MKB_COMMAND_SIGN,
};

struct mkb_exchange {
	struct mkb_signer *signer;
	/* For the last token: MKB_TOKEN_MAX_HEAD bytes, and room for the signature's lower part. */
	uint8_t *buffer;
	size_t buffer_size;

	/* The rest starts as zeros. */
	uint8_t nonce[MKB_ATTEST_MAX_NONCE];
	size_t nonce_size;
	/* How much is kept, and where in that the upper part belongs. */
	size_t size;
	size_t gap;
};

/* Reads a request's map. Adds fields to the reply's open map, or after a failure none. */
MKB_MUST_CHECK mkb_result mkb_exchange_answer(struct mkb_exchange *exchange,
					      enum mkb_command command, zcbor_state_t *request,
					      zcbor_state_t *reply);

#endif /* MKB_PORT_ATTEST_EXCHANGE_H_ */

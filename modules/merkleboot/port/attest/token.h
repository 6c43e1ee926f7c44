/* SPDX-License-Identifier: Apache-2.0 */

/* The attestation token. docs/reference/formats.md has its fields. */

#ifndef MKB_PORT_ATTEST_TOKEN_H_
#define MKB_PORT_ATTEST_TOKEN_H_

#include "measure.h"

/* With the longest name, version and digest. */
#define MKB_COMPONENT_MAX_SIZE 116U
/* The longest nonce, the UEID, and each component with its content format. */
#define MKB_CLAIMS_MAX_SIZE    (112U + MKB_MAX_MEASUREMENTS * (6U + MKB_COMPONENT_MAX_SIZE))
/* All that comes before the signature's bytes. */
#define MKB_TOKEN_MAX_HEAD     (16U + MKB_CLAIMS_MAX_SIZE)

/*
 * Writes a token of mkb_measure()'s findings, or nothing unless an index is spent. Given
 * `upper_leaf`, it signs with mkb_signer_sign_lower(), and so leaves out the signature's start.
 */
MKB_MUST_CHECK mkb_result mkb_token_sign(struct mkb_signer *signer, const uint8_t *nonce,
					 size_t nonce_size, const uint8_t *upper_leaf,
					 const struct mkb_sink *token);

#endif /* MKB_PORT_ATTEST_TOKEN_H_ */

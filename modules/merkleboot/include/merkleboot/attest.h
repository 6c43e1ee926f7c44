/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * Attestation tokens under Zephyr, with CONFIG_MERKLEBOOT_ATTEST: a COSE_Sign1 (RFC 9052, RFC 8778)
 * of EAT claims (RFC 9711), by the signer of <merkleboot/zephyr.h>.
 */

#ifndef MERKLEBOOT_ATTEST_H_
#define MERKLEBOOT_ATTEST_H_

#include <merkleboot/sign.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The nonce is too short or too long. */
#define MKB_ERR_NONCE      UINT32_C(64)
/** An image's digest or version cannot be read. */
#define MKB_ERR_UNMEASURED UINT32_C(65)
/** From the mcumgr group: the request is malformed. */
#define MKB_ERR_REQUEST    UINT32_C(66)
/** From the mcumgr group: CONFIG_MERKLEBOOT_ATTEST_BUFFER_SIZE is too small for the key. */
#define MKB_ERR_BUFFER     UINT32_C(67)
/** From the mcumgr group: the token for that nonce is no longer kept. */
#define MKB_ERR_REPLACED   UINT32_C(68)

/** The fewest bytes in a nonce. */
#define MKB_ATTEST_MIN_NONCE 8U
/** The most bytes in a nonce. */
#define MKB_ATTEST_MAX_NONCE 64U

/** The id of the mcumgr group. */
#define MKB_ATTEST_GROUP 0x4D4BU

/**
 * Spends a signature on a token, for an application that has its own way to the verifier. The
 * signer must be mounted. @p token gets nothing before the index is spent.
 */
MKB_MUST_CHECK mkb_result mkb_zephyr_attest(const uint8_t *nonce, size_t nonce_size,
					    const struct mkb_sink *token);

/** mkb_signer_result_text(), with these errors too. */
const char *mkb_attest_result_text(mkb_result result);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_ATTEST_H_ */

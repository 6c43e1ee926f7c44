/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Deterministic authenticated encryption, as SIV (RFC 5297) is built: the tag is a pseudorandom
 * function of the plaintext, and picks the keystream. So there is no nonce that a torn write or a
 * restored copy could repeat. docs/internals/journal.md has the bytes.
 */

#ifndef MKB_SIGN_SEAL_H_
#define MKB_SIGN_SEAL_H_

#include <merkleboot/sign.h>

#include "../hash/bytes.h"

#define MKB_SEAL_TAG_SIZE 16U

/* Sets the seal's key from the device's secret. Returns false if the callback fails. */
MKB_MUST_CHECK bool mkb_seal_derive(struct mkb_seal *seal,
				    int (*secret)(void *context, uint8_t *secret), void *context);

/* `tag` may be within `data`. */
void mkb_seal_tag(uint8_t tag[MKB_SEAL_TAG_SIZE], const struct mkb_seal *seal, const uint8_t *data,
		  size_t size);

/*
 * Encrypts or decrypts the `size` bytes at `offset` of `data`. `size` is a multiple of 4. After the
 * last range, call mkb_wipe_stack().
 */
void mkb_seal_crypt(const uint8_t tag[MKB_SEAL_TAG_SIZE], const struct mkb_seal *seal,
		    uint8_t *data, size_t offset, size_t size);

#endif /* MKB_SIGN_SEAL_H_ */

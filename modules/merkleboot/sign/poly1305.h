/* SPDX-License-Identifier: Apache-2.0 */

#ifndef MKB_SIGN_POLY1305_H_
#define MKB_SIGN_POLY1305_H_

#include "../hash/bytes.h"

/*
 * Poly1305 (RFC 8439, section 2.5) with s = 0: a universal hash, and no MAC until its value is
 * hidden. `r` is not yet clamped. Both it and `out` are numbers, least significant word first.
 */
void mkb_poly1305(uint32_t out[4], const uint32_t r[4], const uint8_t *data, size_t size);

#endif /* MKB_SIGN_POLY1305_H_ */

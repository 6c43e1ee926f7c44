/* SPDX-License-Identifier: Apache-2.0 */

/* SHA-256's functions of words (FIPS 180-4, 4.1.2). Macros, so that -Os makes no calls of them. */

#ifndef MKB_HASH_FUNCTIONS_H_
#define MKB_HASH_FUNCTIONS_H_

#define MKB_ROTR(x, n) ((x) >> (n) | (x) << (32 - (n)))

#define MKB_CH(x, y, z)  ((z) ^ ((x) & ((y) ^ (z))))
/* One round's x ^ y is the next one's y ^ z. */
#define MKB_MAJ(x, y, z) ((y) ^ (((x) ^ (y)) & ((y) ^ (z))))

#define MKB_BIG_SIGMA0(x) (MKB_ROTR(x, 2) ^ MKB_ROTR(x, 13) ^ MKB_ROTR(x, 22))
#define MKB_BIG_SIGMA1(x) (MKB_ROTR(x, 6) ^ MKB_ROTR(x, 11) ^ MKB_ROTR(x, 25))
#define MKB_SIGMA0(x)     (MKB_ROTR(x, 7) ^ MKB_ROTR(x, 18) ^ (x) >> 3)
#define MKB_SIGMA1(x)     (MKB_ROTR(x, 17) ^ MKB_ROTR(x, 19) ^ (x) >> 10)

#endif /* MKB_HASH_FUNCTIONS_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* SHA-256's functions of words (FIPS 180-4, 4.1.2). Macros, so that -Os makes no calls of them. */

#ifndef MKB_HASH_FUNCTIONS_H_
#define MKB_HASH_FUNCTIONS_H_

#include <stdint.h>

#define MKB_ROTR(x, n) ((x) >> (n) | (x) << (32 - (n)))

#define MKB_CH(x, y, z)  ((z) ^ ((x) & ((y) ^ (z))))
/* One round's x ^ y is the next one's y ^ z. */
#define MKB_MAJ(x, y, z) ((y) ^ (((x) ^ (y)) & ((y) ^ (z))))

/* Factored: Arm rotates an operand for free, and RV32 without Zbb has only shifts. */
#if defined(__riscv) && !defined(__riscv_zbb)
#define MKB_RIGHT(x, a, b, c)     ((((x) >> ((c) - (b)) ^ (x)) >> ((b) - (a)) ^ (x)) >> (a))
#define MKB_LEFT(x, a, b, c)      ((((x) << ((b) - (a)) ^ (x)) << ((c) - (b)) ^ (x)) << (32 - (c)))
#define MKB_BIG_SIGMA(x, a, b, c) (MKB_RIGHT(x, a, b, c) ^ MKB_LEFT(x, a, b, c))
#define MKB_SIGMA(x, s, a, b)     (MKB_RIGHT(x, s, a, b) ^ ((x) << ((b) - (a)) ^ (x)) << (32 - (b)))
#elif SIZE_MAX <= 0xFFFF
/* With narrow registers, what costs is the distance of a rotation. */
#define MKB_BIG_SIGMA(x, a, b, c) (MKB_ROTR(x, a) ^ MKB_ROTR(x, b) ^ MKB_ROTR(x, c))
#define MKB_SIGMA(x, s, a, b)     (MKB_ROTR(x, a) ^ MKB_ROTR(x, b) ^ (x) >> (s))
#else
#define MKB_BIG_SIGMA(x, a, b, c) MKB_ROTR((x) ^ MKB_ROTR(x, (b) - (a)) ^ MKB_ROTR(x, (c) - (a)), a)
#define MKB_SIGMA(x, s, a, b)     (MKB_ROTR((x) ^ MKB_ROTR(x, (b) - (a)), a) ^ (x) >> (s))
#endif

#define MKB_BIG_SIGMA0(x) MKB_BIG_SIGMA(x, 2, 13, 22)
#define MKB_BIG_SIGMA1(x) MKB_BIG_SIGMA(x, 6, 11, 25)
#define MKB_SIGMA0(x)     MKB_SIGMA(x, 3, 7, 18)
#define MKB_SIGMA1(x)     MKB_SIGMA(x, 10, 17, 19)

#endif /* MKB_HASH_FUNCTIONS_H_ */

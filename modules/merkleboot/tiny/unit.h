/* SPDX-License-Identifier: Apache-2.0 */

/* The verifier's sources, with only the scheme of the key that `getpub -e lang-c` wrote. */

#define MKB_TABLE             __attribute__((progmem))
#define MKB_TABLE_BYTE(entry) mkb_tiny_read_constant(&(entry))

#include "../hash/constants.c"
#include "../image/placement.c"
#include "../verify/verdict.c"
#include "image.c"
#include "verify.c"

#define PASTE(a, b)  a##b
#define KIND(scheme) PASTE(KIND_, scheme)

#define KIND_mkb_lms    1
#define KIND_mkb_zots   2
#define KIND_mkb_xmss   3
#define KIND_mkb_xmssmt 3

#if KIND(MKB_PUB_KEY_SCHEME) == 1
#include "lms.c"
#elif !defined(__AVR_HAVE_ELPM__)
#error "the ATmega328P has room for an LMS key only"
#elif KIND(MKB_PUB_KEY_SCHEME) == 2
#include "../verify/lms_chain.c"
#include "../verify/lms_tree.c"
#include "../verify/zots.c"
#elif KIND(MKB_PUB_KEY_SCHEME) == 3
#include "../verify/xmss.c"
#include "xmss_hash.c"
#else
#error "the ATmega1284P has room for an LMS, z-OTS, XMSS or XMSS^MT key only"
#endif

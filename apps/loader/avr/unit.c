/* SPDX-License-Identifier: Apache-2.0 */

/* All of the loader's C as one unit, with only its key's scheme. verify/tiny.h has the reason. */

/* It never returns, so it need not save its caller's registers. */
__attribute__((OS_main)) int main(void);

/* clang-format off */
#include "../main.c"
#include "board.c"
#include "console.c"

#include "hash/constants.c"
#include "image/format.c"
#include "tiny/image.c"
#define mkb_image_authenticate authenticate_with_one_key
#include "image/image.c"
#include "verify/verdict.c"
#include "verify/verify.c"
/* clang-format on */

#define PASTE(a, b)  a##b
#define KIND(scheme) PASTE(KIND_, scheme)

#define KIND_mkb_lms    1
#define KIND_mkb_zots   2
#define KIND_mkb_xmss   3
#define KIND_mkb_xmssmt 3

#if !defined(RAMPZ) && !defined(MKB_ONLY_W)
#error "the ATmega328P has room for an LMS key only"
#elif KIND(MKB_PUB_KEY_SCHEME) == 1
#include "verify/lms.c"
#include "verify/lms_chain.c"
#include "verify/lms_tree.c"
#include "verify/lms_winternitz.c"
#elif KIND(MKB_PUB_KEY_SCHEME) == 2
#include "verify/lms_chain.c"
#include "verify/lms_tree.c"
#include "verify/zots.c"
#elif KIND(MKB_PUB_KEY_SCHEME) == 3
#include "verify/xmss.c"
#include "verify/xmss_hash_plain.c"
#else
#error "the ATmega1284P has room for an LMS, z-OTS, XMSS or XMSS^MT key only"
#endif

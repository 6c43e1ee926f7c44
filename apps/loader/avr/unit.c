/* SPDX-License-Identifier: Apache-2.0 */

/* All of the loader's C as one unit. tiny/tiny.h has the reason. */

#define MKB_TINY_SLOT_SIZE BOOT_ADDRESS

/* It never returns, so it need not save its caller's registers. */
__attribute__((OS_main)) int main(void);

/* clang-format off */
#include "tiny/tiny.h"

#include "../main.c"
#include "board.c"
#include "console.c"

#include "tiny/unit.h"
/* clang-format on */

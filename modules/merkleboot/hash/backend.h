/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A build compiles every file of this folder and picks the back end by defining at most one of:
 *
 *   (none)               portable C
 *   MKB_SHA256_CORTEX_M  assembly for Armv7-M and Armv8-M Mainline: Cortex-M3, M4, M7, M33
 *   MKB_SHA256_ARMV6_M   assembly for Armv6-M and Armv8-M Baseline: Cortex-M0, M0+, M23
 *   MKB_SHA256_RV32      assembly for RV32I, with Zbb if -march has it; portable C on RV32E or RV64
 *   MKB_SHA256_AVR       8-bit AVR assembly
 *   MKB_SHA256_MSP430    16-bit MSP430 assembly
 *   MKB_SHA256_HOST      x86 or Armv8 SHA instructions, or portable C; see compress_host.h
 *   MKB_SHA256_MBEDTLS   Mbed TLS's mbedtls_sha256_*()
 *   MKB_SHA256_PSA       the PSA Crypto API
 *
 * All but the two libraries also offer the compression function (compress.h).
 *
 * MKB_SMALL, with any back end, gives up speed for flash. On AVR it leaves only the stream.
 *
 * Assembly includes this file too.
 */

#ifndef MKB_HASH_BACKEND_H_
#define MKB_HASH_BACKEND_H_

#if defined(MKB_SHA256_CORTEX_M) + defined(MKB_SHA256_ARMV6_M) + defined(MKB_SHA256_RV32) +        \
		defined(MKB_SHA256_AVR) + defined(MKB_SHA256_MSP430) + defined(MKB_SHA256_HOST) +  \
		defined(MKB_SHA256_MBEDTLS) + defined(MKB_SHA256_PSA) >                            \
	1
#error "define at most one SHA-256 back end (MKB_SHA256_*)"
#endif

/* The kernel needs all 32 registers, and 32 bits in each. */
#if defined(MKB_SHA256_RV32) && (__riscv_xlen != 32 || defined(__riscv_32e))
#undef MKB_SHA256_RV32
#endif

#if defined(MKB_SHA256_CORTEX_M) || defined(MKB_SHA256_ARMV6_M) || defined(MKB_SHA256_RV32)
#define MKB_SHA256_ASSEMBLY
/* The kernel has the loop over a stream's blocks. */
#define MKB_SHA256_BLOCKS
#ifndef MKB_SMALL
/* The kernel has its own version of each shortcut in compress.h. */
#define MKB_SHA256_SHORTCUTS
#endif
#elif defined(MKB_SHA256_AVR) || defined(MKB_SHA256_MSP430)
#define MKB_SHA256_ASSEMBLY
#endif

#endif /* MKB_HASH_BACKEND_H_ */

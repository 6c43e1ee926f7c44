/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The verifier for an AVR's boot section: one key, one slot, and reads that cannot fail. It is for
 * apps/loader, and no part of the API.
 *
 * The program is one translation unit. It includes this header first, provides what is declared
 * here, and includes unit.h last, so that the compiler can fold all of it in.
 */

#ifndef MKB_TINY_TINY_H_
#define MKB_TINY_TINY_H_

#include <merkleboot/verify.h>

/* The program defines MKB_TINY_SLOT_SIZE. The slot starts at offset 0. */
#if MKB_TINY_SLOT_SIZE <= 0xFFFF
typedef uint16_t mkb_tiny_offset;
#else
typedef uint32_t mkb_tiny_offset;
#endif

/* Stands in for every table of keys. */
extern const struct mkb_key mkb_only_key;

/* Stands in for every source's callback. It is asked only for bytes of the slot. */
void mkb_tiny_read(void *buffer, mkb_tiny_offset offset, size_t size);

/* Reads the program's own flash, where tables of bytes stay so as to take no RAM. */
uint8_t mkb_tiny_read_constant(const void *address);

#endif /* MKB_TINY_TINY_H_ */

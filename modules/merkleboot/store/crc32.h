/* SPDX-License-Identifier: Apache-2.0 */

#ifndef MKB_STORE_CRC32_H_
#define MKB_STORE_CRC32_H_

#include <stddef.h>
#include <stdint.h>

/* zlib's CRC-32 (RFC 1952, section 8). `crc` is 0, or that of the bytes before. */
uint32_t mkb_crc32(uint32_t crc, const uint8_t *data, size_t size);

#endif /* MKB_STORE_CRC32_H_ */

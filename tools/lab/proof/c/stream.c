/* SPDX-License-Identifier: Apache-2.0 */

/* For WP: a piece of any size is hashed without a byte read past it, or written past the block. */

#include "hash/compress.h"

/*@ requires \valid(to + (0 .. size - 1)) && \valid_read(from + (0 .. size - 1));
  @ assigns \nothing;
  @*/
void copy(uint8_t *to, const uint8_t *from, size_t size);

/*@ requires \valid_read(block + (0 .. 63));
  @ assigns \nothing;
  @*/
void mkb_sha256_compress_bytes(uint32_t *out, const uint32_t *in, const uint8_t *block);

/*@ requires count >= 1 && \valid_read(blocks + (0 .. 64 * count - 1));
  @ assigns \nothing;
  @*/
static inline void mkb_sha256_compress_blocks(uint32_t *state, const uint8_t *blocks, size_t count,
					      uint32_t *room);

#define mkb_copy copy
#define mkb_sha256_compress(out, in, block)

#include "hash/sha256.c"

/*@ requires \valid(sha) && \valid((uint8_t *)sha->pending + (0 .. 63)) && sha->pending_size < 64;
  @ requires \valid_read(data + (0 .. size - 1));
  @ ensures sha->pending_size < 64;
  @*/
void mkb_sha256_update(struct mkb_sha256 *sha, const uint8_t *data, size_t size);

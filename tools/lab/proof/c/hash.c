/* SPDX-License-Identifier: Apache-2.0 */

/* The portable SHA-256, from each state of a stream. stream.c has pieces of every size. */

#include "any.h"
#include "hash/compress.h"

#define LONGEST (4 * MKB_SHA256_BLOCK_SIZE)

/* bytes.c and compress.c prove these three. */
#define mkb_copy memcpy

void mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16])
{
	consume(in, 32);
	consume(block, 64);
	fill(out, 32);
}

void mkb_sha256_compress_bytes(uint32_t out[8], const uint32_t in[8], const uint8_t block[64])
{
	consume(block, 64);
}

#include "hash/sha256.c"

/* Bytes of `pending` past `used` hold nothing. */
static void start(struct mkb_sha256 *sha, uint8_t used)
{
	mkb_sha256_init(sha);
	fill(sha->state, sizeof(sha->state));
	fill(sha->pending, used);
	sha->blocks = any();
	sha->pending_size = used;
}

static void update(const struct mkb_sha256 *before, size_t size)
{
	uint8_t room[LONGEST];
	uint8_t *data = room + LONGEST - size;
	struct mkb_sha256 sha = *before;

	fill(data, size);
	mkb_sha256_update(&sha, data, size);
	//@ assert is_a_state_again: sha.pending_size == (before->pending_size + size) % 64;
	consume(sha.pending, sha.pending_size);
}

static void update_around_the_border(uint8_t used)
{
	const size_t room = MKB_SHA256_BLOCK_SIZE - used;
	struct mkb_sha256 sha;

	start(&sha, used);
	update(&sha, 0);
	update(&sha, room - 1);
	update(&sha, room);
	update(&sha, room + 1);
	update(&sha, room + 2 * MKB_SHA256_BLOCK_SIZE + 63);
}

static void finish(uint8_t used)
{
	uint8_t digest[MKB_SHA256_SIZE];
	struct mkb_sha256 sha;

	start(&sha, used);
	if (mkb_sha256_final(&sha, digest)) {
		consume(digest, sizeof(digest));
	}
}

int main(void)
{
	//@ loop unroll 64;
	for (uint8_t used = 0; used < MKB_SHA256_BLOCK_SIZE; used++) {
		finish(used);
		update_around_the_border(used);
	}
	//@ assert the_end_is_reached: \true;
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* Arithmetic modulo p = 2^130 - 5, on four 32-bit words and a fifth of at most 3 bits. */

#include "poly1305.h"

#define BLOCK_SIZE 16U

/* A build for size would call mkb_get_le32(). */
#define WORD(p) ((uint32_t)(p)[3] << 24 | (uint32_t)(p)[2] << 16 | (uint32_t)(p)[1] << 8 | (p)[0])

/* Adds the products of the low four words to `sum`. */
#define COLUMN(sum, y0, y1, y2, y3)                                                                \
	((sum) + (uint64_t)x0 * (y0) + (uint64_t)x1 * (y1) + (uint64_t)x2 * (y2) +                 \
	 (uint64_t)x3 * (y3))

/* For each block, h = (h + block + top * 2^128) * r. */
static void absorb(uint32_t h[5], const uint32_t r[4], const uint8_t *data, size_t blocks,
		   uint32_t top)
{
	/* 2^128 is 5/4, and clamping has made these three words multiples of 4. */
	const uint32_t w1 = r[1] / 4 * 5, w2 = r[2] / 4 * 5, w3 = r[3] / 4 * 5;

	for (; blocks > 0; blocks--, data += BLOCK_SIZE) {
		const uint64_t a0 = (uint64_t)h[0] + WORD(data);
		const uint64_t a1 = (a0 >> 32) + h[1] + WORD(data + 4);
		const uint64_t a2 = (a1 >> 32) + h[2] + WORD(data + 8);
		const uint64_t a3 = (a2 >> 32) + h[3] + WORD(data + 12);
		const uint32_t x0 = (uint32_t)a0, x1 = (uint32_t)a1, x2 = (uint32_t)a2;
		const uint32_t x3 = (uint32_t)a3, x4 = (uint32_t)(a3 >> 32) + h[4] + top;
		/* The top columns come first, so that what passes 2^130 can go into the lowest. */
		const uint64_t high = COLUMN((uint64_t)x4 * w3, r[3], r[2], r[1], r[0]);
		const uint32_t over = (uint32_t)(high >> 32) + x4 * r[0];
		uint64_t sum = COLUMN(over / 4 * 5, r[0], w3, w2, w1);

		h[0] = (uint32_t)sum;
		sum = COLUMN((sum >> 32) + (uint64_t)x4 * w1, r[1], r[0], w3, w2);
		h[1] = (uint32_t)sum;
		sum = COLUMN((sum >> 32) + (uint64_t)x4 * w2, r[2], r[1], r[0], w3);
		h[2] = (uint32_t)sum;
		sum = (sum >> 32) + (uint32_t)high;
		h[3] = (uint32_t)sum;
		h[4] = (uint32_t)(sum >> 32) + over % 4;
	}
}

/* Adds to the low four words, and returns the carry. */
static uint32_t add(uint32_t out[4], const uint32_t h[4], uint32_t value)
{
	for (unsigned int i = 0; i < 4; i++) {
		const uint64_t sum = (uint64_t)h[i] + value;

		out[i] = (uint32_t)sum;
		value = (uint32_t)(sum >> 32);
	}
	return value;
}

void mkb_poly1305(uint32_t out[4], const uint32_t r[4], const uint8_t *data, size_t size)
{
	const uint32_t mask = UINT32_C(0x0FFFFFFC);
	uint32_t clamped[4] = {r[0] & (mask | 3), r[1] & mask, r[2] & mask, r[3] & mask};
	const size_t rest = size % BLOCK_SIZE;
	uint8_t last[BLOCK_SIZE] = {0};
	uint32_t h[5] = {0};

	absorb(h, clamped, data, size / BLOCK_SIZE, 1);
	mkb_copy(last, data + size - rest, rest);
	last[rest] = 1;
	absorb(h, clamped, last, rest != 0, 0);
	/* h is below 2p. It is p or more if h + 5 reaches 2^130, and h - p then ends as that does.
	 */
	(void)add(out, h, (add(out, h, 5) + h[4]) / 4 * 5);
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The compression function in C99. */

#include "compress_host.h"
#include "functions.h"

#if defined(MKB_SHA256_HAS_COMPRESS) && !defined(MKB_SHA256_ASSEMBLY)

/* On a host this is one of several, and the name without a suffix chooses between them. */
#ifdef MKB_SHA256_HOST
#define mkb_sha256_compress mkb_sha256_compress_portable
#endif

/* The caller rotates the names of the variables, so that their values need not move. */
#define ROUND(a, b, c, d, e, f, g, h, i)                                                           \
	do {                                                                                       \
		h += w[i] + k[i];                                                                  \
		h += MKB_CH(e, f, g);                                                              \
		h += MKB_BIG_SIGMA1(e);                                                            \
		d += h;                                                                            \
		h += MKB_BIG_SIGMA0(a);                                                            \
		h += MKB_MAJ(a, b, c);                                                             \
	} while (0)

/* Turns W[i - 16] into W[i]. */
#define STEP(i)                                                                                    \
	(w[i] += MKB_SIGMA0(w[((i) + 1) % 16]) + w[((i) + 9) % 16] + MKB_SIGMA1(w[((i) + 14) % 16]))

/* Replaces 16 words of the message schedule with the next 16. */
MKB_OWN_FRAME static void advance(uint32_t w[16])
{
#if defined(MKB_SMALL) || SIZE_MAX <= 0xFFFF
	for (unsigned int i = 0; i < 16; i++) {
		STEP(i);
	}
#else
	STEP(0), STEP(1), STEP(2), STEP(3), STEP(4), STEP(5), STEP(6), STEP(7);
	STEP(8), STEP(9), STEP(10), STEP(11), STEP(12), STEP(13), STEP(14), STEP(15);
#endif
}

void mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16])
{
	uint32_t a = in[0], b = in[1], c = in[2], d = in[3];
	uint32_t e = in[4], f = in[5], g = in[6], h = in[7];
	uint32_t schedule[16];

	mkb_copy_words(schedule, block, 16);
	for (unsigned int round = 0; round < 64; round += 8) {
		const uint32_t *k = mkb_sha256_k + round;
		const uint32_t *w = schedule + round % 16;

		if (round > 0 && round % 16 == 0) {
			advance(schedule);
		}
		ROUND(a, b, c, d, e, f, g, h, 0);
		ROUND(h, a, b, c, d, e, f, g, 1);
		ROUND(g, h, a, b, c, d, e, f, 2);
		ROUND(f, g, h, a, b, c, d, e, 3);
		ROUND(e, f, g, h, a, b, c, d, 4);
		ROUND(d, e, f, g, h, a, b, c, 5);
		ROUND(c, d, e, f, g, h, a, b, 6);
		ROUND(b, c, d, e, f, g, h, a, 7);
	}
	a += in[0], b += in[1], c += in[2], d += in[3];
	e += in[4], f += in[5], g += in[6], h += in[7];
	out[0] = a, out[1] = b, out[2] = c, out[3] = d;
	out[4] = e, out[5] = f, out[6] = g, out[7] = h;
}

#endif

/* SPDX-License-Identifier: Apache-2.0 */

/* mkb_sha256_start() for kernels whose unrolled rounds can be joined, but not left. */

#include "compress.h"
#include "functions.h"

#if defined(MKB_SHA256_SHORTCUTS) && !defined(MKB_SHA256_CORTEX_M)

void mkb_sha256_start(struct mkb_sha256_head *head, const uint32_t in[8], const uint32_t *block,
		      unsigned int pairs)
{
	uint32_t a = in[0], b = in[1], c = in[2], d = in[3];
	uint32_t e = in[4], f = in[5], g = in[6], h = in[7];
	uint32_t *out = head->variables;

	head->pairs = pairs;
	for (unsigned int i = 0; i < 2 * pairs; i++) {
		const uint32_t t1 =
			h + MKB_BIG_SIGMA1(e) + MKB_CH(e, f, g) + mkb_sha256_k[i] + block[i];
		const uint32_t t2 = MKB_BIG_SIGMA0(a) + MKB_MAJ(a, b, c);

		h = g, g = f, f = e, e = d + t1;
		d = c, c = b, b = a, a = t1 + t2;
	}
	out[0] = a, out[1] = b, out[2] = c, out[3] = d;
	out[4] = e, out[5] = f, out[6] = g, out[7] = h;
}

#endif

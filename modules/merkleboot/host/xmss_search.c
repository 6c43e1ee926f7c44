/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The search of "Rapidly Verifiable XMSS Signatures" (Bos, Hülsing, Renes, van Vredendaal). The
 * counter falls in H_msg's last block for both n, so a try is one compression. After a SHA-384
 * digest it leaves that block no room for the padding, and a try is two.
 */

#include "xmss_sign.h"

/* Each n is a case of its own, so that the compiler can unroll it. */
static unsigned int count_steps(const uint32_t digest[8], unsigned int words)
{
	return words == 8 ? mkb_winternitz_steps(digest, 8, 4, MKB_XMSS_CHECKSUM_DIGITS)
			  : mkb_winternitz_steps(digest, 6, 4, MKB_XMSS_CHECKSUM_DIGITS);
}

bool mkb_xmss_search(const struct mkb_xmss_signer *signer, uint64_t index, const uint8_t *digest,
		     size_t digest_size, uint64_t first, uint64_t count, struct mkb_try *best)
{
	uint32_t states[MKB_SEARCH_BATCH * 8], digests[MKB_SEARCH_BATCH * 8];
	uint32_t blocks[2][MKB_SEARCH_BATCH * 16], end[2 * 16] = {0};
	uint8_t randomizer[MKB_SHA256_SIZE];
	struct mkb_sha256 sha;
	unsigned int at, block_count;

	if (!mkb_xmss_randomizer(signer, index, randomizer)) {
		return false;
	}
	mkb_xmss_start_message(&sha, &signer->key, randomizer, index);
	mkb_sha256_update(&sha, digest, digest_size);

	/* What is pending, two words of counter, and at least three of padding. */
	at = sha.pending_size / 4U;
	block_count = at + 5 <= 16 ? 1 : 2;
	mkb_get_words(end, (const uint8_t *)sha.pending, at);
	end[at + 2] = UINT32_C(0x80000000);
	end[16 * block_count - 1] =
		8 * (MKB_SHA256_BLOCK_SIZE * sha.blocks + 4 * at + MKB_COUNTER_SIZE);
	mkb_search_repeat(states, sha.state, 8);
	mkb_search_repeat(blocks[0], end, 16);
	mkb_search_repeat(blocks[1], end + 16, 16);

	*best = (struct mkb_try){first, MKB_SEARCH_NONE};
	for (uint64_t done = 0; done < count; done += MKB_SEARCH_BATCH) {
		for (unsigned int i = 0; i < MKB_SEARCH_BATCH; i++) {
			blocks[0][16 * i + at] = (uint32_t)((first + done + i) >> 32);
			blocks[(at + 1) / 16][16 * i + (at + 1) % 16] =
				(uint32_t)(first + done + i);
		}
		mkb_sha256_compress_each(digests, states, blocks[0], MKB_SEARCH_BATCH);
		if (block_count == 2) {
			mkb_sha256_compress_each(digests, digests, blocks[1], MKB_SEARCH_BATCH);
		}
		for (unsigned int i = 0; i < MKB_SEARCH_BATCH && done + i < count; i++) {
			const unsigned int steps = count_steps(digests + 8 * i, signer->key.words);

			if (steps < best->steps) {
				*best = (struct mkb_try){first + done + i, steps};
			}
		}
	}
	return true;
}

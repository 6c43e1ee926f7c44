/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The search for LMS and z-OTS, over the randomizer. That comes before the message, so each try
 * hashes every block again: two, for an image's digest.
 */

#include "lms_sign.h"

#define COUNTER_WORD ((MKB_LMS_PREFIX_SIZE + MKB_LMS_COUNTER_OFFSET) / 4)

struct input {
	uint8_t start[MKB_LMS_PREFIX_SIZE + MKB_SHA256_SIZE];
	size_t start_size;
	const uint8_t *message;
	size_t message_size;
};

static size_t count_blocks(const struct input *input)
{
	return (input->start_size + input->message_size + 8) / MKB_SHA256_BLOCK_SIZE + 1;
}

/* Fills a batch with one block of the padded input. */
static void load_block(uint32_t *batch, const struct input *input, size_t number)
{
	const size_t size = input->start_size + input->message_size;
	uint32_t block[16];
	uint8_t *bytes = (uint8_t *)block;

	for (size_t i = 0, at = number * MKB_SHA256_BLOCK_SIZE; i < sizeof(block); i++, at++) {
		if (at < input->start_size) {
			bytes[i] = input->start[at];
		} else if (at < size) {
			bytes[i] = input->message[at - input->start_size];
		} else {
			bytes[i] = at == size ? 0x80 : 0;
		}
	}
	mkb_get_words(block, bytes, 16);
	if (number + 1 == count_blocks(input)) {
		block[14] = (uint32_t)((uint64_t)size >> 29);
		block[15] = (uint32_t)size << 3;
	}
	mkb_search_repeat(batch, block, 16);
}

static unsigned int count_steps(const struct mkb_ots *ots, const uint32_t digest[8])
{
	struct mkb_digits digits;
	unsigned int steps = 0;

	if (ots->encoding == &mkb_winternitz) {
		return mkb_winternitz_steps(digest, ots->n / 4U, ots->w, ots->checksum_chains);
	}
	mkb_put_words(digits.digest, digest, 8);
	for (unsigned int chain = 0; chain < mkb_ots_chains(ots); chain++) {
		const int position = ots->encoding->position(ots, &digits, chain);

		if (position == MKB_OTS_NO_CODEWORD) {
			return MKB_SEARCH_NONE;
		}
		steps += mkb_ots_last(ots, chain) - (unsigned int)position;
	}
	return steps;
}

void mkb_lms_search(const struct mkb_lms_key *key, uint32_t leaf, const uint8_t *randomizer,
		    const uint8_t *message, size_t size, uint32_t count, struct mkb_try *best)
{
	struct input input = {{0}, MKB_LMS_PREFIX_SIZE + key->ots.n, message, size};
	const size_t blocks = count_blocks(&input);
	uint32_t ivs[MKB_SEARCH_BATCH * 8], states[MKB_SEARCH_BATCH * 8];
	uint32_t first[MKB_SEARCH_BATCH * 16], later[MKB_SEARCH_BATCH * 16];
	size_t in_later = 0;

	mkb_lms_prefix(input.start, key, leaf, MKB_LMS_MESSAGE);
	mkb_copy(input.start + MKB_LMS_PREFIX_SIZE, randomizer, key->ots.n);
	mkb_search_repeat(ivs, mkb_sha256_iv, 8);
	load_block(first, &input, 0);

	*best = (struct mkb_try){0, MKB_SEARCH_NONE};
	for (uint64_t done = 0; done < count; done += MKB_SEARCH_BATCH) {
		for (unsigned int i = 0; i < MKB_SEARCH_BATCH; i++) {
			first[16 * i + COUNTER_WORD] = (uint32_t)done + i;
		}
		mkb_sha256_compress_each(states, ivs, first, MKB_SEARCH_BATCH);
		for (size_t block = 1; block < blocks; block++) {
			if (in_later != block) {
				load_block(later, &input, block);
				in_later = block;
			}
			mkb_sha256_compress_each(states, states, later, MKB_SEARCH_BATCH);
		}
		for (unsigned int i = 0; i < MKB_SEARCH_BATCH && done + i < count; i++) {
			const unsigned int steps = count_steps(&key->ots, states + 8 * i);

			if (steps < best->steps) {
				*best = (struct mkb_try){done + i, steps};
			}
		}
	}
}

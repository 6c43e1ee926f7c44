/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Key generation and signing under an LMS tree, with any one-time encoding, in pieces that can run
 * in parallel. These functions keep no state: the caller keeps the tree, and sees to it that a leaf
 * signs once. Those that return bool return false if SHA-256 failed.
 */

#ifndef MKB_HOST_LMS_SIGN_H_
#define MKB_HOST_LMS_SIGN_H_

#include "../sign/lms_ots.h"
#include "search.h"

/* Where in the randomizer a search puts its counter: four bytes, big-endian, on a word border. */
#define MKB_LMS_COUNTER_OFFSET 2U

/*
 * Writes `count` leaves of n bytes, from number `first`. `seed` has n bytes. Neither this function
 * nor the next reads the key's root.
 */
MKB_MUST_CHECK bool mkb_lms_leaves(const struct mkb_lms_key *key, const uint8_t *seed,
				   uint32_t first, uint32_t count, uint8_t *leaves);

/* Writes the parents, from number `first` of their row, of 2 * `count` children at `height`. */
MKB_MUST_CHECK bool mkb_lms_parents(const struct mkb_lms_key *key, unsigned int height,
				    uint32_t first, uint32_t count, const uint8_t *children,
				    uint8_t *parents);

/* Writes mkb_lms_one_time_size() bytes. Also returns false if the digest has no codeword. */
MKB_MUST_CHECK bool mkb_lms_sign(const struct mkb_lms_key *key, const uint8_t *seed, uint32_t leaf,
				 const uint8_t *randomizer, const uint8_t *message, size_t size,
				 uint8_t *signature);

/*
 * Tries `randomizer` with each counter below `count`, and finds the lowest of those that make the
 * message cheapest to verify. With z-OTS there may be none that can sign it.
 */
void mkb_lms_search(const struct mkb_lms_key *key, uint32_t leaf, const uint8_t *randomizer,
		    const uint8_t *message, size_t size, uint32_t count, struct mkb_try *best);

#endif /* MKB_HOST_LMS_SIGN_H_ */

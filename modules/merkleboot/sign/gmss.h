/* SPDX-License-Identifier: Apache-2.0 */

/*
 * GMSS over a state in memory, with no store. The state is mkb_gmss_sizes.state bytes, the same on
 * every machine, and holds its own version and type.
 *
 * The caller keeps two rules. It records an index as spent before it releases the signature. And
 * it stores the state whenever the bottom tree has changed, before anything more is released or
 * computed. Storing the state after mkb_gmss_advance(), and releasing only then, keeps both.
 */

#ifndef MKB_SIGN_GMSS_H_
#define MKB_SIGN_GMSS_H_

#include <merkleboot/sign.h>

#include "../hash/sha256.h"

/* More work than any call can do. */
#define MKB_GMSS_UNLIMITED UINT32_MAX

/* Starts a key of a valid type. */
void mkb_gmss_seed(uint8_t *state, const struct mkb_gmss_type *type,
		   const uint8_t seed[MKB_GMSS_SEED_SIZE]);

/*
 * Works on a key that is not ready, after mkb_gmss_seed() or mkb_gmss_skip(), for about `hashes`
 * blocks. Returns MKB_ERR_UNFINISHED until it is.
 */
MKB_MUST_CHECK mkb_result mkb_gmss_grow(uint8_t *state, uint32_t hashes);
bool mkb_gmss_is_ready(const uint8_t *state);
/* Changes each time that mkb_gmss_grow() has done enough to be worth storing. */
uint32_t mkb_gmss_milestone(const uint8_t *state);

/*
 * Whether a state from storage has our version, a valid type, that type's size and an index within
 * it. Every function below needs that. It is no checksum.
 */
MKB_MUST_CHECK bool mkb_gmss_check(const uint8_t *state, size_t size);

const struct mkb_gmss_type *mkb_gmss_type_of(const uint8_t *state);
/* The next signature's index, or the capacity once there is none. */
const struct mkb_count *mkb_gmss_index(const uint8_t *state);
void mkb_gmss_capacity(const struct mkb_gmss_type *type, struct mkb_count *capacity);
bool mkb_gmss_is_exhausted(const uint8_t *state);

/* Returns the key's size. */
size_t mkb_gmss_public_key(const uint8_t *state, uint8_t key[MKB_GMSS_MAX_KEY_SIZE]);

/*
 * A signature is these three in turn, on a state that is ready and not exhausted. They leave it as
 * it is, and return false if the source or the sink failed.
 */
MKB_MUST_CHECK bool mkb_gmss_digest(uint8_t *state, const struct mkb_source *message,
				    uint8_t digest[32]);
MKB_MUST_CHECK bool mkb_gmss_write_upper(uint8_t *state, const struct mkb_sink *sink);
MKB_MUST_CHECK bool mkb_gmss_write_lower(uint8_t *state, const uint8_t digest[32],
					 const struct mkb_sink *sink);

/* The leaf that signed the bottom tree, if there are two layers or more. */
const uint8_t *mkb_gmss_upper_leaf(const uint8_t *state);

/* The offline step: moves to the next index. After MKB_ERR_FAULT, discard the state. */
MKB_MUST_CHECK mkb_result mkb_gmss_advance(uint8_t *state);

#define MKB_GMSS_NOTE_TAG_SIZE 8U

/* The leaf that an offline step adds to a bottom tree, and a tag that needs the leaf's seed. */
struct mkb_gmss_note {
	uint8_t bytes[MKB_SHA256_SIZE + MKB_GMSS_NOTE_TAG_SIZE];
	/* Whether the bytes hold anything, genuine or not. */
	bool given;
};

/* The bytes of a note that are in use, or 0 if this type's steps are not worth noting. */
unsigned int mkb_gmss_note_size(const struct mkb_gmss_type *type);

/* mkb_gmss_advance(), which takes the leaf from a genuine `note`, or else computes and notes it. */
MKB_MUST_CHECK mkb_result mkb_gmss_advance_noted(uint8_t *state, struct mkb_gmss_note *note);

/*
 * Moves to `target` or beyond, given that a lost copy of this state may have got that far. Within
 * a ready state's bottom tree it is exact. Otherwise it also gives up every upper leaf that the
 * copy may have used or chosen a tree for, and the state is not ready: store it, then call
 * mkb_gmss_grow().
 * A target in the past does nothing, and one past the end exhausts the key.
 */
MKB_MUST_CHECK mkb_result mkb_gmss_skip(uint8_t *state, const struct mkb_count *target);

/*
 * Writes the ready state in `signer`'s memory to a partition without a key, and leaves the signer
 * mounted. The key is in the clear, in the format that every release mounts. Whoever held that
 * state must never sign with it again.
 */
MKB_MUST_CHECK mkb_result mkb_signer_provision(struct mkb_signer *signer);

#endif /* MKB_SIGN_GMSS_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The pieces of an SLH-DSA signature, for a host. The message's digest names every tree that a
 * signature needs, so the caller may build them in any order and on any number of threads.
 * Trees are named as in XMSS^MT, and FORS keys belong to the leaves of layer 0. Nodes are bytes
 * here. The back end must be one of our own.
 */

#ifndef MKB_HOST_SLH_DSA_SIGN_H_
#define MKB_HOST_SLH_DSA_SIGN_H_

#include "../verify/slh_dsa.h"
#include "xmss_sign.h"

#define MKB_SLH_DSA_SECRET_SIZE (2 * MKB_SLH_DSA_N)

struct mkb_slh_dsa_signer {
	struct mkb_slh_dsa_key key;
	/* SK.seed, then SK.prf. */
	const uint8_t *secret;
};

/* PRF_msg, for the deterministic variant (FIPS 205, 9.2). */
MKB_MUST_CHECK bool mkb_slh_dsa_randomizer(const struct mkb_slh_dsa_signer *signer,
					   const uint8_t *message, size_t size,
					   uint8_t randomizer[MKB_SHA256_SIZE]);

void mkb_slh_dsa_leaves(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			unsigned int first, unsigned int count, uint8_t *out);

/* Hashes `count` pairs of nodes at `height` into the nodes above them, numbered from `first`. */
void mkb_slh_dsa_parents(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			 unsigned int height, unsigned int first, unsigned int count,
			 const uint8_t *children, uint8_t *out);

/* Writes a leaf's one-time signature of a root, or of a FORS public key: a node for each chain. */
void mkb_slh_dsa_sign_root(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			   unsigned int leaf, const uint8_t root[MKB_SLH_DSA_N], uint8_t *out);

/*
 * Builds the FORS tree that holds `fors_leaf`, and writes that leaf's secret, its path and the
 * root. `scratch` has room for 2^fors_height nodes.
 */
void mkb_slh_dsa_fors_tree(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			   unsigned int leaf, unsigned int fors_leaf, uint8_t *scratch,
			   uint8_t *out);

/* Hashes the roots of all FORS trees into the public key that `leaf` signs. */
void mkb_slh_dsa_fors_key(const struct mkb_slh_dsa_signer *signer, struct mkb_xmss_tree tree,
			  unsigned int leaf, const uint8_t *roots, uint8_t out[MKB_SLH_DSA_N]);

#endif /* MKB_HOST_SLH_DSA_SIGN_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * In place of verify/lms.c: the same verifier, with the key's parameters as constants. The program
 * defines MKB_TINY_LMS_TYPE and MKB_TINY_LMOTS_TYPE, the two typecodes that start mkb_pub_key.
 */

#include "../verify/lms_chain.c"
#include "../verify/lms_tree.c"
#include "../verify/lms_winternitz.c"

/* RFC 8554, tables 1 and 2, and SP 800-208, 4.1 and 4.2. */
enum {
	LMS_N = MKB_TINY_LMOTS_TYPE <= 4 ? 32 : 24,
	LMS_W = 1 << (MKB_TINY_LMOTS_TYPE - 1) % 4,
	LMS_H = 5 * (MKB_TINY_LMS_TYPE % 5 + 1),
	LMS_CHECKSUM_CHAINS = LMS_W == 1 ? LMS_N / 8 + 5 : 8 / LMS_W + 1,
};

MKB_STATIC_ASSERT(sizeof(mkb_pub_key) == ROOT_OFFSET + LMS_N);
/* The checksum needs every one of its digits, and no more. */
MKB_STATIC_ASSERT((MKB_WINTERNITZ_MAX_CHECKSUM(LMS_N, LMS_W) >> LMS_W * (LMS_CHECKSUM_CHAINS - 1)) -
			  1 <
		  (1U << LMS_W) - 1);

static int only_position(const struct mkb_ots *ots, struct mkb_digits *digits, unsigned int chain);

static const struct mkb_encoding only_encoding = {NULL, only_position, .any_height = false};

static const struct mkb_lms_key only_key = {
	.raw = mkb_pub_key,
	.ots.encoding = &only_encoding,
	.ots.message_chains = MKB_WINTERNITZ_MESSAGE_CHAINS(LMS_N, LMS_W),
	.ots.last = (1U << LMS_W) - 1,
	.ots.checksum_chains = LMS_CHECKSUM_CHAINS,
	.ots.w = LMS_W,
	.ots.n = LMS_N,
	.ots.step_bits = 8,
	.height = LMS_H,
};

__attribute__((flatten)) static int only_position(const struct mkb_ots *ots,
						  struct mkb_digits *digits, unsigned int chain)
{
	(void)ots;
	return winternitz_position(&only_key.ots, digits, chain);
}

static mkb_result verify_lms(const struct mkb_key *key, const uint8_t *message, size_t message_size,
			     const struct mkb_source *signature)
{
	struct mkb_digits digits;
	const mkb_step_result error =
		check_signature(&digits, &only_key, message, message_size, signature);

	(void)key;
	return error == MKB_STEP_PASSED
		       ? mkb_confirm_root(digits.digest, mkb_pub_key + ROOT_OFFSET, LMS_N)
		       : mkb_error(error);
}

const struct mkb_scheme mkb_lms = {verify_lms, NULL, MKB_TLV_LMS, NULL};

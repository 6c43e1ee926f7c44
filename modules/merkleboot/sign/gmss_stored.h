/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A GMSS state as the journal stores it: without the leaves that are yet to be built, which makes
 * room for notes, and sealed if there is a secret. Neither changes the size of a checkpoint.
 */

#ifndef MKB_SIGN_GMSS_STORED_H_
#define MKB_SIGN_GMSS_STORED_H_

#include "gmss_state.h"

/* Of struct mkb_seal. A sealed state has it in place of its version. */
enum mkb_gmss_form {
	/* In the clear, and with nothing left out. */
	MKB_GMSS_WHOLE,
	MKB_GMSS_CLEAR = MKB_GMSS_VERSION,
	MKB_GMSS_SEALED,
	/* Sealed, but the partition may still have copies in the clear. */
	MKB_GMSS_SEALING,
};

/* As in struct mkb_state_ops. */
unsigned int mkb_gmss_pack(uint8_t *state, const struct mkb_seal *seal);
void mkb_gmss_unpack(uint8_t *state, const struct mkb_seal *seal);

/*
 * Checks and unpacks what came from flash, or returns MKB_ERR_STATE or MKB_ERR_SEAL. A seal that is
 * MKB_GMSS_SEALED becomes MKB_GMSS_SEALING unless the state is too.
 */
MKB_MUST_CHECK mkb_result mkb_gmss_open_stored(uint8_t *state, size_t size, unsigned int omitted,
					       struct mkb_seal *seal);

#endif /* MKB_SIGN_GMSS_STORED_H_ */

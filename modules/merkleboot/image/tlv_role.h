/* SPDX-License-Identifier: Apache-2.0 */

/* What the boot policy makes of each type of unprotected TLV. */

#ifndef MKB_IMAGE_TLV_ROLE_H_
#define MKB_IMAGE_TLV_ROLE_H_

#include "../verify/tlv.h"

enum tlv_role {
	FORBIDDEN,
	DIGEST,
	KEY_HASH,
	/* MCUboot's full public key, which may stand in for a KEYHASH. */
	PUBLIC_KEY,
	SIGNATURE,
	/* Allowed, and MCUboot's business. */
	OTHER,
};

/*
 * MCUboot's list of unprotected types, which has to be switched off to admit ours, and ours. All
 * six of ours are listed in every build, so an image may be signed for other bootloaders too.
 */
static enum tlv_role role_of(uint16_t type)
{
	if (type == MKB_TLV_KEYHASH) {
		return KEY_HASH;
	}
	if (type == MKB_TLV_PUBKEY) {
		return PUBLIC_KEY;
	}
	if (type == MKB_TLV_SHA256) {
		return DIGEST;
	}
	if (MKB_TLV_IS_SIGNATURE(type)) {
		return SIGNATURE;
	}
	if (type == MKB_TLV_SHA384 || type == MKB_TLV_SHA512 ||
	    (type >= MKB_TLV_FIRST_WRAPPED_KEY && type <= MKB_TLV_LAST_WRAPPED_KEY)) {
		return OTHER;
	}
	return FORBIDDEN;
}

#endif /* MKB_IMAGE_TLV_ROLE_H_ */

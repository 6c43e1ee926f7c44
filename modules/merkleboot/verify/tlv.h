/* SPDX-License-Identifier: Apache-2.0 */

/* The types of an image's TLVs. docs/reference/formats.md says what their values hold. */

#ifndef MKB_VERIFY_TLV_H_
#define MKB_VERIFY_TLV_H_

#include "../hash/bytes.h"

/* MCUboot's, from its bootutil/image.h. */
#define MKB_TLV_KEYHASH           0x0001U
#define MKB_TLV_PUBKEY            0x0002U
#define MKB_TLV_SHA256            0x0010U
#define MKB_TLV_SHA384            0x0011U
#define MKB_TLV_SHA512            0x0012U
/* RSA, ECDSA and Ed25519 signatures. */
#define MKB_TLV_FIRST_CLASSICAL   0x0020U
#define MKB_TLV_LAST_CLASSICAL    0x0024U
/* The wrapped keys of encrypted images. */
#define MKB_TLV_FIRST_WRAPPED_KEY 0x0030U
#define MKB_TLV_LAST_WRAPPED_KEY  0x0034U
/* Protected. */
#define MKB_TLV_SECURITY_COUNTER  0x0050U
/* Protected, in a compressed image: the body's size, the digest and the classical signature. */
#define MKB_TLV_DECOMP_SIZE       0x0070U
#define MKB_TLV_DECOMP_SHA        0x0071U
#define MKB_TLV_DECOMP_SIGNATURE  0x0072U
/* Likewise: the size of the compressed body before it was padded for encryption. */
#define MKB_TLV_COMP_DEC_SIZE     0x0073U

/* Our signatures. LMS has the number that is proposed for MCUboot, and the rest vendor numbers. */
#define MKB_TLV_LMS     0x0026U
#define MKB_TLV_XMSS    0x4DA0U
#define MKB_TLV_XMSSMT  0x4DA1U
#define MKB_TLV_HSS     0x4DA2U
#define MKB_TLV_ZOTS    0x4DA3U
#define MKB_TLV_SLH_DSA 0x4DA4U

/* Protected. Its value is the KEYHASH of each key that the image revokes. */
#define MKB_TLV_REVOKE 0x4DB0U

/* Follows a signature of the image that decompression gives: that key's, of the compressed one. */
#define MKB_TLV_COMPRESSED_SIGNATURE 0x4DB1U

#define MKB_TLV_IS_SIGNATURE(type)                                                                 \
	(((type) >= MKB_TLV_FIRST_CLASSICAL && (type) <= MKB_TLV_LAST_CLASSICAL) ||                \
	 (type) == MKB_TLV_LMS || ((type) >= MKB_TLV_XMSS && (type) <= MKB_TLV_SLH_DSA))

/* The range of vendor numbers leaves out no scheme, and holds nothing else. */
MKB_STATIC_ASSERT(MKB_TLV_XMSSMT == MKB_TLV_XMSS + 1 && MKB_TLV_HSS == MKB_TLV_XMSS + 2 &&
		  MKB_TLV_ZOTS == MKB_TLV_XMSS + 3 && MKB_TLV_SLH_DSA == MKB_TLV_XMSS + 4);
MKB_STATIC_ASSERT(!MKB_TLV_IS_SIGNATURE(MKB_TLV_REVOKE));

#endif /* MKB_VERIFY_TLV_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * Verification of hash-based signatures.
 *
 * Conventions of the whole C API:
 *  - No call allocates, blocks or keeps state, so any number may run at once.
 *  - A call succeeded only if it returned MKB_OK. Failures are non-zero too: never test a
 *    result as a boolean.
 *  - Keys are trusted, and every parameter comes from the key. Whatever comes through a
 *    struct mkb_source is not trusted.
 */

#ifndef MERKLEBOOT_VERIFY_H_
#define MERKLEBOOT_VERIFY_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define MKB_MUST_CHECK __attribute__((warn_unused_result))
#else
/** Makes the compiler warn of an ignored result, where it can. */
#define MKB_MUST_CHECK
#endif

/** MKB_OK or one of MKB_ERR_*. Later releases may add errors. */
typedef uint32_t mkb_result;

/** A position or a length in a source. */
typedef uint32_t mkb_offset;

/** Success. No cleared, saturated or off-by-one register holds this value. */
#define MKB_OK             ((mkb_result)UINT32_C(0x5AC3A63C))
/** The signature has the wrong length or does not match the message and key. */
#define MKB_ERR_SIGNATURE  UINT32_C(2)
/** The key is not one of its scheme's parameter sets. */
#define MKB_ERR_KEY        UINT32_C(3)
/** The read callback failed. */
#define MKB_ERR_READ       UINT32_C(4)
/** The SHA-256 library or accelerator failed. */
#define MKB_ERR_HASH       UINT32_C(5)
/** Not an MCUboot image, or its lengths disagree or leave the slot. */
#define MKB_ERR_FORMAT     UINT32_C(6)
/** An unprotected TLV is of a forbidden type, repeated or out of place. */
#define MKB_ERR_TLV        UINT32_C(7)
/** The image has no SHA-256 TLV, or does not match it. */
#define MKB_ERR_DIGEST     UINT32_C(8)
/** None of the given keys has signed the image. */
#define MKB_ERR_UNSIGNED   UINT32_C(9)
/** The image cannot run from where it is. */
#define MKB_ERR_PLACEMENT  UINT32_C(10)
/** The image's key has been revoked. */
#define MKB_ERR_REVOKED    UINT32_C(11)
/** The image's key is trusted for other images only. */
#define MKB_ERR_UNBOUND    UINT32_C(12)
/** The image's revocation is malformed, or names a key that does not come before its signer. */
#define MKB_ERR_REVOCATION UINT32_C(13)

/** A range of untrusted bytes, in flash or anywhere else. */
struct mkb_source {
	/**
	 * Copies @p size bytes at @p offset into @p buffer and returns 0, or returns any other
	 * value on failure. It is asked only for bytes within the range.
	 */
	int (*read)(const void *context, mkb_offset offset, void *buffer, size_t size);
	/** Passed to the callback. */
	const void *context;
	/** The offset of the range's first byte. offset + size may not exceed 2^32. */
	mkb_offset offset;
	/** The number of bytes in the range. */
	mkb_offset size;
};

/**
 * The read callback for RAM or memory-mapped flash, with the address of offset 0 as its context.
 * An image that is read through it is hashed where it lies.
 */
int mkb_read_memory(const void *context, mkb_offset offset, void *buffer, size_t size);

/** A signature scheme. A program links only those that its keys name. */
struct mkb_scheme;

/** XMSS with SHA-256 (RFC 8391, SP 800-208): heights 10, 16 and 20; n = 32 and 24. */
extern const struct mkb_scheme mkb_xmss;

/** XMSS^MT with SHA-256 (RFC 8391, SP 800-208): every height and number of layers; n = 32 and 24.
 */
extern const struct mkb_scheme mkb_xmssmt;

/** LMS with SHA-256 (RFC 8554, SP 800-208): every height and width; n = 32 and 24. */
extern const struct mkb_scheme mkb_lms;

/** HSS (RFC 8554): 1 to 8 levels of those LMS trees, or of GMSS's other heights and widths. */
extern const struct mkb_scheme mkb_hss;

/** An LMS tree of z-OTS one-time keys. Not a standard; docs/reference/formats.md defines it. */
extern const struct mkb_scheme mkb_zots;

/**
 * SLH-DSA-SHA2-128s and -128f (FIPS 205), in pure mode with an empty context. They are two schemes
 * because a raw key does not say which it is.
 */
extern const struct mkb_scheme mkb_slh_dsa_128s;
/** SLH-DSA-SHA2-128f; see mkb_slh_dsa_128s. */
extern const struct mkb_scheme mkb_slh_dsa_128f;

/** A public key, in the bytes that `merkleboot getpub -e raw` writes. */
struct mkb_key {
	/** Such as &mkb_lms. */
	const struct mkb_scheme *scheme;
	/** The key's bytes. */
	const uint8_t *raw;
	/** The number of those bytes. */
	size_t size;
};

/**
 * Checks that @p signature, the whole of it, is @p key's signature of @p message.
 *
 * Each byte of the signature is read at most once.
 */
MKB_MUST_CHECK mkb_result mkb_verify(const struct mkb_key *key, const uint8_t *message,
				     size_t message_size, const struct mkb_source *signature);

/** A few words on @p result for a log line. Never NULL. */
const char *mkb_result_text(mkb_result result);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_VERIFY_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * EXPERIMENTAL: the bounded-leakage Merkle signatures of Eisenbarth, von Maurich and Ye, built on
 * AES-128 alone. They aim at 80 bits of security, are unfit for products, and are no struct
 * mkb_scheme, so no image can boot by them.
 *
 * <merkleboot/sign.h> has the conventions, except that there is no lock: one call at a time for
 * each signer. MKB_ERR_HASH says that AES failed, and unmounts the signer.
 */

#ifndef MERKLEBOOT_MSS_H_
#define MERKLEBOOT_MSS_H_

#include <merkleboot/sign.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The size of an AES-128 key, and of a block. */
#define MKB_AES_SIZE         16U
/** The size of the largest public key. */
#define MKB_MSS_MAX_KEY_SIZE 36U

/** AES-128, in hardware or software. */
struct mkb_aes {
	/**
	 * Encrypts @p count blocks, 1 or 2, each by itself and in place, with AES-128. Returns 0,
	 * or any other value on failure. Keys and blocks may be secret, and are not aligned.
	 */
	int (*encrypt)(void *context, const uint8_t key[MKB_AES_SIZE], uint8_t *blocks,
		       size_t count);
	/** Passed to the callback. */
	void *context;
};

/** That callback over Mbed TLS, in a build that defines MKB_AES_MBEDTLS. It needs no context. */
int mkb_aes_mbedtls(void *context, const uint8_t key[MKB_AES_SIZE], uint8_t *blocks, size_t count);

/** And in software, for AVR. */
int mkb_aes_avr(void *context, const uint8_t key[MKB_AES_SIZE], uint8_t *blocks, size_t count);

/** A parameter set. */
struct mkb_mss_type {
	/** 20 for MJH-160, or 32 for MJH-256. */
	uint8_t digest_size;
	/** H: 2 to 20. */
	uint8_t height;
	/** K: 2 to H, with H - K even. A larger K takes more memory and touches secrets less. */
	uint8_t k;
	/** Bits in a Winternitz digit: 2 to 4. */
	uint8_t width;
};

/** In bytes. */
struct mkb_mss_sizes {
	/** What a signer needs as its memory. */
	uint32_t state;
	/** A whole signature. */
	uint32_t signature;
	/** The raw public key. */
	uint32_t public_key;
};

/** Returns MKB_ERR_KEY if @p type is out of range. */
MKB_MUST_CHECK mkb_result mkb_mss_get_sizes(const struct mkb_mss_type *type,
					    struct mkb_mss_sizes *sizes);

/** Checks that @p signature, the whole of it, is @p key's of @p message. Reads each byte once. */
MKB_MUST_CHECK mkb_result mkb_mss_verify(const struct mkb_aes *aes, const uint8_t *key,
					 size_t key_size, const struct mkb_source *message,
					 const struct mkb_source *signature);

/** Fill in the first four fields, and zero the rest. One partition has one signer. */
struct mkb_mss_signer {
	/** The partition that holds the key. */
	struct mkb_flash flash;
	/** The cipher that all hashing is built on. */
	struct mkb_aes aes;
	/** Holds the key's state, secrets included. */
	uint8_t *memory;
	/** At least mkb_mss_sizes::state. */
	size_t memory_size;

	/** @cond PRIVATE */
	struct mkb_journal journal;
	uint8_t mounted;
	/** @endcond */
};

/** What mkb_mss_get_status() reports. */
struct mkb_mss_status {
	/** The next signature's index. */
	uint32_t used;
	/** The signatures that the key can still make. */
	uint32_t remaining;
	/** For mkb_mss_verify(). */
	uint8_t public_key[MKB_MSS_MAX_KEY_SIZE];
	/** The bytes of public_key that are in use. */
	size_t public_key_size;
};

/**
 * Generates a key from @p seed, which must be secret, fresh entropy, writes it to flash and leaves
 * the signer mounted. Returns MKB_ERR_OCCUPIED rather than overwrite a key.
 */
MKB_MUST_CHECK mkb_result mkb_mss_generate(struct mkb_mss_signer *signer,
					   const struct mkb_mss_type *type,
					   const uint8_t seed[MKB_AES_SIZE]);

/** Loads the key and recovers from any power cut. Never formats. */
MKB_MUST_CHECK mkb_result mkb_mss_mount(struct mkb_mss_signer *signer);

/** Wipes the signer's memory. */
void mkb_mss_unmount(struct mkb_mss_signer *signer);

/** Destroys the key for good. If power fails meanwhile, call it again. */
MKB_MUST_CHECK mkb_result mkb_mss_erase(struct mkb_mss_signer *signer);

/**
 * Reads @p message once, spends an index in flash, writes the signature, and then prepares and
 * stores the next one's state.
 */
MKB_MUST_CHECK mkb_result mkb_mss_sign(struct mkb_mss_signer *signer,
				       const struct mkb_source *message,
				       const struct mkb_sink *signature);

/** Describes a mounted signer's key, and how much of it is used. */
MKB_MUST_CHECK mkb_result mkb_mss_get_status(const struct mkb_mss_signer *signer,
					     struct mkb_mss_status *status);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_MSS_H_ */

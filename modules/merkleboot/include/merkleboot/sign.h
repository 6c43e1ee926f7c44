/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * Signing on the device, with a GMSS key whose state is in flash. Signatures and public keys are
 * HSS's (RFC 8554), and verify with mkb_hss.
 *
 * <merkleboot/verify.h> has the conventions, except that these calls keep state, in a struct
 * mkb_signer and its partition, and wait for its lock and its flash. A callback may not call the
 * signer. After MKB_ERR_STATE, MKB_ERR_FLASH, MKB_ERR_COUNTER or MKB_ERR_FAULT the signer is
 * unmounted.
 *
 * The signer stores half-finished hashes, so it needs one of the module's own SHA-256 back ends.
 */

#ifndef MERKLEBOOT_SIGN_H_
#define MERKLEBOOT_SIGN_H_

#include <merkleboot/store.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The signer is not mounted, or no key is being generated. */
#define MKB_ERR_UNMOUNTED  UINT32_C(37)
/** Key generation needs another slice. */
#define MKB_ERR_UNFINISHED UINT32_C(38)
/** The key has no signature left. */
#define MKB_ERR_EXHAUSTED  UINT32_C(39)
/** The sink failed. If it was taking a signature, that index is spent. */
#define MKB_ERR_WRITE      UINT32_C(40)
/** The witness refused: the flash may have been restored from a copy. */
#define MKB_ERR_COUNTER    UINT32_C(41)
/** The signer's check of its own work failed: its memory or its computation was disturbed. */
#define MKB_ERR_FAULT      UINT32_C(42)
/** The peer's upper leaf is wrong, or belongs to a tree that has been used up since. */
#define MKB_ERR_LEAF       UINT32_C(43)
/** The entropy source failed. */
#define MKB_ERR_ENTROPY    UINT32_C(44)
/** The secret is missing or not the one that sealed the key, or the sealed state was altered. */
#define MKB_ERR_SEAL       UINT32_C(45)

/** The most layers of trees that a key has. */
#define MKB_GMSS_MAX_LAYERS    8U
/** The bytes of entropy that a new key needs. */
#define MKB_GMSS_SEED_SIZE     32U
/** The size of the largest public key. */
#define MKB_GMSS_MAX_KEY_SIZE  60U
/** The size of the secret that seals a key. */
#define MKB_SIGNER_SECRET_SIZE 32U

/** A parameter set. The top layer is first, and the heights add up to at most 80. */
struct mkb_gmss_type {
	/** The size of a hash: 24 or 32. */
	uint8_t n;
	/** 1 to MKB_GMSS_MAX_LAYERS. */
	uint8_t layers;
	/** 2 to 20. */
	uint8_t height[MKB_GMSS_MAX_LAYERS];
	/** Bits in a Winternitz digit: 1 to 10. */
	uint8_t width[MKB_GMSS_MAX_LAYERS];
};

/** In bytes. */
struct mkb_gmss_sizes {
	/** What a signer needs as its memory. */
	uint32_t state;
	/** A whole signature. */
	uint32_t signature;
	/** The start of a signature, which mkb_signer_send_upper() writes. */
	uint32_t upper;
	/** The raw public key. */
	uint32_t public_key;
};

/** Reads a name such as "gmss-m32-h10w4-h5w4", in any letter case, or returns MKB_ERR_KEY. */
MKB_MUST_CHECK mkb_result mkb_gmss_parse_type(struct mkb_gmss_type *type, const char *name);

/** Returns MKB_ERR_KEY if @p type is out of range. */
MKB_MUST_CHECK mkb_result mkb_gmss_get_sizes(const struct mkb_gmss_type *type,
					     struct mkb_gmss_sizes *sizes);

/** Takes a signature, in order and in pieces. */
struct mkb_sink {
	/** Returns 0, or any other value on failure. */
	int (*write)(void *context, const uint8_t *data, size_t size);
	/** Passed to the callback. */
	void *context;
};

/** Private, and here only for its size. */
struct mkb_seal {
	/** @cond PRIVATE */
	uint32_t key[8];
	uint8_t form;
	/** @endcond */
};

/** Fill in the fields that you need, and zero the rest. One partition has one signer. */
struct mkb_signer {
	/** The partition that holds the key. */
	struct mkb_flash flash;
	/** Holds the key's state, secrets included. Needs no alignment. */
	uint8_t *memory;
	/** At least mkb_gmss_sizes::state. */
	size_t memory_size;
	/** Optional, as a pair. Every call holds the lock from start to end. */
	void (*lock)(void *context);
	/** Releases that lock. */
	void (*unlock)(void *context);
	/**
	 * Optional, for a hardware counter. Raises the counter to @p used and returns 0, or returns
	 * any other value if it is already higher or cannot be raised. Called at the end of
	 * mounting, and between spending an index and releasing its signature. By then the count is
	 * in flash.
	 */
	int (*witness)(void *context, const struct mkb_count *used);
	/** For those three, and the next. */
	void *context;
	/**
	 * Optional, to seal the key. Writes a secret that only this device has, the same for all
	 * its life, and returns 0, or returns any other value on failure. Called once by each mount
	 * and each start of key generation.
	 */
	int (*secret)(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE]);

	/** @cond PRIVATE */
	struct mkb_journal journal;
	struct mkb_seal seal;
	uint8_t mode;
	uint8_t short_of_memory;
	/** @endcond */
};

/** What mkb_signer_get_status() reports. */
struct mkb_signer_status {
	/** The key's parameter set. */
	struct mkb_gmss_type type;
	/** The next signature's index. It includes what power cuts and damage have cost. */
	struct mkb_count used;
	/** The signatures that the key can still make. */
	struct mkb_count remaining;
	/** Erases of the most worn sector, without those that were repeated after a failure. */
	uint32_t erases;
	/** Sectors that failed and are out of use. */
	uint32_t retired_sectors;
	/** An HSS public key (RFC 8554, 6.1), for mkb_hss. */
	uint8_t public_key[MKB_GMSS_MAX_KEY_SIZE];
	/** The bytes of public_key that are in use. */
	size_t public_key_size;
};

/**
 * Starts to generate a key from @p seed, which must be secret, fresh entropy; wipe it afterwards.
 * Returns MKB_ERR_OCCUPIED rather than overwrite a key. If a reset left a key of this type
 * unfinished, goes on with that one and ignores @p seed. An unfinished key of another is erased.
 */
MKB_MUST_CHECK mkb_result mkb_signer_generate(struct mkb_signer *signer,
					      const struct mkb_gmss_type *type,
					      const uint8_t seed[MKB_GMSS_SEED_SIZE]);

/**
 * Goes on generating for about @p hashes SHA-256 blocks. Returns MKB_ERR_UNFINISHED until the last
 * slice, which also writes the key to flash and leaves the signer mounted. Now and then a slice
 * ends by saving its progress.
 */
MKB_MUST_CHECK mkb_result mkb_signer_generate_slice(struct mkb_signer *signer, uint32_t hashes);

/**
 * Loads the key, recovers from any power cut, and prepares the next signature. Never formats. A key
 * that is unfinished gives MKB_ERR_BLANK. Given a secret, it seals a key that is in the clear, for
 * good. MKB_ERR_SEAL changes nothing.
 */
MKB_MUST_CHECK mkb_result mkb_signer_mount(struct mkb_signer *signer);

/** Wipes the signer's memory. The flash is always up to date, so this need not be called. */
void mkb_signer_unmount(struct mkb_signer *signer);

/** Destroys the key for good, mounted or not. If power fails meanwhile, call it again. */
MKB_MUST_CHECK mkb_result mkb_signer_erase(struct mkb_signer *signer);

/**
 * The online step: reads @p message once, spends an index in flash, and only then writes the
 * signature. MKB_ERR_READ spends nothing. Runs the offline step first if it is still due.
 */
MKB_MUST_CHECK mkb_result mkb_signer_sign(struct mkb_signer *signer,
					  const struct mkb_source *message,
					  const struct mkb_sink *signature);

/**
 * The offline step: forgets the last signature's secret and prepares the next. Returns at once if
 * that is done already.
 */
MKB_MUST_CHECK mkb_result mkb_signer_prepare(struct mkb_signer *signer);

/**
 * Writes the start of the next signature, which does not depend on the message, and spends nothing:
 * the number of upper layers, and for each its LMS signature and the public key that it signs.
 */
MKB_MUST_CHECK mkb_result mkb_signer_send_upper(struct mkb_signer *signer,
						const struct mkb_sink *signature);

/**
 * mkb_signer_sign() for the rest of that signature, if the peer has done its share of work.
 *
 * @p upper_leaf is the n-byte leaf, T[2^h + q] in RFC 8554, that verifying the last of those LMS
 * signatures yields. If it is not, the result is MKB_ERR_LEAF and nothing is spent. A key of one
 * layer has no upper leaf, and ignores it.
 */
MKB_MUST_CHECK mkb_result mkb_signer_sign_lower(struct mkb_signer *signer,
						const uint8_t *upper_leaf,
						const struct mkb_source *message,
						const struct mkb_sink *signature);

/** Describes a mounted signer's key, and how much of it is used. */
MKB_MUST_CHECK mkb_result mkb_signer_get_status(struct mkb_signer *signer,
						struct mkb_signer_status *status);

/**
 * Narrows down the @p result of the signer's last call. MKB_ERR_SPACE becomes MKB_ERR_MEMORY,
 * MKB_ERR_PARTITION or MKB_ERR_GEOMETRY, and MKB_ERR_STATE one of the last two if the partition
 * seems to have been written for another. Any other result stays as it is.
 */
mkb_result mkb_signer_cause(struct mkb_signer *signer, mkb_result result);

/** mkb_result_text(), with the signer's errors too. */
const char *mkb_signer_result_text(mkb_result result);

#ifdef __cplusplus
}
#endif

#endif /* MERKLEBOOT_SIGN_H_ */

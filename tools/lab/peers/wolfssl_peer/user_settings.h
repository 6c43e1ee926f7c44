/* SPDX-License-Identifier: Apache-2.0 */

/*
 * wolfSSL for a bootloader that verifies with one algorithm, chosen by a PEER_ macro.
 * wolfssl.py adds the choices that depend on the core.
 */

#ifndef LAB_USER_SETTINGS_H_
#define LAB_USER_SETTINGS_H_

/* No operating system, heap or entropy. */
#define WOLFCRYPT_ONLY
#define SINGLE_THREADED
#define NO_FILESYSTEM
#define WOLFSSL_NO_SOCK
#define WC_NO_RNG
#if defined(PEER_ML_DSA_44)
/* Its fastest form allocates once, and frees in the same function. So that counts as stack. */
#define XMALLOC_OVERRIDE
#define XMALLOC(size, heap, type)  ((void)(heap), (void)(type), __builtin_alloca(size))
#define XFREE(pointer, heap, type) ((void)(pointer), (void)(heap), (void)(type))
#else
#define WOLFSSL_NO_MALLOC
#endif

/* Verifying handles no secret, so it needs no defence against side channels. */
#define WC_NO_HARDEN
#define WC_NO_CACHE_RESISTANT

/* These are on by default. */
#define NO_AES
#define NO_ASN
#define NO_CERTS
#define NO_DES3
#define NO_DH
#define NO_DSA
#define NO_HMAC
#define NO_MD4
#define NO_MD5
#define NO_PWDBASED
#define NO_SHA
#if !defined(PEER_RSA2048)
#define NO_RSA
#endif

#if !defined(__ARM_FEATURE_UNALIGNED)
#define WOLFSSL_USE_ALIGN
#define WOLFSSL_GENERAL_ALIGNMENT 4
#endif

#if defined(PEER_XMSS)
#define WOLFSSL_HAVE_XMSS
#define WOLFSSL_XMSS_VERIFY_ONLY
#define WOLFSSL_XMSS_MAX_HEIGHT 20
#endif

#if defined(PEER_LMS)
#define WOLFSSL_HAVE_LMS
#define WOLFSSL_LMS_VERIFY_ONLY
#define WOLFSSL_LMS_SHA256_192
#define WOLFSSL_LMS_MAX_LEVELS 1
#endif

#if defined(PEER_P256) || defined(PEER_RSA2048)
#define WOLFSSL_SP_MATH
#define WOLFSSL_SP_NO_MALLOC
#define SP_WORD_SIZE 32
#endif

#if defined(PEER_P256)
#define HAVE_ECC
#define ECC_USER_CURVES
#define NO_ECC_SIGN
#define NO_ECC_DHE
#define WOLFSSL_HAVE_SP_ECC
#define SP_INT_BITS 256
#endif

#if defined(PEER_RSA2048)
#define WC_RSA_PSS
#define WC_NO_RSA_OAEP
#define WOLFSSL_RSA_PUBLIC_ONLY
#define WOLFSSL_RSA_VERIFY_INLINE
#define WOLFSSL_HAVE_SP_RSA
#define WOLFSSL_SP_NO_3072
#define RSA_MAX_SIZE 2048
#define SP_INT_BITS  2048
#endif

#if defined(PEER_ML_DSA_44)
#define WOLFSSL_HAVE_MLDSA
#define WOLFSSL_MLDSA_VERIFY_ONLY
#define WOLFSSL_MLDSA_ASSIGN_KEY
#define WOLFSSL_MLDSA_NO_ASN1
#define WOLFSSL_NO_ML_DSA_65
#define WOLFSSL_NO_ML_DSA_87
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#endif

#endif /* LAB_USER_SETTINGS_H_ */

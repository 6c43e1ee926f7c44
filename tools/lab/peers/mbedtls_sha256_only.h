/* SPDX-License-Identifier: Apache-2.0 */

/* Mbed TLS with SHA-256 alone, in its faster form: without MBEDTLS_SHA256_SMALLER. */

#define MBEDTLS_SHA256_C

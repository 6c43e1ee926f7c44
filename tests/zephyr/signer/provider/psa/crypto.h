/* SPDX-License-Identifier: Apache-2.0 */

/* A stand-in for a vendor's PSA provider, with as much of the API as key generation needs. */

#include <stddef.h>
#include <stdint.h>

#define PSA_SUCCESS 0

int32_t psa_crypto_init(void);
int32_t psa_generate_random(uint8_t *output, size_t size);

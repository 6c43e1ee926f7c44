/* SPDX-License-Identifier: Apache-2.0 */

/* Enough to build the verifiers as they are on any library's SHA-256, which hash_model.h plays. */

typedef int psa_hash_operation_t;

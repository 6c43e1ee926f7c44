/* SPDX-License-Identifier: Apache-2.0 */

/* The bootloader of this build, as both MCUboot and an application that checks slots see it. */

#ifndef MKB_PORT_BOOTLOADER_H_
#define MKB_PORT_BOOTLOADER_H_

#include "../image/boot.h"

#if defined(CONFIG_BOOT_IMG_HASH_ALG_SHA512)
#define MKB_IMAGE_HASH      MKB_IMAGE_SHA512
#define MKB_IMAGE_HASH_NAME "SHA-512"
#elif defined(CONFIG_BOOT_IMG_HASH_ALG_SHA384)
#define MKB_IMAGE_HASH      MKB_IMAGE_SHA384
#define MKB_IMAGE_HASH_NAME "SHA-384"
#else
#define MKB_IMAGE_HASH      MKB_IMAGE_SHA256
#define MKB_IMAGE_HASH_NAME "SHA-256"
#endif

extern const struct mkb_bootloader mkb_bootloader;

/* Only with MKB_REVOCATION. It has no meaning until it is opened. */
extern struct mkb_revocation_store mkb_record;

/* Only in the application: for each key, its type and its KEYHASH. */
extern const char *const mkb_key_names[];

/* A struct mkb_source's callback, with a flash area as its context. */
int mkb_read_area(const void *area, uint32_t offset, void *buffer, size_t size);

#endif /* MKB_PORT_BOOTLOADER_H_ */

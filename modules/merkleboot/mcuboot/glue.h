/* SPDX-License-Identifier: Apache-2.0 */

/* What the wrapped functions share. They carry facts to image/, and its verdicts back. */

#ifndef MKB_MCUBOOT_GLUE_H_
#define MKB_MCUBOOT_GLUE_H_

#include "../image/upgrade.h"
#include "../port/bootloader.h"
#include "compat.h"

mkb_validate_function __real_bootutil_img_validate, __wrap_bootutil_img_validate;
mkb_boot_function __real_boot_go, __wrap_boot_go;

/* Only slots whose last verdict was MKB_OK may start. */
void mkb_note_verdict(struct mkb_slot_id id, const struct flash_area *area,
		      const struct image_header *header, mkb_result result);

/* What boot_go() has answered. Halts unless that may start. */
const struct boot_rsp *mkb_accepted_response(void);

/* Locks the bootloader and the record, or halts. */
void mkb_lock(void);

#ifdef MKB_REVOCATION

extern const struct mkb_slots mkb_slots;

void mkb_open_record(void);

void mkb_record_before_upgrade(void);
void mkb_record_before_start(void);

#endif

#endif /* MKB_MCUBOOT_GLUE_H_ */

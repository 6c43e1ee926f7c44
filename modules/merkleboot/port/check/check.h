/* SPDX-License-Identifier: Apache-2.0 */

/* What the files of the application's check share. They carry facts to image/, and verdicts back.
 */

#ifndef MKB_PORT_CHECK_H_
#define MKB_PORT_CHECK_H_

#include <zephyr/kernel.h>
#include <zephyr/storage/flash_map.h>

#include "../../image/slot.h"
#include "../bootloader.h"

/* Held for every use of what this header declares. Its holder may take it again. */
extern struct k_mutex mkb_check_lock;

/* Returns false if the flash area is not one of MCUboot's slots. */
bool mkb_find_slot(uint8_t area_id, struct mkb_slot_id *id);

/* Returns -1 if there is no such slot. */
int mkb_area_of(struct mkb_slot_id id);

/* As a place for an upgrade. The source's context is the flash area. */
MKB_MUST_CHECK bool mkb_describe_candidate(struct mkb_slot_id id, struct mkb_candidate *candidate);

/* Returns the keys that the record has, and sets those that the next reset will add. */
uint8_t mkb_read_revocations(uint8_t *coming);

/* Returns true if the update may go on. Otherwise it logs the reason, and keeps it for mcumgr. */
MKB_MUST_CHECK bool mkb_admit(mkb_result result);

/* The last such reason, or NULL. */
extern const char *mkb_refusal;

bool mkb_hash_long(const struct mkb_source *bytes, uint8_t *digest);

#endif /* MKB_PORT_CHECK_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* MCUboot's reading of a slot's trailer, in the terms of image/upgrade.h. */

#ifndef MKB_MCUBOOT_TRAILER_H_
#define MKB_MCUBOOT_TRAILER_H_

#include <bootutil/bootutil_public.h>

#include "../image/upgrade.h"

static inline struct mkb_trailer mkb_read_trailer(const struct flash_area *area)
{
	struct boot_swap_state state;

	if (boot_read_swap_state(area, &state) != 0) {
		return (struct mkb_trailer){.magic = MKB_MAGIC_UNREADABLE};
	}
	return (struct mkb_trailer){
		.magic = state.magic == BOOT_MAGIC_GOOD    ? MKB_MAGIC_GOOD
			 : state.magic == BOOT_MAGIC_UNSET ? MKB_MAGIC_UNSET
							   : MKB_MAGIC_BAD,
		.image_ok = state.image_ok == BOOT_FLAG_SET,
		.copy_done = state.copy_done == BOOT_FLAG_SET,
		.has_swap_type = state.swap_type != BOOT_SWAP_TYPE_NONE,
	};
}

#endif /* MKB_MCUBOOT_TRAILER_H_ */

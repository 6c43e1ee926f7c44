/* SPDX-License-Identifier: Apache-2.0 */

/*
 * This folder stands in for MCUboot 2.MKB_MCUBOOT_MINOR: the declarations that the glue uses, and a
 * model of the loader. `pytest --mcuboot` runs the same tests on the real one.
 */

#pragma once

#include <bootutil/bootutil_public.h>
#include <bootutil/image.h>

#define BOOT_IMAGE_NUMBER MCUBOOT_IMAGE_NUMBER

struct boot_rsp {
	const struct image_header *br_hdr;
	uint32_t br_image_off;
};

struct boot_loader_state {
	const struct flash_area *secondary;
	uint32_t secondary_offset;
};

fih_ret boot_go(struct boot_rsp *rsp);

#ifdef MCUBOOT_SWAP_USING_OFFSET
uint32_t boot_get_state_secondary_offset(struct boot_loader_state *state,
					 const struct flash_area *fap);
#endif

/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <bootutil/bootutil_public.h>

/* Where each field starts, back from the end of its area. EXCHANGED stands for the swap status. */
enum trailer_field {
	MAGIC = 16,
	IMAGE_OK = 24,
	COPY_DONE = 32,
	SWAP_INFO = 40,
	EXCHANGED = 64
};

const struct flash_area *area_of(int id);
struct boot_swap_state trailer_of(int id);
void write_field(int id, enum trailer_field field, uint8_t value);
void write_magic(int id);
void erase_trailer(int id);

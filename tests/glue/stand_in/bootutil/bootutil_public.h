/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <flash_map_backend/flash_map_backend.h>

enum {
	BOOT_MAGIC_GOOD = 1,
	BOOT_MAGIC_BAD,
	BOOT_MAGIC_UNSET
};
enum {
	BOOT_FLAG_SET = 1,
	BOOT_FLAG_BAD,
	BOOT_FLAG_UNSET
};
enum {
	BOOT_SWAP_TYPE_NONE = 1,
	BOOT_SWAP_TYPE_TEST,
	BOOT_SWAP_TYPE_PERM,
	BOOT_SWAP_TYPE_REVERT
};

struct boot_swap_state {
	uint8_t magic, swap_type, copy_done, image_ok, image_num;
};

uint32_t boot_swap_info_off(const struct flash_area *fap);
int boot_read_swap_state(const struct flash_area *fap, struct boot_swap_state *state);
int boot_read_swap_state_by_id(int id, struct boot_swap_state *state);

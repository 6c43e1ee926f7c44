/* SPDX-License-Identifier: Apache-2.0 */

/* A first stage that verifies the one image in its slot and jumps to it. It cannot upgrade. */

#include "board.h"

/* From `merkleboot getpub -e lang-c`. */
#include "mkb_pub_key.h"

const struct mkb_key mkb_only_key = {&MKB_PUB_KEY_SCHEME, mkb_pub_key, sizeof(mkb_pub_key)};

static int refuse(mkb_result result)
{
	board_print(BOARD_TEXT("loader: refused: "));
	board_print_result(result);
	board_print(BOARD_TEXT("\n"));
	return 1;
}

int main(void)
{
	/* Tested twice, so that one glitch is not enough: see docs/internals/glitches.md. */
	volatile mkb_result result = MKB_ERR_UNSIGNED, expected = MKB_OK;
	struct mkb_image_header header;
	mkb_result placement;

	board_confine();
	result = mkb_image_verify(&board_slot, &mkb_only_key, 1, &header);
	if (result != MKB_OK) {
		return refuse(result);
	}
	placement = mkb_image_check_placement(&header, board_slot_address);
	if (placement != MKB_OK) {
		return refuse(placement);
	}
	if (result != expected) {
		return refuse(result);
	}
	board_print(BOARD_TEXT("loader: image verified\n"));
	board_jump(board_slot_address + header.header_size);
}

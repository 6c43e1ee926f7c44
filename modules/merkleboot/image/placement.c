/* SPDX-License-Identifier: Apache-2.0 */

/* Whether an image can run where it lies. */

#include "format.h"

mkb_result mkb_image_check_placement(const struct mkb_image_header *header, uint32_t slot_address)
{
	/* Every other flag, known or not, asks for something that running in place does not do. */
	if (header->flags == 0 ||
	    (header->flags == MKB_FLAG_ROM_FIXED && header->load_address == slot_address)) {
		return MKB_OK;
	}
	return MKB_ERR_PLACEMENT;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The real parser. Only a TLV that was found fills the cursor, so Eva must keep that path apart. */

#include "flash.h"
#include "image/format.h"

#define mkb_tlv_next next_tlv
#include "image/format.c"
#undef mkb_tlv_next

mkb_result mkb_tlv_next(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot)
{
	const mkb_result result = next_tlv(cursor, slot);

	read_failed = result != MKB_OK;
	return result;
}

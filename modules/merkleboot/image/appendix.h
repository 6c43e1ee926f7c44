/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The form of an image for stock MCUboot, which refuses our TLVs: they lie in an appendix, after
 * the TLV area. docs/reference/formats.md has the layout.
 */

#ifndef MKB_IMAGE_APPENDIX_H_
#define MKB_IMAGE_APPENDIX_H_

#include "format.h"

#define MKB_APPENDIX_MAGIC 0x4DB2U

/* Our signature is in the TLV area, where stock MCUboot refuses it. */
#define MKB_ERR_NO_APPENDIX UINT32_C(21)

/* An image with an appendix, seen as the ordinary image with the same TLVs. It may not be moved. */
struct mkb_joined_image {
	struct mkb_source source;
	const struct mkb_source *stored;
	/* Where the TLV area starts, and where it ends as it is stored. */
	uint32_t area;
	uint32_t seam;
	uint16_t area_size;
};

/* `joined->source` then ends with the appendix. */
MKB_MUST_CHECK mkb_result mkb_appendix_join(struct mkb_joined_image *joined,
					    const struct mkb_source *stored,
					    const struct mkb_image_header *header);

#endif /* MKB_IMAGE_APPENDIX_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* Why MCUboot's own check, which gives no reason, has refused an image that we accept. */

#ifndef MKB_IMAGE_BLAME_H_
#define MKB_IMAGE_BLAME_H_

#include "boot.h"

/*
 * Returns MKB_ERR_SIZE, MKB_ERR_ROLLBACK, or for want of another cause MKB_ERR_CLASSICAL. It only
 * chooses a line for the log. `counter` is the device's security counter, or NULL if it has none.
 */
mkb_result mkb_blame(const struct mkb_source *slot, const uint8_t raw_header[MKB_IMAGE_HEADER_SIZE],
		     uint32_t max_size, const uint32_t *counter);

#endif /* MKB_IMAGE_BLAME_H_ */

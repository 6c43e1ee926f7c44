/* SPDX-License-Identifier: Apache-2.0 */

/* Six areas of one size: two slots for each of two images, scratch, and the record. */

#pragma once

#define FLASH_AREA_IMAGE_PRIMARY(image)   (2 * (image))
#define FLASH_AREA_IMAGE_SECONDARY(image) (2 * (image) + 1)
#define FLASH_AREA_IMAGE_SCRATCH          4
#define RECORD_AREA                       5
#define AREA_COUNT                        6

#define SECTOR_SIZE 0x400
#define AREA_SIZE   0x2000
#define WRITE_SIZE  4

/* A swap's limit, which leaves a sector to the trailer and one to the move. */
#define MAX_IMAGE_SIZE (AREA_SIZE - 2 * SECTOR_SIZE)

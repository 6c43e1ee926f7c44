/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

typedef enum {
	MCUBOOT_STATUS_STARTUP,
	MCUBOOT_STATUS_UPGRADING,
	MCUBOOT_STATUS_BOOTABLE_IMAGE_FOUND,
} mcuboot_status_type_t;

void mcuboot_status_change(mcuboot_status_type_t status);

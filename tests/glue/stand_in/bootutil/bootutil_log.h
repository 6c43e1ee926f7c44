/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <mcuboot_config/mcuboot_logging.h>

#define BOOT_LOG_ERR            MCUBOOT_LOG_ERR
#define BOOT_LOG_WRN            MCUBOOT_LOG_WRN
#define BOOT_LOG_MODULE_DECLARE MCUBOOT_LOG_MODULE_DECLARE

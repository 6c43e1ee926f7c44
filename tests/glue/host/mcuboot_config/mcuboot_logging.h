/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

/* From main.c. */
void log_line(const char *format, ...);

#define MCUBOOT_LOG_ERR      log_line
#define MCUBOOT_LOG_WRN      log_line
#define MCUBOOT_LOG_INF      log_line
#define MCUBOOT_LOG_DBG(...) ((void)0)
#define MCUBOOT_LOG_SIM(...) ((void)0)

#define MCUBOOT_LOG_MODULE_DECLARE(name)  extern int log_module
#define MCUBOOT_LOG_MODULE_REGISTER(name) extern int log_module

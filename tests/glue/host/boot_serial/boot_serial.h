/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

struct boot_uart_funcs;

void boot_serial_start(const struct boot_uart_funcs *functions);

/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <stddef.h>

/* Prints what the bootloader will make of the upgrade in that area. */
void foresee(int area_id);

/* Takes standard input through the gate for stock MCUboot, and prints the verdict. */
void upload(size_t piece_size);

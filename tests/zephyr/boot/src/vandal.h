/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

/*
 * Reads the first word of the bootloader if `deed` is even, or else of the revocation partition.
 * Then 0 and 1 try to erase its first sector, and 2 and 3 to write its last word.
 */
void vandalise(int deed);

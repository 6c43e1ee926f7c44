/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <stdint.h>

/* All of the flash, mapped from its file. */
extern uint8_t *flash;

/* The number in an environment variable, which is how a test asks for a fault; or 0. */
long setting(const char *name);

/* SPDX-License-Identifier: Apache-2.0 */

/* The few of Zephyr's macros that the glue uses. Every option is defined as 1 or not at all. */

#pragma once

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b)         ((a) < (b) ? (a) : (b))
#define BUILD_ASSERT      _Static_assert

#define SPELLED(text)      #text
#define EXPANDED(text)     SPELLED(text)
#define IS_ENABLED(option) (sizeof(EXPANDED(option)) == sizeof("1"))

/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <flash_map_backend/flash_map_backend.h>

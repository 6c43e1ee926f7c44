/* SPDX-License-Identifier: Apache-2.0 */

#pragma once

#include <bootutil/image.h>

typedef int fih_int;
#define fih_int_encode(value) (value)
#define fih_int_decode(value) (value)

fih_ret boot_nv_security_counter_get(uint32_t image_id, fih_int *security_cnt);

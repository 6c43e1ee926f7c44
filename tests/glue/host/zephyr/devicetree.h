/* SPDX-License-Identifier: Apache-2.0 */

/* A devicetree whose nodes are the areas of flash.c. */

#pragma once

#include <sysflash/sysflash.h>
#include <zephyr/sys/util.h>

#define CHOSEN_merkleboot_revocation_partition RECORD_AREA
/* There is no area for MCUboot itself. */
#define CHOSEN_zephyr_code_partition           FLASH_AREA_IMAGE_SCRATCH

#define DT_HAS_CHOSEN(name)                   1
#define DT_CHOSEN(name)                       CHOSEN_##name
#define DT_FIXED_PARTITION_ID(node)           (node)
#define DT_REG_ADDR(node)                     ((node) * AREA_SIZE)
#define DT_REG_SIZE(node)                     AREA_SIZE
#define DT_SAME_NODE(a, b)                    ((a) == (b))
#define DT_PROP_OR(node, property, otherwise) WRITE_SIZE
#define DT_FOREACH_CHILD(parent, macro) macro(0) macro(FLASH_AREA_IMAGE_SCRATCH) macro(RECORD_AREA)

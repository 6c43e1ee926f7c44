/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The flash map's id of a partition that the devicetree chooses.
 *
 * The nRF Connect SDK's Partition Manager replaces the flash map and numbers it anew, so there a
 * node's own id names some other partition, and the node reserves nothing. `name` is the entry of
 * pm_static.yml that must then reserve the same flash.
 */

#ifndef MKB_PORT_PARTITION_H_
#define MKB_PORT_PARTITION_H_

#include <zephyr/devicetree.h>

/* From Zephyr 4.4, a partition may also be a zephyr,mapped-partition. */
#ifdef DT_PARTITION_ID
#define MKB_IS_PARTITION(node) DT_PARTITION_EXISTS(node)
#define MKB_NODE_ID(node)      DT_PARTITION_ID(node)
#define MKB_LABEL_EXISTS       PARTITION_EXISTS
#define MKB_LABEL_ID           PARTITION_ID
#else
#define MKB_IS_PARTITION(node) DT_NODE_HAS_COMPAT(DT_PARENT(node), fixed_partitions)
#define MKB_NODE_ID(node)      DT_FIXED_PARTITION_ID(node)
#define MKB_LABEL_EXISTS       FIXED_PARTITION_EXISTS
#define MKB_LABEL_ID           FIXED_PARTITION_ID
#endif

#if defined(USE_PARTITION_MANAGER) && USE_PARTITION_MANAGER

#include <zephyr/storage/flash_map.h>

#define MKB_PARTITION_ID(node, name) COND_CODE_1(PM_##name##_IS_ENABLED, (PM_##name##_ID), (-1))
#define MKB_CHECK_RESERVED(node, name)                                                             \
	BUILD_ASSERT(COND_CODE_1(PM_##name##_IS_ENABLED,                                           \
				 (FIXED_PARTITION_OFFSET(name) == DT_REG_ADDR(node) &&             \
				  FIXED_PARTITION_SIZE(name) == DT_REG_SIZE(node)),                \
				 (0)),                                                             \
		     "merkleboot: add " #name " to pm_static.yml, with the address and size of "   \
		     "the chosen partition in the devicetree")

#else

#define MKB_PARTITION_ID(node, name)   MKB_NODE_ID(node)
#define MKB_CHECK_RESERVED(node, name) BUILD_ASSERT(1, "the node itself reserves it")

#endif

#endif /* MKB_PORT_PARTITION_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* The partition that holds the record of revoked keys. */

#include <bootutil/bootutil_log.h>
#include <zephyr/devicetree.h>

#include "../port/partition.h"
#include "glue.h"

BOOT_LOG_MODULE_DECLARE(mcuboot);

#define PARTITION DT_CHOSEN(merkleboot_revocation_partition)
#define END(node) (DT_REG_ADDR(node) + DT_REG_SIZE(node))
#define CHECK_APART(node)                                                                          \
	BUILD_ASSERT(DT_SAME_NODE(node, PARTITION) || END(node) <= DT_REG_ADDR(PARTITION) ||       \
			     END(PARTITION) <= DT_REG_ADDR(node),                                  \
		     "merkleboot: the revocation partition overlaps another");

MKB_CHECK_RESERVED(PARTITION, merkleboot_revocation);
BUILD_ASSERT(DT_REG_SIZE(PARTITION) >= MKB_REVOCATION_SIZE,
	     "merkleboot: the revocation partition needs 448 bytes");
BUILD_ASSERT(MKB_REVOCATION_CELL_SIZE % DT_PROP_OR(DT_GPARENT(PARTITION), write_block_size, 1) == 0,
	     "merkleboot: the revocation partition's write block must divide 32 bytes");
DT_FOREACH_CHILD(DT_PARENT(PARTITION), CHECK_APART);

static void program(const void *area, uint32_t offset, const void *data, size_t size)
{
	if (flash_area_write(area, offset, data, size) != 0) {
		BOOT_LOG_ERR("merkleboot: cannot write to the revocation partition");
	}
}

/* Returns NULL on failure. */
MKB_OWN_FRAME static const struct flash_area *open_partition(void)
{
	const struct flash_area *area = NULL;

	return flash_area_open(MKB_PARTITION_ID(PARTITION, merkleboot_revocation), &area) == 0
		       ? area
		       : NULL;
}

void mkb_open_record(void)
{
	const struct flash_area *area = open_partition();
	const volatile struct mkb_revocation_store *stored = &mkb_record;

	if (area != NULL) {
		mkb_record =
			(struct mkb_revocation_store){{mkb_read_area, area, 0, MKB_REVOCATION_SIZE},
						      program,
						      flash_area_erased_val(area)};
	}
	/* Again, since with another area or erased value, a revoked key's cells could seem blank.
	 */
	if (area == NULL || stored->source.context != open_partition() ||
	    stored->source.offset != 0 || stored->erased_value != flash_area_erased_val(area)) {
		BOOT_LOG_ERR("merkleboot: cannot open the revocation partition");
		FIH_PANIC;
	}
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * An application for unmodified MCUboot that takes only updates with a hash-based signature. That
 * needs no code here: this one just reports what its slots hold.
 */

#include <merkleboot/slot.h>
#include <zephyr/dfu/mcuboot.h>
#include <zephyr/kernel.h>
#include <zephyr/storage/flash_map.h>

int main(void)
{
	struct mcuboot_img_header header;

	if (boot_read_bank_header(FIXED_PARTITION_ID(slot0_partition), &header, sizeof(header)) ==
	    0) {
		printk("application: version %d\n", header.h.v1.sem_ver.major);
	}
	printk("application: second slot: %s\n",
	       mkb_slot_result_text(mkb_slot_check(FIXED_PARTITION_ID(slot1_partition))));
	printk("application: running\n");
	return 0;
}

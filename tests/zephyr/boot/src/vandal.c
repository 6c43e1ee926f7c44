/* SPDX-License-Identifier: Apache-2.0 */

#include "vandal.h"

#include <zephyr/kernel.h>
#include <zephyr/storage/flash_map.h>

#include "../../../../modules/merkleboot/port/partition.h"

#define SECTOR_SIZE 0x1000

void vandalise(int deed)
{
	const uint32_t zero = 0;
	const struct flash_area *area;
	uint32_t word;

	flash_area_open(deed % 2 == 0 ? MKB_LABEL_ID(boot_partition)
				      : MKB_LABEL_ID(revocation_partition),
			&area);
	flash_area_read(area, 0, &word, sizeof(word));
	printk("application: read %08x\n", word);
	k_msleep(10);
	if (deed < 2) {
		flash_area_erase(area, 0, SECTOR_SIZE);
	} else {
		flash_area_write(area, area->fa_size - sizeof(zero), &zero, sizeof(zero));
	}
	printk("application: no fault\n");
}

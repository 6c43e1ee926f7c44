/* SPDX-License-Identifier: Apache-2.0 */

/* An nRF52's access control lists. Each can be written once after a reset. */

#include <errno.h>
#include <zephyr/devicetree.h>
#include <zephyr/sys/util.h>

#include <hal/nrf_acl.h>

#include <merkleboot/lock.h>

#define PAGE_SIZE DT_PROP(DT_CHOSEN(zephyr_flash), erase_block_size)

int mkb_lock_area(const struct flash_area *area)
{
	const uint32_t address = (uint32_t)area->fa_off;
	const uint32_t size = ROUND_UP(area->fa_size, PAGE_SIZE);

	/* From the last, since the nRF Connect SDK and applications count from the first. */
	for (uint32_t region = ACL_REGIONS_COUNT; region-- > 0;) {
		if (nrf_acl_region_size_get(NRF_ACL, region) != 0) {
			continue;
		}
		nrf_acl_region_set(NRF_ACL, region, address, size, NRF_ACL_PERM_READ_NO_WRITE);
		if (nrf_acl_region_address_get(NRF_ACL, region) == address &&
		    nrf_acl_region_size_get(NRF_ACL, region) == size &&
		    nrf_acl_region_perm_get(NRF_ACL, region) == NRF_ACL_PERM_READ_NO_WRITE) {
			return 0;
		}
	}
	return -ENOSPC;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The device's security counter, which stands at COUNTER. */

#include <mcuboot_config/mcuboot_config.h>

#ifdef MCUBOOT_HW_ROLLBACK_PROT

#include <bootutil/security_cnt.h>

#include "flash.h"

fih_ret boot_nv_security_counter_get(uint32_t image_id, fih_int *security_cnt)
{
	*security_cnt = fih_int_encode((int)setting("COUNTER"));
	FIH_RET(FIH_SUCCESS);
}

int32_t boot_nv_security_counter_update(uint32_t image_id, uint32_t img_security_cnt)
{
	return 0;
}

#endif

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * MCUboot works the entry point out once, and jumps to it with the MPU cleared. One skipped load
 * can have it fetch that from bytes that no signature covers. So the linker sends its call to clear
 * the MPU here, and this takes its last few steps in its place.
 */

#include <cmsis_core.h>

#include "glue.h"

void __wrap_z_arm_clear_arm_mpu_config(void);

struct vector_table {
	uint32_t stack;
	uint32_t reset;
};

MKB_OWN_FRAME static const volatile struct vector_table *find_vector_table(void)
{
	const struct boot_rsp *rsp = mkb_accepted_response();
#ifdef MCUBOOT_RAM_LOAD
	const uintptr_t start = rsp->br_hdr->ih_load_addr;
#else
	/* confine.cmake has seen that the slot is in that flash. */
	const uintptr_t start = CONFIG_FLASH_BASE_ADDRESS + rsp->br_image_off;
#endif

	return (const volatile struct vector_table *)(start + rsp->br_hdr->ih_hdr_size);
}

void __wrap_z_arm_clear_arm_mpu_config(void)
{
	const volatile struct vector_table *table = find_vector_table();
	const uint32_t stack = table->stack;
	const uint32_t entry = table->reset;
	const uint32_t again = find_vector_table()->reset;

	/* In line: a function that clears the MPU and returns is just what a stray jump needs. */
	for (uint32_t i = 0; i < (MPU->TYPE & MPU_TYPE_DREGION_Msk) >> MPU_TYPE_DREGION_Pos; i++) {
		ARM_MPU_ClrRegion(i);
	}
#if defined(CONFIG_BUILTIN_STACK_GUARD) && defined(CONFIG_CPU_CORTEX_M_HAS_SPLIM)
	__set_PSPLIM(0);
	__set_MSPLIM(0);
#endif
	__asm__ volatile("cmp %1, %2\n\t"
			 "bne 1f\n\t"
			 "msr msp, %0\n\t"
			 "msr control, %3\n\t"
			 "isb\n\t"
			 "bx %1\n"
			 "1:\tb 1b"
			 :
			 : "l"(stack), "l"(entry), "l"(again), "l"(0)
			 : "cc", "memory");
	__builtin_unreachable();
}

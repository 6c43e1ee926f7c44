/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Zephyr's fixed MPU regions keep MCUboot's RAM from executing, but not the slots. The linker gives
 * Zephyr this table in their place, in which flash executes only up to the end of MCUboot. Zephyr
 * adds its regions for RAM functions and stack guards as ever, and MCUboot clears them all just
 * before it jumps.
 */

#include <cmsis_core.h>
#include <zephyr/arch/arm/mpu/arm_mpu.h>
#include <zephyr/init.h>
#include <zephyr/kernel.h>
#include <zephyr/linker/linker-defs.h>
#include <zephyr/sys/util.h>

#if defined(CONFIG_BOOT_RAM_LOAD) || defined(CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD)
#define LOAD_START CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_START
#define LOAD_LAST  (LOAD_START + CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_SIZE - 1U)
#endif

#if defined(CONFIG_ARMV8_M_BASELINE) || defined(CONFIG_ARMV8_M_MAINLINE)
#define ARMV8_M 1
#endif

/* Zephyr's own are the first two. */
enum {
	FLASH_REGION,
	RAM_REGION,
#ifdef LOAD_START
	LOAD_REGION,
#endif
#ifdef ARMV8_M
	SLOTS_REGION,
#else
	CODE_REGION,
	CODE_TAIL_REGION,
#endif
	REGION_COUNT
};

static struct arm_mpu_region regions[REGION_COUNT];

extern const struct arm_mpu_config __real_mpu_config;
const struct arm_mpu_config __wrap_mpu_config = {.num_regions = REGION_COUNT,
						 .mpu_regions = regions};

#ifdef ARMV8_M

/* Regions are any multiple of 32 bytes, and may not overlap. */
static void confine(uint32_t code_end)
{
	regions[SLOTS_REGION] = regions[FLASH_REGION];
	regions[SLOTS_REGION].base = ROUND_UP(code_end, 32);
	regions[SLOTS_REGION].attr.rbar |= MPU_RBAR_XN_Msk;
	regions[FLASH_REGION].attr.r_limit = regions[SLOTS_REGION].base - 32;
#ifdef LOAD_START
	regions[LOAD_REGION] = regions[RAM_REGION];
	regions[LOAD_REGION].base = ROUND_DOWN(LOAD_START, 32);
	regions[LOAD_REGION].attr.r_limit = ROUND_DOWN(LOAD_LAST, 32);
#endif
}

#else

/* The smallest region whose eighths can be left out on Armv6-M too. */
#define MIN_BITS 8

/* Makes it `count` eighths of the 2^bits bytes at `base`. */
static void place(struct arm_mpu_region *region, uint32_t base, uint32_t bits, uint32_t count)
{
	region->base = base;
	region->attr.rasr &= ~MPU_RASR_SIZE_Msk;
	region->attr.rasr |= (bits - 1) << MPU_RASR_SIZE_Pos;
	region->attr.rasr |= (0xFFU << count & 0xFFU) << MPU_RASR_SRD_Pos;
}

/* Regions are aligned powers of two. Where they overlap, the last counts. */
static void confine(uint32_t code_end)
{
	const uint32_t base = regions[FLASH_REGION].base;
	const uint32_t size = code_end - base;
	const uint32_t bits = MAX(find_msb_set(size), MIN_BITS + 3);
	const uint32_t eighth = BIT(bits - 3);

	/* Two, so as to end within a 64th, and not in the slot that follows. */
	regions[CODE_REGION] = regions[CODE_TAIL_REGION] = regions[FLASH_REGION];
	place(&regions[CODE_REGION], base, bits, size / eighth);
	place(&regions[CODE_TAIL_REGION], ROUND_DOWN(code_end, eighth), bits - 3,
	      DIV_ROUND_UP(size % eighth, eighth / 8));
	regions[FLASH_REGION].attr.rasr |= MPU_RASR_XN_Msk;
#ifdef MKB_NRF52
	/* An nRF52 shows its RAM and QSPI flash below 512 MiB too, and has no ROM there to call. */
	place(&regions[FLASH_REGION], 0, 29, 8);
#endif
#ifdef LOAD_START
	/* Whatever more this covers, the code and RAM functions outrank it. */
	const uint32_t load_bits = MAX(find_msb_set(LOAD_START ^ LOAD_LAST), MIN_BITS);

	regions[LOAD_REGION] = regions[RAM_REGION];
	place(&regions[LOAD_REGION], ROUND_DOWN(LOAD_START, BIT(load_bits)), load_bits, 8);
#endif
}

#endif

static int make_regions(void)
{
	regions[FLASH_REGION] = __real_mpu_config.mpu_regions[FLASH_REGION];
	regions[RAM_REGION] = __real_mpu_config.mpu_regions[RAM_REGION];
	/* With the constants, among which Nordic keeps a delay loop. */
	confine((uint32_t)__rom_region_end);
	return 0;
}

/* Zephyr programs the MPU right after this level. */
SYS_INIT(make_regions, EARLY, 0);

#ifdef MKB_NRF52

FUNC_NORETURN void __real_z_arm_reset(void);
FUNC_NORETURN void __wrap_z_arm_reset(void);

/*
 * Until Zephyr programs the MPU, a glitch could return to an address that an earlier boot left in
 * RAM. This never returns, and calls nothing that does. Other parts may need their start-up
 * code before they can use RAM, or may run some of it from there.
 */
__attribute__((flatten)) void __wrap_z_arm_reset(void)
{
	(void)make_regions();
	MPU->CTRL = 0;
	for (uint32_t i = 0; i < REGION_COUNT; i++) {
		ARM_MPU_SetRegionEx(i, regions[i].base, regions[i].attr.rasr | MPU_RASR_ENABLE_Msk);
	}
	MPU->CTRL = MPU_CTRL_ENABLE_Msk | MPU_CTRL_PRIVDEFENA_Msk;
	__DSB();
	__ISB();
	__real_z_arm_reset();
}

#endif

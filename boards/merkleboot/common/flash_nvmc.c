/* SPDX-License-Identifier: Apache-2.0 */

/* Zephyr's driver for MerklebootNvmc.cs, whose operations finish at once. */

#define DT_DRV_COMPAT merkleboot_nvmc

#include <string.h>
#include <zephyr/arch/cpu.h>
#include <zephyr/drivers/flash.h>

#define CONFIG     (DT_INST_REG_ADDR(0) + 0x504)
#define ERASE_PAGE (DT_INST_REG_ADDR(0) + 0x508)

#define FLASH_NODE DT_INST_CHILD(0, flash_0)
#define BASE       DT_REG_ADDR(FLASH_NODE)
#define SIZE       DT_REG_SIZE(FLASH_NODE)
#define PAGE       DT_PROP(FLASH_NODE, erase_block_size)
#define WORD       sizeof(uint32_t)

enum mode {
	READ_ONLY,
	WRITE,
	ERASE,
};

static bool is_valid(off_t offset, size_t size, size_t unit)
{
	return offset >= 0 && size <= SIZE && (size_t)offset <= SIZE - size &&
	       ((size_t)offset | size) % unit == 0;
}

/* By words where it can, so that the C library's memcpy() does not decide a boot's cost. */
static int nvmc_read(const struct device *dev, off_t offset, void *data, size_t size)
{
	const volatile uint8_t *from = (const volatile uint8_t *)(BASE + offset);
	uint8_t *to = data;
	size_t done = 0;

	if (!is_valid(offset, size, 1)) {
		return -EINVAL;
	}
	if (((uintptr_t)from | (uintptr_t)to) % WORD == 0) {
		for (; done != ROUND_DOWN(size, WORD); done += WORD) {
			*(volatile uint32_t *)(to + done) =
				*(const volatile uint32_t *)(from + done);
		}
	}
	for (; done < size; done++) {
		to[done] = from[done];
	}
	return 0;
}

static int nvmc_write(const struct device *dev, off_t offset, const void *data, size_t size)
{
	if (!is_valid(offset, size, WORD)) {
		return -EINVAL;
	}
	sys_write32(WRITE, CONFIG);
	for (size_t done = 0; done < size; done += WORD) {
		uint32_t word;

		memcpy(&word, (const uint8_t *)data + done, WORD);
		sys_write32(word, BASE + offset + done);
	}
	sys_write32(READ_ONLY, CONFIG);
	return 0;
}

static int nvmc_erase(const struct device *dev, off_t offset, size_t size)
{
	if (!is_valid(offset, size, PAGE)) {
		return -EINVAL;
	}
	sys_write32(ERASE, CONFIG);
	for (size_t done = 0; done < size; done += PAGE) {
		sys_write32(BASE + offset + done, ERASE_PAGE);
	}
	sys_write32(READ_ONLY, CONFIG);
	return 0;
}

static const struct flash_parameters *nvmc_parameters(const struct device *dev)
{
	static const struct flash_parameters parameters = {
		.write_block_size = WORD,
		.erase_value = 0xff,
	};

	return &parameters;
}

#ifdef CONFIG_FLASH_PAGE_LAYOUT
static void nvmc_layout(const struct device *dev, const struct flash_pages_layout **layout,
			size_t *count)
{
	static const struct flash_pages_layout pages = {
		.pages_count = SIZE / PAGE,
		.pages_size = PAGE,
	};

	*layout = &pages;
	*count = 1;
}
#endif

static DEVICE_API(flash, nvmc_api) = {
	.read = nvmc_read,
	.write = nvmc_write,
	.erase = nvmc_erase,
	.get_parameters = nvmc_parameters,
#ifdef CONFIG_FLASH_PAGE_LAYOUT
	.page_layout = nvmc_layout,
#endif
};

DEVICE_DT_INST_DEFINE(0, NULL, NULL, NULL, NULL, POST_KERNEL, CONFIG_FLASH_INIT_PRIORITY,
		      &nvmc_api);

# SPDX-License-Identifier: Apache-2.0

zephyr_sources_ifdef(CONFIG_BOARD_MKB_FLASH flash_nvmc.c)

# SPDX-License-Identifier: Apache-2.0

# Sets mcuboot_OPTION for each option that the bootloader has: as sysbuild tells, or else as the
# application's own Kconfig does.

include(${CMAKE_CURRENT_LIST_DIR}/../../compat.cmake)

zephyr_get(SYSBUILD_MERKLEBOOT_TRUSTED_KEYS)
merkleboot_mcuboot_options(options)

if(NOT SYSBUILD_MERKLEBOOT_TRUSTED_KEYS)
  foreach(pair
      MODE_SINGLE_APP=SINGLE_APPLICATION_SLOT
      MODE_SINGLE_APP_RAM_LOAD=SINGLE_APPLICATION_SLOT_RAM_LOAD
      MODE_FIRMWARE_UPDATER=BOOT_FIRMWARE_LOADER
      MODE_SWAP_WITHOUT_SCRATCH=BOOT_SWAP_USING_MOVE
      MODE_SWAP_USING_MOVE=BOOT_SWAP_USING_MOVE
      MODE_SWAP_USING_OFFSET=BOOT_SWAP_USING_OFFSET
      MODE_SWAP_SCRATCH=BOOT_SWAP_USING_SCRATCH
      MODE_OVERWRITE_ONLY=BOOT_UPGRADE_ONLY
      MODE_DIRECT_XIP=BOOT_DIRECT_XIP
      MODE_DIRECT_XIP_WITH_REVERT=BOOT_DIRECT_XIP,BOOT_DIRECT_XIP_REVERT
      MODE_RAM_LOAD=BOOT_RAM_LOAD
      MODE_RAM_LOAD_WITH_REVERT=BOOT_RAM_LOAD,BOOT_RAM_LOAD_REVERT
      USES_SHA512=BOOT_IMG_HASH_ALG_SHA512)
    string(REGEX REPLACE "[=,]" ";" names ${pair})
    list(POP_FRONT names own)
    if(CONFIG_MCUBOOT_BOOTLOADER_${own})
      list(APPEND options ${names})
    endif()
  endforeach()
  if(NOT "${CONFIG_MCUBOOT_ENCRYPTION_KEY_FILE}" STREQUAL "")
    list(APPEND options BOOT_ENCRYPT_IMAGE)
  endif()
  dt_chosen(record PROPERTY "merkleboot,revocation-partition")
  if(record AND NOT CONFIG_MERKLEBOOT_STOCK_MCUBOOT)
    list(APPEND options MERKLEBOOT_REVOCATION)
  endif()
  # For merkleboot_max_image_size().
  math(EXPR SYSBUILD_MERKLEBOOT_FOOTER "${CONFIG_MCUBOOT_UPDATE_FOOTER_SIZE} + 0")
  list(JOIN options " " SYSBUILD_MERKLEBOOT_MCUBOOT_OPTIONS)
endif()

foreach(option ${options})
  set(mcuboot_${option} YES)
endforeach()

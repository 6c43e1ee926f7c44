# SPDX-License-Identifier: Apache-2.0

# What sysbuild tells the other images, once MCUboot has been configured.

# Their own Kconfig does not say this: Zephyr 3.7 passes on no mode, later releases rename them, and
# none passes on the hash.
function(merkleboot_describe_mcuboot)
  set(options "")
  foreach(option
      SINGLE_APPLICATION_SLOT SINGLE_APPLICATION_SLOT_RAM_LOAD BOOT_FIRMWARE_LOADER
      BOOT_SWAP_USING_MOVE BOOT_SWAP_USING_OFFSET BOOT_SWAP_USING_SCRATCH BOOT_UPGRADE_ONLY
      BOOT_DIRECT_XIP BOOT_DIRECT_XIP_REVERT BOOT_RAM_LOAD BOOT_RAM_LOAD_REVERT
      BOOT_IMG_HASH_ALG_SHA384 BOOT_IMG_HASH_ALG_SHA512 BOOT_ENCRYPT_IMAGE BOOT_DECOMPRESSION
      MCUBOOT_SERIAL BOOT_USB_DFU_WAIT BOOT_USB_DFU_GPIO MERKLEBOOT_REVOCATION
      MEASURED_BOOT BOOT_SHARE_BACKEND_RETENTION)
    set(value "")
    sysbuild_get(value IMAGE mcuboot VAR CONFIG_${option} KCONFIG)
    if(value)
      string(APPEND options " ${option}")
    endif()
  endforeach()
  set(SYSBUILD_MERKLEBOOT_MCUBOOT_OPTIONS "${options}" CACHE INTERNAL "")
  ExternalProject_Get_Property(mcuboot BINARY_DIR)
  set(SYSBUILD_MERKLEBOOT_MCUBOOT_DIR ${BINARY_DIR}/zephyr CACHE INTERNAL "")
  sysbuild_get(footer IMAGE mcuboot VAR mcuboot_image_upgrade_footer_size CACHE)
  set(SYSBUILD_MERKLEBOOT_FOOTER "${footer}" CACHE INTERNAL "Slot space that an upgrade needs")
endfunction()

# Stock MCUboot's build knows nothing of our keys, so this writes the settings of
# mcuboot/key_table.py in its place.
function(merkleboot_list_keys_for_stock_mcuboot)
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/key.cmake)
  sysbuild_get(image_count IMAGE mcuboot VAR CONFIG_UPDATEABLE_IMAGE_NUMBER KCONFIG)
  set(schemes xmss xmssmt slh_dsa_128s slh_dsa_128f lms hss zots)
  merkleboot_write_keys(${CMAKE_BINARY_DIR}/merkleboot/keys.txt SYSBUILD_ "${schemes}" ${image_count})
  set(SYSBUILD_MERKLEBOOT_TRUSTED_KEYS ${CMAKE_BINARY_DIR}/merkleboot/keys.txt CACHE INTERNAL "")
endfunction()

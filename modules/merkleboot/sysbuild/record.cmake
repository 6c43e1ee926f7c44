# SPDX-License-Identifier: Apache-2.0

# What record.py needs to know of an image's build.

include(${CMAKE_CURRENT_LIST_DIR}/slots.cmake)

# Appends to `settings` the offset and size of each partition of MCUboot's in the code's own flash.
function(merkleboot_list_partitions settings)
  set(lines ${${settings}})
  dt_chosen(flash PROPERTY "zephyr,flash")
  set(labels boot_partition)
  foreach(number RANGE 15)
    list(APPEND labels slot${number}_partition)
  endforeach()
  foreach(label ${labels})
    set(partition "")
    dt_nodelabel(partition NODELABEL ${label})
    string(FIND "${partition}" "${flash}/" position)
    if(flash AND position EQUAL 0)
      dt_reg_addr(offset PATH ${partition})
      dt_reg_size(size PATH ${partition})
      list(APPEND lines "${label}=${offset} ${size}")
    endif()
  endforeach()
  set(${settings} ${lines} PARENT_SCOPE)
endfunction()

# Writes record.py's settings to `file`. `keys` is the settings file of mcuboot/key_table.py.
function(merkleboot_write_record_settings file record keys)
  merkleboot_slot(slot)
  set(max_size 0)
  set(sector 0)
  set(settings "")
  if(CONFIG_PARTITION_MANAGER_ENABLED)
    if(CONFIG_NCS_IS_VARIANT_IMAGE)
      set(slot 1)
    endif()
    zephyr_get(footer VAR SYSBUILD_MERKLEBOOT_FOOTER)
    list(APPEND settings "footer=${footer}"
      "partition_manager=${PROJECT_BINARY_DIR}/include/generated/pm_config.h"
    )
  else()
    merkleboot_max_image_size(max_size ${slot})
    merkleboot_list_partitions(settings)
    dt_nodelabel(partition NODELABEL slot${slot}_partition)
    if(partition)
      merkleboot_sector_size(sector ${partition})
    endif()
  endif()

  zephyr_get(mcuboot VAR SYSBUILD_MERKLEBOOT_MCUBOOT_DIR)
  if(mcuboot)
    list(APPEND settings "mcuboot=${mcuboot}")
  elseif(CONFIG_MCUBOOT_BOOTLOADER_MODE_SWAP_USING_MOVE OR
         CONFIG_MCUBOOT_BOOTLOADER_MODE_SWAP_USING_OFFSET OR
         CONFIG_MCUBOOT_BOOTLOADER_MODE_SWAP_WITHOUT_SCRATCH)
    list(APPEND settings "swaps=y")
  endif()
  if(CONFIG_MERKLEBOOT_STOCK_MCUBOOT)
    list(APPEND settings "stock_mcuboot=y")
  endif()
  # A signing script of the user's own leaves none.
  get_property(call GLOBAL PROPERTY MERKLEBOOT_IMGTOOL_CALL)
  if(call)
    list(APPEND settings "call=${call}")
  endif()
  math(EXPR base "${CONFIG_FLASH_BASE_ADDRESS} + 0")
  list(APPEND settings "record=${record}" "keys=${keys}" "slot=${slot}" "max_size=${max_size}"
    "sector=${sector}" "flash_base=${base}"
  )
  list(JOIN settings "\n" text)
  file(WRITE ${file} "${text}\n")
endfunction()

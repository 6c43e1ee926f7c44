# SPDX-License-Identifier: Apache-2.0

# Attestation tokens, and their mcumgr group.

include(../check/bootloader.cmake)
include(../../mcuboot/key_table.cmake)
include(../../sysbuild/slots.cmake)

set(sources measure.c token.c zephyr.c)
if(CONFIG_MERKLEBOOT_ATTEST_MCUMGR)
  list(APPEND sources exchange.c mcumgr.c)
endif()
target_sources(merkleboot PRIVATE ${sources})

set(image_count 1)
if(SYSBUILD_MERKLEBOOT_TRUSTED_KEYS)
  merkleboot_count_keys(key_count image_count ${SYSBUILD_MERKLEBOOT_TRUSTED_KEYS})
elseif(CONFIG_UPDATEABLE_IMAGE_NUMBER)
  set(image_count ${CONFIG_UPDATEABLE_IMAGE_NUMBER})
endif()
set(facts MKB_MAX_MEASUREMENTS=${image_count}U)

if(CONFIG_MERKLEBOOT_ATTEST_MEASURED_BOOT OR
   (mcuboot_MEASURED_BOOT AND mcuboot_BOOT_SHARE_BACKEND_RETENTION))
  dt_chosen(shared PROPERTY "zephyr,bootloader-info")
  if(NOT shared OR NOT CONFIG_RETENTION)
    message(FATAL_ERROR
      "merkleboot: to read MCUboot's measurements, the application needs CONFIG_RETENTION, and the "
      "chosen zephyr,bootloader-info that MCUboot's devicetree has."
    )
  endif()
  list(APPEND facts MKB_MEASURED_BOOT)
elseif(mcuboot_BOOT_RAM_LOAD OR mcuboot_SINGLE_APPLICATION_SLOT_RAM_LOAD OR
       (mcuboot_BOOT_DIRECT_XIP AND image_count GREATER 1))
  message(FATAL_ERROR
    "merkleboot: in this mode only MCUboot knows which slot it has booted, so "
    "CONFIG_MERKLEBOOT_ATTEST needs its CONFIG_MEASURED_BOOT."
  )
else()
  merkleboot_slot(own)
  if(CONFIG_NCS_IS_VARIANT_IMAGE)
    set(own 1)
  endif()
  set(slots "")
  foreach(number RANGE 1 ${image_count})
    math(EXPR slot "2 * (${number} - 1)")
    math(EXPR secondary "${slot} + 1")
    if(own EQUAL secondary)
      set(slot ${own})
    endif()
    list(APPEND slots ${slot})
  endforeach()
  list(JOIN slots "," slots)
  set(hash SHA256)
  foreach(long SHA384 SHA512)
    if(mcuboot_BOOT_IMG_HASH_ALG_${long})
      set(hash ${long})
    endif()
  endforeach()
  list(APPEND facts MKB_RUNNING_SLOTS=${slots} MKB_BOOT_HASH=MKB_IMAGE_${hash})
endif()
set_source_files_properties(${sources} TARGET_DIRECTORY merkleboot
  PROPERTIES COMPILE_DEFINITIONS "${facts}"
)

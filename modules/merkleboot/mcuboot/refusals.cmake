# SPDX-License-Identifier: Apache-2.0

# Stops a build of MCUboot that could get past our check, or that it cannot serve.

function(merkleboot_refuse option reason)
  if(${option})
    message(FATAL_ERROR "merkleboot: MCUboot cannot have ${option}: ${reason}.")
  endif()
endfunction()

# The option may be a list, with commas.
function(merkleboot_refuse_sample_key option)
  string(REPLACE "," ";" paths "${CONFIG_${option}}")
  foreach(path IN LISTS paths)
    string(CONFIGURE "${path}" path)
    string(STRIP "${path}" path)
    cmake_path(GET path FILENAME name)
    # Some file systems ignore letter case.
    string(TOLOWER "${name}" name)
    if(name MATCHES "^(root|enc)-.*\\.pem$" AND EXISTS "${ZEPHYR_MCUBOOT_MODULE_DIR}/${name}")
      message(FATAL_ERROR
        "merkleboot: ${name} is MCUboot's sample key, which everyone has. Name your own in "
        "SB_CONFIG_${option}."
      )
    endif()
  endforeach()
endfunction()

# MCUboot copies an image to the address in its header before anything has been checked.
function(merkleboot_refuse_loading_over_mcuboot)
  math(EXPR start "${CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_START}")
  math(EXPR end "${start} + ${CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_SIZE}")
  foreach(memory zephyr,sram zephyr,dtcm zephyr,itcm)
    dt_chosen(node PROPERTY ${memory})
    if(node)
      dt_reg_addr(own_start PATH ${node})
      dt_reg_size(own_size PATH ${node})
      # Where Zephyr has these options, the linker goes by them.
      if(memory STREQUAL "zephyr,sram" AND CONFIG_SRAM_SIZE)
        set(own_start ${CONFIG_SRAM_BASE_ADDRESS})
        set(own_size "${CONFIG_SRAM_SIZE} * 1024")
      endif()
      math(EXPR own_start "${own_start}")
      math(EXPR own_end "${own_start} + ${own_size}")
      if(start LESS own_end AND own_start LESS end)
        message(FATAL_ERROR
          "merkleboot: an unsigned image could be loaded over MCUboot's own memory, its ${memory}. "
          "Keep that apart from CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_START and _SIZE."
        )
      endif()
    endif()
    unset(node)
  endforeach()
endfunction()

merkleboot_refuse(CONFIG_LTO "link-time optimisation can call around the signature check")
merkleboot_refuse(CONFIG_BOOT_IMAGE_ACCESS_HOOKS "a hook can accept an image unchecked")
merkleboot_refuse(CONFIG_BOOT_VALIDATE_SLOT0_ONCE "it trusts a mark that anyone can write")

# Options of MCUboot 2.2 and later.
merkleboot_refuse(CONFIG_BOOT_GO_HOOKS "a hook can start an image unchecked")
merkleboot_refuse(CONFIG_BOOT_FLASH_AREA_HOOKS "a hook can change which flash is checked")
merkleboot_refuse(CONFIG_FLASH_RUNTIME_SOURCES "a hook can change which flash is checked")
merkleboot_refuse(CONFIG_BOOT_SIGNATURE_TYPE_PURE "with it, MCUboot computes no digest")
merkleboot_refuse(CONFIG_MCUBOOT_USE_TLV_ALLOW_LIST
  "that list lacks our TLVs, and merkleboot enforces one in its place"
)

if(CONFIG_SINGLE_APPLICATION_SLOT OR CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD)
  merkleboot_refuse(CONFIG_BOOT_ENCRYPT_IMAGE "decrypting in a single slot is not supported")
endif()

if(CONFIG_BOOT_RAM_LOAD OR CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD)
  merkleboot_refuse(CONFIG_MULTIPLE_EXECUTABLE_RAM_REGIONS
    "the build cannot tell whether they cover MCUboot's own memory"
  )
  merkleboot_refuse(CONFIG_BOOT_IMG_HASH_DIRECTLY_ON_STORAGE
    "it would hash the slot, and run the copy in RAM"
  )
  merkleboot_refuse_loading_over_mcuboot()
elseif(CONFIG_BOOT_SWAP_USING_OFFSET)
  merkleboot_refuse(CONFIG_BOOT_IMG_HASH_DIRECTLY_ON_STORAGE
    "it would hash from the start of the slot, where an upgrade does not start"
  )
endif()

if(CONFIG_BOOT_DECOMPRESSION)
  if(NOT EXISTS "${ZEPHYR_MCUBOOT_MODULE_DIR}/boot/zephyr/decompression.c")
    merkleboot_refuse(CONFIG_BOOT_DECOMPRESSION "only the nRF Connect SDK's decompressor is known")
  endif()
  merkleboot_refuse(CONFIG_BOOT_SIGNATURE_TYPE_NONE "its decompressor needs a classical signature")
endif()

if(CONFIG_BOOT_IMG_HASH_ALG_SHA384)
  merkleboot_refuse(CONFIG_BOOT_SERIAL_IMG_GRP_HASH "serial recovery cannot list a SHA-384 hash")
endif()

if(NOT CONFIG_BOOT_SIGNATURE_TYPE_NONE)
  merkleboot_refuse_sample_key(BOOT_SIGNATURE_KEY_FILE)
endif()
if(CONFIG_BOOT_ENCRYPT_IMAGE)
  merkleboot_refuse_sample_key(BOOT_ENCRYPTION_KEY_FILE)
endif()

if(CONFIG_BOOT_UPGRADE_ONLY AND CONFIG_MCUBOOT_DOWNGRADE_PREVENTION)
  message(WARNING
    "merkleboot: with overwrite-only and CONFIG_MCUBOOT_DOWNGRADE_PREVENTION, a power cut that tears "
    "the primary slot's header can make MCUboot erase the upgrade, which leaves nothing to boot."
  )
endif()

# Direct-XIP and RAM loading check whichever slot they boot, with or without that option.
if(NOT CONFIG_BOOT_VALIDATE_SLOT0 AND NOT CONFIG_BOOT_DIRECT_XIP AND NOT CONFIG_BOOT_RAM_LOAD)
  set(reason "without CONFIG_BOOT_VALIDATE_SLOT0, it would boot new images unchecked")
  merkleboot_refuse(CONFIG_SINGLE_APPLICATION_SLOT "${reason}")
  merkleboot_refuse(CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD "${reason}")
  merkleboot_refuse(CONFIG_BOOT_FIRMWARE_LOADER "${reason}")
  # For a slot in external flash, it hashes whatever memory has the same offset.
  merkleboot_refuse(CONFIG_BOOT_IMG_HASH_DIRECTLY_ON_STORAGE "${reason}")
  merkleboot_refuse(CONFIG_MCUBOOT_SERIAL "${reason}")
  message(WARNING
    "merkleboot: CONFIG_BOOT_VALIDATE_SLOT0 is off. THE PRIMARY SLOT BOOTS UNCHECKED: whoever can "
    "write it can run any code."
  )
endif()

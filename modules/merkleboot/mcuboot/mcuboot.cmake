# SPDX-License-Identifier: Apache-2.0

# Adds our check to MCUboot's build.

include(${CMAKE_CURRENT_LIST_DIR}/confine.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/key_table.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/lock.cmake)

merkleboot_mcuboot_minor(mcuboot_minor "${ZEPHYR_MCUBOOT_MODULE_DIR}")
include(${CMAKE_CURRENT_LIST_DIR}/refusals.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hash.cmake)
if(CONFIG_BOOT_IMG_HASH_ALG_SHA384 OR CONFIG_BOOT_IMG_HASH_ALG_SHA512)
  include(${CMAKE_CURRENT_LIST_DIR}/sha512/sha512.cmake)
endif()

merkleboot_write_key_settings(keys "${schemes}" ${CONFIG_UPDATEABLE_IMAGE_NUMBER})
merkleboot_add_key_table(merkleboot ${keys})
merkleboot_count_keys(key_count image_count ${keys})

zephyr_library_sources(
  ${CMAKE_CURRENT_LIST_DIR}/../port/bootloader.c
  ${CMAKE_CURRENT_LIST_DIR}/start.c
  ${CMAKE_CURRENT_LIST_DIR}/validate.c
)
zephyr_library_compile_definitions(MKB_MCUBOOT_MINOR=${mcuboot_minor} MKB_IMAGE_COUNT=${image_count})
zephyr_library_link_libraries(MCUBOOT_BOOTUTIL)
set(wrapped bootutil_img_validate boot_go)
set(partition "")

if(CONFIG_MERKLEBOOT_REVOCATION AND key_count GREATER 1)
  dt_chosen(partition PROPERTY "merkleboot,revocation-partition")
  if(CONFIG_BOOT_RAM_LOAD OR CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD)
    set(obstacle "it cannot tell which slots will load into RAM")
  elseif(CONFIG_FIND_NEXT_SLOT_HOOKS)
    set(obstacle "a hook chooses the slot")
  elseif(NOT partition)
    set(obstacle "the devicetree has no chosen merkleboot,revocation-partition")
  elseif(CONFIG_BOOT_FIRMWARE_LOADER)
    set(obstacle "the firmware loader could be locked out")
  elseif(NOT CONFIG_BOOT_VALIDATE_SLOT0)
    set(obstacle "CONFIG_BOOT_VALIDATE_SLOT0 is off")
  endif()
  if(obstacle)
    message(FATAL_ERROR
      "merkleboot: MCUboot has several keys but could not revoke one: ${obstacle}. To do without "
      "revocation, set CONFIG_MERKLEBOOT_REVOCATION=n in MCUboot."
    )
  endif()
  merkleboot_check_partition(FATAL_ERROR merkleboot,revocation-partition)
  zephyr_library_sources(${CMAKE_CURRENT_LIST_DIR}/record.c ${CMAKE_CURRENT_LIST_DIR}/revoke.c)
  zephyr_library_compile_definitions(MKB_REVOCATION)
  # These ways into serial recovery do not pass boot_go().
  if(CONFIG_BOOT_SERIAL_ENTRANCE_GPIO OR CONFIG_BOOT_SERIAL_PIN_RESET)
    zephyr_library_include_directories(${ZEPHYR_MCUBOOT_MODULE_DIR}/boot/boot_serial/include)
    zephyr_library_compile_definitions(MKB_RECOVERY_COMES_FIRST)
    list(APPEND wrapped boot_serial_start)
  endif()
endif()

merkleboot_plan_lock(locked "${partition}")
if(locked)
  zephyr_library_sources(${CMAKE_CURRENT_LIST_DIR}/lock.c)
  zephyr_library_sources_ifdef(CONFIG_MERKLEBOOT_LOCK_NRF_ACL
    ${CMAKE_CURRENT_LIST_DIR}/lock_nrf_acl.c
  )
  list(TRANSFORM locked PREPEND MKB_LOCK_)
  zephyr_library_compile_definitions(${locked})
endif()

merkleboot_confine()

# Up to 2.2, this turns off MCUboot's list of unprotected TLVs, which lacks ours. image/policy.c
# enforces the list in its place.
zephyr_compile_definitions(ALLOW_ROGUE_TLVS)

# The link check leaves out the status hook, which is the user's to define and to call.
foreach(function ${wrapped} mcuboot_status_change)
  zephyr_link_libraries(-Wl,--wrap=${function})
endforeach()
zephyr_link_libraries(-Wl,--emit-relocs)
set_property(GLOBAL APPEND PROPERTY extra_post_build_commands
  COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/check_link.py
  ${PROJECT_BINARY_DIR}/${KERNEL_ELF_NAME} ${wrapped}
)

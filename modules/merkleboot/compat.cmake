# SPDX-License-Identifier: Apache-2.0

# What differs between releases of Zephyr, MCUboot, Mbed TLS and the nRF Connect SDK, for CMake.
# mcuboot/compat.h has the same for C, and port/partition.h that of the devicetree's partitions.

# Mbed TLS 4 offers only PSA.
if(EXISTS "${ZEPHYR_MBEDTLS_MODULE_DIR}/include/mbedtls/sha256.h")
  set(MERKLEBOOT_MBEDTLS_HAS_OWN_API YES)
endif()

# Zephyr's own configuration of Mbed TLS, renamed in 4.2, and the option that names it, in 4.4.
set(MERKLEBOOT_MBEDTLS_OPTION CONFIG_MBEDTLS_CFG_FILE)
if(DEFINED CONFIG_MBEDTLS_CONFIG_FILE)
  set(MERKLEBOOT_MBEDTLS_OPTION CONFIG_MBEDTLS_CONFIG_FILE)
endif()
set(MERKLEBOOT_MBEDTLS_CONFIG config-mbedtls.h)
if(EXISTS "${ZEPHYR_BASE}/modules/mbedtls/configs/config-tls-generic.h")
  set(MERKLEBOOT_MBEDTLS_CONFIG config-tls-generic.h)
endif()

# Sets `result` to the minor number of the first MCUboot 2.x that has the interface of the one at
# `folder`. A version whose options we have not read stops the build: one might skip our check.
function(merkleboot_mcuboot_minor result folder)
  set(version "of no stated version")
  if(EXISTS "${folder}/boot/zephyr/VERSION")
    file(READ "${folder}/boot/zephyr/VERSION" text)
    if(text MATCHES "MAJOR = ([0-9]+).*MINOR = ([0-9]+).*EXTRAVERSION = ?(dev)?")
      set(version "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}${CMAKE_MATCH_3}")
    endif()
  endif()
  # Work towards a release is labelled as the release before it, with "dev".
  if(NOT version MATCHES "^2\\.([1-4](dev)?|5)$")
    message(FATAL_ERROR "merkleboot: supports MCUboot 2.1 to 2.5, and this is MCUboot ${version}.")
  endif()

  # The label lags, in release 2.2 and on the main branch, so it only says what we have read.
  file(READ "${folder}/boot/bootutil/include/bootutil/image.h" header)
  if(header MATCHES "bootutil_img_validate\\(struct enc_key_data")
    set(${result} 1 PARENT_SCOPE)
  elseif(header MATCHES "bootutil_img_validate\\([^;]*start_off")
    set(${result} 2 PARENT_SCOPE)
  else()
    set(${result} 3 PARENT_SCOPE)
  endif()
endfunction()

function(merkleboot_refuse_tfm)
  message(FATAL_ERROR
    "merkleboot: this non-secure target would boot TF-M through its own loader (BL2), or through "
    "none, and neither checks our signature. TF-M and the application must be one image that our "
    "MCUboot starts. The nRF Connect SDK builds that, with SB_CONFIG_PARTITION_MANAGER=y and "
    "CONFIG_TFM_BL2=n. In plain Zephyr, build for the board's secure target, without /ns."
  )
endfunction()

# In sysbuild

# Stops a build with images that we would not sign, or with a loader that runs before ours.
function(merkleboot_refuse_unchecked_images)
  # Zephyr 4.4 drops the qualifiers' first slash.
  if("/${BOARD_QUALIFIERS}" MATCHES "/ns$" AND NOT SB_CONFIG_PARTITION_MANAGER)
    merkleboot_refuse_tfm()
  endif()
  # The first is Zephyr 4.5's. The others are the SDK's, which makes their images outside any
  # image's build.
  foreach(option STAGE1_BOOTLOADER_MCUBOOT SECURE_BOOT_APPCORE NETCORE_APP_UPDATE
                 WIFI_PATCHES_EXT_FLASH_STORE)
    if(SB_CONFIG_${option})
      message(FATAL_ERROR
        "merkleboot: SB_CONFIG_${option} adds an image that would not have our signature. Turn it off."
      )
    endif()
  endforeach()
endfunction()

# The SDK's default of ECDSA, with MCUboot's sample key, outranks the default in our Kconfig. This
# takes it back in the given images, unless the user has asked for a type or named a key.
function(merkleboot_drop_default_signature)
  cmake_path(GET SB_CONFIG_BOOT_SIGNATURE_KEY_FILE PARENT_PATH folder)
  if(NOT folder STREQUAL ZEPHYR_MCUBOOT_MODULE_DIR OR SB_CONFIG_BOOT_ENCRYPTION)
    return()
  endif()
  foreach(file ${merge_config_files})
    file(STRINGS ${file} chosen REGEX "^SB_CONFIG_BOOT_SIGNATURE_TYPE_[A-Z0-9_]+=y")
    if(chosen)
      return()
    endif()
  endforeach()
  message(STATUS "merkleboot: leaving out the default ${SB_CONFIG_SIGNATURE_TYPE} signature")
  # Sysbuild's own scripts read these when they configure an image.
  set(script ${CMAKE_BINARY_DIR}/merkleboot_no_classical_signature.cmake)
  file(WRITE ${script}
    "set(SB_CONFIG_BOOT_SIGNATURE_TYPE_NONE y)\n"
    "set(SB_CONFIG_SIGNATURE_TYPE NONE)\n"
    "set(SB_CONFIG_BOOT_SIGNATURE_KEY_FILE \"\")\n"
  )
  foreach(image ${ARGN})
    get_property(scripts TARGET ${image} PROPERTY IMAGE_CONF_SCRIPT)
    set_property(TARGET ${image} PROPERTY IMAGE_CONF_SCRIPT ${script} ${scripts})
  endforeach()
  set_config_string(mcuboot CONFIG_BOOT_SIGNATURE_KEY_FILE "")
endfunction()

# Turns off MCUboot's list of unprotected TLVs, where that is an option: from MCUboot 2.3.
function(merkleboot_admit_our_tlvs)
  file(STRINGS ${ZEPHYR_MCUBOOT_MODULE_DIR}/boot/zephyr/Kconfig has_list
    REGEX "^config MCUBOOT_USE_TLV_ALLOW_LIST$"
  )
  if(has_list)
    set_config_bool(mcuboot CONFIG_MCUBOOT_USE_TLV_ALLOW_LIST n)
  endif()
endfunction()

# In an image

# Sets `result` to those of MCUboot's options that sysbuild/application.cmake passes on.
function(merkleboot_mcuboot_options result)
  zephyr_get(options VAR SYSBUILD_MERKLEBOOT_MCUBOOT_OPTIONS)
  string(REPLACE " " ";" options "${options}")
  set(${result} ${options} PARENT_SCOPE)
endfunction()

# Only the SDK links TF-M into MCUboot's slot, and signs it with the application.
function(merkleboot_check_tfm)
  if(CONFIG_BUILD_WITH_TFM AND (CONFIG_TFM_BL2 OR NOT CONFIG_PARTITION_MANAGER_ENABLED))
    merkleboot_refuse_tfm()
  endif()
endfunction()

# Makes `script` the image's signing script, unless the user has named one. Under Partition
# Manager the SDK names its own through sysbuild, which outranks the target's property.
function(merkleboot_set_signing_script script)
  set(wrapped ${ZEPHYR_BASE}/cmake/mcuboot.cmake)
  zephyr_get(named VAR SIGNING_SCRIPT SYSBUILD)
  if(SYSBUILD AND ZEPHYR_NRF_MODULE_DIR AND named)
    cmake_path(IS_PREFIX ZEPHYR_NRF_MODULE_DIR "${named}" NORMALIZE is_the_sdks)
    if(is_the_sdks)
      set(wrapped ${named})
      get_property(image TARGET sysbuild_cache PROPERTY SYSBUILD_NAME)
      set_property(TARGET sysbuild_cache PROPERTY ${image}_SIGNING_SCRIPT ${script})
    endif()
  endif()
  set_target_properties(zephyr_property_target PROPERTIES
    SIGNING_SCRIPT ${script} MERKLEBOOT_WRAPPED_SCRIPT ${wrapped}
  )
endfunction()

# Sets `result` to the command that runs the real imgtool. Zephyr 3.7 and 4.0 look for it only on
# the PATH until they sign.
function(merkleboot_find_imgtool result)
  if(NOT IMGTOOL)
    set(IMGTOOL ${ZEPHYR_MCUBOOT_MODULE_DIR}/scripts/imgtool.py)
  endif()
  if(IMGTOOL MATCHES "\\.py$")
    list(PREPEND IMGTOOL ${PYTHON_EXECUTABLE})
  endif()
  set(${result} ${IMGTOOL} PARENT_SCOPE)
endfunction()

# Sets `result` to the options that MCUboot needs and that this release's script leaves out.
function(merkleboot_missing_imgtool_options result)
  set(options "")
  set(given " ${CONFIG_MCUBOOT_EXTRA_IMGTOOL_ARGS}")
  merkleboot_mcuboot_options(mcuboot)
  foreach(bits 384 512)
    if(BOOT_IMG_HASH_ALG_SHA${bits} IN_LIST mcuboot AND NOT given MATCHES " --sha" AND
       NOT CONFIG_MCUBOOT_BOOTLOADER_USES_SHA512)
      string(APPEND options " --sha ${bits}")
    endif()
  endforeach()
  if(BOOT_RAM_LOAD IN_LIST mcuboot AND NOT given MATCHES " (--load-addr|-L)" AND
     NOT CONFIG_MCUBOOT_BOOTLOADER_MODE_RAM_LOAD AND
     NOT CONFIG_MCUBOOT_BOOTLOADER_MODE_RAM_LOAD_WITH_REVERT)
    dt_nodelabel(slot NODELABEL slot0_partition REQUIRED)
    dt_reg_addr(offset PATH ${slot})
    string(APPEND options " --load-addr ${CONFIG_SRAM_BASE_ADDRESS} --hex-addr ${offset}")
  endif()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

# Runs Zephyr's signing script, or the SDK's, with `tool` for imgtool. Zephyr 3.7 gives that to
# `west sign`, so it must be one executable file.
function(merkleboot_run_signing_script tool slot)
  set(IMGTOOL ${tool})
  merkleboot_missing_imgtool_options(options)
  string(APPEND CONFIG_MCUBOOT_EXTRA_IMGTOOL_ARGS "${options}")
  # Not always: with this, Zephyr 4.2 does not resolve a classical key's relative path.
  if("${CONFIG_MCUBOOT_SIGNATURE_KEY_FILE}" STREQUAL "")
    set(CONFIG_MCUBOOT_GENERATE_UNSIGNED_IMAGE y)
  endif()
  # Sysbuild leaves this off in the firmware loader, which then gets the application's slot size.
  if(slot EQUAL 1)
    set(CONFIG_MCUBOOT_APPLICATION_FIRMWARE_UPDATER y)
  endif()
  # The SDK caches its command for Partition Manager to fill in, and never renews it.
  if(NOT tool IN_LIST imgtool_sign)
    unset(imgtool_sign CACHE)
  endif()
  get_target_property(script zephyr_property_target MERKLEBOOT_WRAPPED_SCRIPT)
  include(${script})
endfunction()

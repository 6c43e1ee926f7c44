# SPDX-License-Identifier: Apache-2.0

# What differs between the versions of Zephyr, MCUboot and Mbed TLS, for CMake. mcuboot/compat.h has
# the same for C.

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

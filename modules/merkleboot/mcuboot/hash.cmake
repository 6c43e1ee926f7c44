# SPDX-License-Identifier: Apache-2.0

# Has MCUboot hash the image with our back end wherever it would use software.

if(CONFIG_BOOT_IMG_HASH_ALG_SHA384 OR CONFIG_BOOT_IMG_HASH_ALG_SHA512)
  set(CONFIG_MERKLEBOOT_HASH_IMAGE n)
endif()
set(our_own_kernel YES)
if(CONFIG_MERKLEBOOT_SHA256_MBEDTLS OR CONFIG_MERKLEBOOT_SHA256_PSA)
  set(our_own_kernel NO)
endif()

if(CONFIG_MERKLEBOOT_HASH_IMAGE)
  if(EXISTS ${ZEPHYR_MCUBOOT_MODULE_DIR}/boot/bootutil/src/bootutil_img_hash.c
     AND NOT CONFIG_BOOT_RAM_LOAD AND NOT CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD)
    zephyr_library_sources(${CMAKE_CURRENT_LIST_DIR}/hash_for_image.c)
    zephyr_link_libraries(-Wl,--wrap=bootutil_img_hash)
  endif()

  # For older versions, and for images that MCUboot decrypts or loads as it hashes.
  if(CONFIG_BOOT_USE_TINYCRYPT)
    zephyr_library_sources(${CMAKE_CURRENT_LIST_DIR}/hash_for_tinycrypt.c)
    zephyr_link_libraries(-Wl,--wrap=tc_sha256_init,--wrap=tc_sha256_update,--wrap=tc_sha256_final)
  elseif(our_own_kernel AND CONFIG_MBEDTLS_BUILTIN AND MERKLEBOOT_MBEDTLS_HAS_OWN_API)
    # Its PSA layer hashes with the same function.
    zephyr_library_sources(${CMAKE_CURRENT_LIST_DIR}/hash_for_mbedtls.c)
    zephyr_library_link_libraries(mbedTLS)
    zephyr_compile_definitions(MBEDTLS_SHA256_PROCESS_ALT)
  endif()
endif()

if(CONFIG_BOOT_USE_TINYCRYPT AND our_own_kernel AND ZEPHYR_NRFXLIB_MODULE_DIR
   AND CONFIG_HAS_HW_NRF_CC310)
  message(WARNING
    "merkleboot: MCUboot uses this part's CryptoCell only together with an ECDSA signature, so the "
    "image is hashed in software. To keep the CryptoCell, sign with ECDSA too."
  )
endif()

if(CONFIG_BOOT_USE_TINYCRYPT AND NOT our_own_kernel)
  if(NOT CONFIG_BOOT_SIGNATURE_TYPE_NONE OR ${MERKLEBOOT_MBEDTLS_OPTION} MATCHES "^mcuboot-")
    message(FATAL_ERROR
      "merkleboot: in MCUboot, the Mbed TLS and PSA back ends need signature type NONE and these "
      "settings:\n"
      "  CONFIG_CUSTOM_MBEDTLS_CFG_FILE=y\n"
      "  ${MERKLEBOOT_MBEDTLS_OPTION}=\"${MERKLEBOOT_MBEDTLS_CONFIG}\"\n"
    )
  endif()
  # MCUboot's targets do not all exist yet.
  function(merkleboot_hide_mbedtls)
    foreach(target app zephyr mcuboot_util merkleboot)
      target_compile_options(${target} PRIVATE
        "SHELL:-include ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hide_mbedtls.h"
      )
    endforeach()
  endfunction()
  cmake_language(DEFER DIRECTORY ${APPLICATION_SOURCE_DIR} CALL merkleboot_hide_mbedtls)
endif()

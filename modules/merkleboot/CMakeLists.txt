# SPDX-License-Identifier: Apache-2.0

if(CONFIG_MERKLEBOOT)
  zephyr_include_directories(include)

  zephyr_library_named(merkleboot)
  # Each back end's files are empty unless it is chosen, and the linker drops unused schemes.
  file(GLOB sources CONFIGURE_DEPENDS hash/*.c verify/*.c image/*.c)
  set(schemes "")
  macro(merkleboot_scheme option files)
    if(CONFIG_MERKLEBOOT_${option})
      list(APPEND schemes ${ARGN})
    elseif(NOT (${option} STREQUAL XMSS AND CONFIG_MERKLEBOOT_SLH_DSA))
      list(FILTER sources EXCLUDE REGEX "/verify/${files}[.]c$")
    endif()
  endmacro()
  # SLH-DSA takes its checksum from XMSS's file.
  merkleboot_scheme(XMSS "xmss[a-z_]*" xmss xmssmt)
  merkleboot_scheme(SLH_DSA "slh_dsa[a-z_]*" slh_dsa_128s slh_dsa_128f)
  merkleboot_scheme(LMS lms lms hss)
  merkleboot_scheme(ZOTS zots zots)
  zephyr_library_sources(${sources})

  if(CONFIG_MERKLEBOOT_OPTIMIZE_SIZE)
    zephyr_library_compile_definitions(MKB_SMALL)
    zephyr_library_compile_options(${OPTIMIZE_FOR_SIZE_FLAG})
  endif()

  if(CONFIG_MERKLEBOOT_SHA256_CORTEX_M)
    zephyr_library_sources(hash/compress_cortex_m.S)
    zephyr_library_compile_definitions(MKB_SHA256_CORTEX_M)
  elseif(CONFIG_MERKLEBOOT_SHA256_MBEDTLS)
    zephyr_library_link_libraries(mbedTLS)
    if(CONFIG_MBEDTLS_PSA_CRYPTO_CLIENT)
      zephyr_library_compile_definitions(MKB_SHA256_PSA)
    else()
      zephyr_library_compile_definitions(MKB_SHA256_MBEDTLS)
    endif()
  endif()

  include(port/ecc.cmake)
  if(CONFIG_MERKLEBOOT_SIGNER)
    merkleboot_check_partition(WARNING merkleboot,signer-partition)
  endif()
  add_subdirectory_ifdef(CONFIG_MERKLEBOOT_SIGNER port)
  add_subdirectory_ifdef(CONFIG_MERKLEBOOT_MSS mss)

  if(CONFIG_MCUBOOT)
    include(mcuboot/mcuboot.cmake)
  endif()
endif()

if(CONFIG_MERKLEBOOT_SIGN)
  set_target_properties(zephyr_property_target PROPERTIES
    SIGNING_SCRIPT ${CMAKE_CURRENT_LIST_DIR}/sysbuild/sign.cmake
  )
endif()

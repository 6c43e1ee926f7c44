# SPDX-License-Identifier: Apache-2.0

merkleboot_sources(sources mss)
target_sources(merkleboot PRIVATE ${sources})

if(CONFIG_MERKLEBOOT_MSS_MBEDTLS)
  if(NOT MERKLEBOOT_MBEDTLS_HAS_OWN_API)
    message(FATAL_ERROR "merkleboot: mkb_aes_mbedtls() needs <mbedtls/aes.h>, which Mbed TLS 4 "
      "lacks. Set CONFIG_MERKLEBOOT_MSS_MBEDTLS=n, and give the engine an AES callback.")
  endif()
  target_compile_definitions(merkleboot PRIVATE MKB_AES_MBEDTLS)
  target_link_libraries(merkleboot PRIVATE mbedTLS)
endif()

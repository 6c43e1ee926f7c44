# SPDX-License-Identifier: Apache-2.0

# In the core's library, to share its choice of SHA-256.
merkleboot_sources(sources signer)
target_sources(merkleboot PRIVATE ${sources} zephyr_flash.c zephyr_signer.c)

if(CONFIG_MERKLEBOOT_SIGNER_GENERATE)
  if(NOT CONFIG_MERKLEBOOT_SIGNER_ENTROPY_CSRAND AND NOT CONFIG_MERKLEBOOT_SIGNER_ENTROPY_PSA)
    message(FATAL_ERROR
      "merkleboot: there is no secure source of entropy to make a key from, and a test generator "
      "does not count. Enable the part's entropy driver (CONFIG_ENTROPY_GENERATOR), or a PSA "
      "provider that has its own. Or provision the key, and set CONFIG_MERKLEBOOT_SIGNER_GENERATE=n."
    )
  endif()
  if(CONFIG_FAKE_ENTROPY_NATIVE_SIM OR CONFIG_FAKE_ENTROPY_NATIVE_POSIX)
    message(WARNING "merkleboot: native_sim's entropy is not random, so anyone can make its keys.")
  endif()
  target_sources(merkleboot PRIVATE zephyr_generate.c)
endif()

target_sources_ifdef(CONFIG_MERKLEBOOT_SIGNER_SEAL merkleboot PRIVATE zephyr_seal.c)
if(CONFIG_MERKLEBOOT_SIGNER_SEAL OR CONFIG_MERKLEBOOT_SIGNER_ENTROPY_PSA)
  target_link_libraries_ifdef(CONFIG_MBEDTLS merkleboot PRIVATE mbedTLS)
  target_link_libraries_ifdef(CONFIG_BUILD_WITH_TFM merkleboot PRIVATE tfm_api)
endif()

add_subdirectory_ifdef(CONFIG_MERKLEBOOT_ATTEST attest)

# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.20.0)
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(signer)

target_sources(app PRIVATE src/main.c src/rig.c)
target_sources_ifdef(CONFIG_FLASH_SIMULATOR app PRIVATE src/cuts.c)
target_sources_ifdef(CONFIG_MERKLEBOOT_SIGNER_SEAL app PRIVATE src/seal.c)
if(CONFIG_PSA_CRYPTO_PROVIDER_CUSTOM)
  zephyr_include_directories(provider)
  target_sources(app PRIVATE provider/provider.c)
endif()
target_include_directories(app PRIVATE ${ZEPHYR_MERKLEBOOT_MODULE_DIR}/modules/merkleboot/port)

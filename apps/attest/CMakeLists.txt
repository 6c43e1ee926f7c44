# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.20.0)
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(attest)

target_sources(app PRIVATE src/attest.c src/key.c src/main.c)
target_sources_ifdef(CONFIG_MERKLEBOOT_SIGNER_SEAL app PRIVATE src/seal.c)

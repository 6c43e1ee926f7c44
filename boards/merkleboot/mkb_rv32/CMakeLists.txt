# SPDX-License-Identifier: Apache-2.0

add_subdirectory(../common common)

zephyr_sources_ifdef(CONFIG_REBOOT reboot.c)

if(CONFIG_BOOTLOADER_MCUBOOT)
  zephyr_sources(entry.S)
  # After the image's header, and before the vectors.
  zephyr_linker_sources(ROM_START SORT_KEY 0x0entry entry.ld)
endif()

# Debian's gcc 12 offers its 64-bit libgcc for any -march that names Zicsr.
if(ZEPHYR_TOOLCHAIN_VARIANT STREQUAL "cross-compile")
  execute_process(
    COMMAND ${CMAKE_C_COMPILER} -march=rv32imc -mabi=ilp32 -print-libgcc-file-name
    OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY
  )
  cmake_path(GET libgcc PARENT_PATH folder)
  zephyr_link_libraries(-L${folder})
endif()

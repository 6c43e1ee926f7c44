# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.20.0)

# Twister's pytest harness cannot drive Renode, so in simulation the `run` target starts pytest,
# and Twister's console harness reads its verdict.
set(SUPPORTED_EMU_PLATFORMS custom)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(boot)

target_sources(app PRIVATE src/main.c)
target_sources_ifdef(CONFIG_TEST_VANDAL app PRIVATE src/vandal.c)
zephyr_linker_sources_ifdef(CONFIG_TEST_FILLER ROM_SECTIONS filler.ld)

add_custom_target(run_custom
  COMMAND ${PYTHON_EXECUTABLE} -m pytest ${CMAKE_CURRENT_LIST_DIR} -v -p no:cacheprovider
    --simulate=${APPLICATION_BINARY_DIR}/.. --basetemp=${APPLICATION_BINARY_DIR}/pytest
  DEPENDS ${logical_target_for_zephyr_elf}
  USES_TERMINAL
)

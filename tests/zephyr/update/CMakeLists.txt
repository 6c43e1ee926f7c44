# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.20.0)

set(sample ${CMAKE_CURRENT_LIST_DIR}/../../../apps/stock_mcuboot)
set(CONF_FILE ${sample}/prj.conf ${CMAKE_CURRENT_LIST_DIR}/../boot/prj.conf)
set(DTC_OVERLAY_FILE ${sample}/app.overlay)
# As in ../boot, the `run` target starts pytest.
set(SUPPORTED_EMU_PLATFORMS custom)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(update)

target_sources(app PRIVATE ${sample}/src/main.c src/request.c)

add_custom_target(run_custom
  COMMAND ${PYTHON_EXECUTABLE} -m pytest ${CMAKE_CURRENT_LIST_DIR} -v -p no:cacheprovider
    --simulate=${APPLICATION_BINARY_DIR}/.. --basetemp=${APPLICATION_BINARY_DIR}/pytest
  DEPENDS ${logical_target_for_zephyr_elf}
  USES_TERMINAL
)

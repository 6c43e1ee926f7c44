# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.20.0)

set(sample ${CMAKE_CURRENT_LIST_DIR}/../../../apps/attest)
set(CONF_FILE ${sample}/prj.conf)
set(DTC_OVERLAY_FILE ${sample}/app.overlay)
# As in ../boot, the `run` target starts pytest.
set(SUPPORTED_EMU_PLATFORMS custom)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(attest)

file(GLOB sources ${sample}/src/*.c)
set(tests ${CMAKE_CURRENT_LIST_DIR}/test_sealed_app.py)
if(NOT CONFIG_MERKLEBOOT_SIGNER_SEAL)
  list(FILTER sources EXCLUDE REGEX "/seal[.]c$")
  set(tests ${CMAKE_CURRENT_LIST_DIR}/test_attest_app.py)
endif()
target_sources(app PRIVATE ${sources})

add_custom_target(run_custom
  COMMAND ${PYTHON_EXECUTABLE} -m pytest ${tests} -v -p no:cacheprovider
    --sysbuild=${APPLICATION_BINARY_DIR}/.. --basetemp=${APPLICATION_BINARY_DIR}/pytest
  DEPENDS ${logical_target_for_zephyr_elf}
  USES_TERMINAL
)

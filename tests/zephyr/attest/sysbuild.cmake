# SPDX-License-Identifier: Apache-2.0

include(${CMAKE_CURRENT_LIST_DIR}/../../../apps/attest/sysbuild.cmake)

if(SB_CONFIG_TEST_SEALED_AND_MEASURED)
  set(here ${CMAKE_CURRENT_LIST_DIR})
  set(sample ${here}/../../../apps/attest)
  set(mcuboot_EXTRA_DTC_OVERLAY_FILE ${sample}/app.overlay ${here}/measured.overlay CACHE INTERNAL "")
  set(mcuboot_EXTRA_CONF_FILE ${here}/measured_mcuboot.conf CACHE INTERNAL "")
  set(${DEFAULT_IMAGE}_EXTRA_DTC_OVERLAY_FILE ${here}/measured.overlay CACHE INTERNAL "")
  set(${DEFAULT_IMAGE}_EXTRA_CONF_FILE ${sample}/sealed.conf ${here}/measured.conf CACHE INTERNAL "")
endif()

if(NOT EXISTS ${CMAKE_BINARY_DIR}/test.key)
  execute_process(
    COMMAND ${PYTHON_EXECUTABLE} -m merkleboot keygen -k test.key -t lms-sha256_m32_h10_w4
    WORKING_DIRECTORY ${CMAKE_BINARY_DIR}
    COMMAND_ERROR_IS_FATAL ANY
  )
endif()

# Twister runs the application's target, but in Zephyr 3.7 it looks for it here.
add_custom_target(run
  COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR}/${DEFAULT_IMAGE} --target run USES_TERMINAL
)

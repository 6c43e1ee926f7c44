# SPDX-License-Identifier: Apache-2.0

set(keys ${CMAKE_BINARY_DIR}/keys)
set_ifndef(TEST_KEYS xmss-sha2_10_256)
string(REPLACE "," ";" types ${TEST_KEYS})
if(NOT EXISTS ${keys})
  execute_process(
    COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/make_keys.py ${keys}
      ${SB_CONFIG_SIGNATURE_TYPE} ${types}
    COMMAND_ERROR_IS_FATAL ANY
  )
endif()

if(SB_CONFIG_TEST_OWN_PARTITIONS)
  foreach(image mcuboot ${DEFAULT_IMAGE})
    set(overlays ${CMAKE_CURRENT_LIST_DIR}/partitions.overlay)
    if(TEST_EXTERNAL_SLOT)
      list(APPEND overlays ${CMAKE_CURRENT_LIST_DIR}/external_slot.overlay)
      set(${image}_EXTRA_CONF_FILE ${CMAKE_CURRENT_LIST_DIR}/external_slot.conf CACHE INTERNAL "")
    endif()
    set(${image}_EXTRA_DTC_OVERLAY_FILE "${overlays}" CACHE INTERNAL "")
  endforeach()
endif()

if(TEST_KERNEL)
  add_custom_target(check_outputs ALL
    COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/check_outputs.py ${CMAKE_BINARY_DIR}
      ${TEST_KERNEL}
    VERBATIM
  )
  add_dependencies(check_outputs mcuboot ${DEFAULT_IMAGE})
endif()

# It asks for the glitch campaign.
if(TEST_GLITCH)
  file(TOUCH ${CMAKE_BINARY_DIR}/glitch)
endif()

if(TEST_BACK_END)
  include(${CMAKE_CURRENT_LIST_DIR}/../../../modules/merkleboot/compat.cmake)
  set_config_bool(mcuboot CONFIG_MERKLEBOOT_SHA256_${TEST_BACK_END} y)
  set_config_bool(mcuboot CONFIG_CUSTOM_MBEDTLS_CFG_FILE y)
  set_config_string(mcuboot CONFIG_MBEDTLS_CFG_FILE ${MERKLEBOOT_MBEDTLS_CONFIG})
endif()

# Twister runs the application's target, but in Zephyr 3.7 it looks for it here.
add_custom_target(run
  COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR}/${DEFAULT_IMAGE} --target run USES_TERMINAL
)

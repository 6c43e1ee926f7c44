# SPDX-License-Identifier: Apache-2.0

# Sets `result` to the options of this build that add to what the MCUboot at `folder` does between
# clearing the MPU and its jump. jump.c would leave that undone.
function(merkleboot_last_steps result folder)
  # After 2.4, the jump has a file of its own.
  file(GLOB sources "${folder}/boot/zephyr/main.c" "${folder}/boot/zephyr/arch/arm.c")
  set(steps "an unknown way to jump")
  foreach(source ${sources})
    file(READ ${source} text)
    if(text MATCHES "z_arm_clear_arm_mpu_config\\(\\);(.*)\\(void\\)\\)vt->reset\\)\\(\\);")
      string(REGEX MATCHALL "CONFIG_[A-Z0-9_]+" options "${CMAKE_MATCH_1}")
      list(FILTER options EXCLUDE REGEX
        "^CONFIG_(CPU_CORTEX_M.*|BUILTIN_STACK_GUARD|MCUBOOT_CLEANUP_ARM_CORE)$"
      )
      list(REMOVE_DUPLICATES options)
      set(steps "")
      foreach(option ${options})
        if("${${option}}" STREQUAL "y")
          list(APPEND steps ${option})
        endif()
      endforeach()
    endif()
  endforeach()
  set(${result} "${steps}" PARENT_SCOPE)
endfunction()

function(merkleboot_confine)
  if(NOT CONFIG_MERKLEBOOT_CONFINE)
    message(STATUS "merkleboot: without CONFIG_MERKLEBOOT_CONFINE, the slots stay executable")
    return()
  endif()
  # They could leave no room for ours, or on Armv8-M overlap them.
  file(STRINGS ${ZEPHYR_DTS} regions REGEX "zephyr,memory-attr *=")
  if(regions)
    message(WARNING
      "merkleboot: the slots stay executable under MCUboot, since its devicetree has MPU regions "
      "(zephyr,memory-attr). Delete those in an overlay, or set CONFIG_MERKLEBOOT_CONFINE=n."
    )
    return()
  endif()
  zephyr_library_sources(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/confine.c)
  zephyr_link_libraries(-Wl,--wrap=mpu_config)
  if(CONFIG_SOC_FAMILY_NORDIC_NRF AND CONFIG_CPU_CORTEX_M4)
    zephyr_library_compile_definitions(MKB_NRF52)
    zephyr_link_libraries(-Wl,--wrap=z_arm_reset)
  endif()

  merkleboot_last_steps(steps "${ZEPHYR_MCUBOOT_MODULE_DIR}")
  if(steps)
    message(STATUS "merkleboot: with ${steps}, the jump stays MCUboot's, which a glitch can misdirect")
  else()
    zephyr_library_sources(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/jump.c)
    zephyr_link_libraries(-Wl,--wrap=z_arm_clear_arm_mpu_config)
  endif()
endfunction()

# SPDX-License-Identifier: Apache-2.0

# The table of trusted keys, for MCUboot and for an application that checks slots.

include(${CMAKE_CURRENT_LIST_DIR}/../sysbuild/key.cmake)

# Writes this image's keys as key_table.py's settings, to the file that `result` then names.
function(merkleboot_write_key_settings result schemes image_count)
  merkleboot_find_command()
  foreach(option ${MERKLEBOOT_KEY_OPTIONS})
    merkleboot_image_setting(own_${option}_FILE ${option}_FILE ${option}_FILE)
    merkleboot_image_setting(own_${option}_IMAGES ${option}_IMAGES ${option}_IMAGES)
  endforeach()
  merkleboot_write_keys(${PROJECT_BINARY_DIR}/merkleboot/keys.txt own_ "${schemes}" ${image_count})
  set(${result} ${PROJECT_BINARY_DIR}/merkleboot/keys.txt PARENT_SCOPE)
endfunction()

# Gives `library` mkb_key_table.h. That is made in every build, because a key file's date says
# nothing of which key it holds. Further arguments tell the log whose table it is.
function(merkleboot_add_key_table library settings)
  set(generated ${PROJECT_BINARY_DIR}/merkleboot)
  file(MAKE_DIRECTORY ${generated})
  add_custom_target(merkleboot_key_table
    COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/key_table.py ${settings}
      ${generated}/mkb_key_table.h ${ARGN}
    BYPRODUCTS ${generated}/mkb_key_table.h
    COMMENT "Reading the merkleboot public keys"
    VERBATIM
  )
  add_dependencies(${library} merkleboot_key_table)
  target_include_directories(${library} PRIVATE ${generated})
endfunction()

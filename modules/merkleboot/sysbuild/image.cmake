# SPDX-License-Identifier: Apache-2.0

# Has an image signed. Then, whichever script did that, writes its record and checks its outputs.

include(${CMAKE_CURRENT_LIST_DIR}/../compat.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/key.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/record.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/slots.cmake)

# Sets `result` to the signed files that the signing script names, or else to those it has flashed.
function(merkleboot_signed_files result)
  set(stem ${PROJECT_BINARY_DIR}/${KERNEL_NAME})
  get_property(files GLOBAL PROPERTY extra_post_build_commands)
  list(FILTER files INCLUDE REGEX "\\.signed(\\.[a-z]+)*\\.(bin|hex)$")
  if(NOT files)
    foreach(format bin hex)
      get_target_property(file runners_yaml_props_target ${format}_file)
      if(file)
        cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${PROJECT_BINARY_DIR})
        list(APPEND files ${file})
      endif()
    endforeach()
    list(REMOVE_ITEM files ${stem}.bin ${stem}.hex)
  endif()
  if(NOT files)
    set(files ${stem}.signed.bin)
  endif()
  list(REMOVE_DUPLICATES files)
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# The check runs in every build, because a key file's date says nothing of which key it holds.
function(merkleboot_add_check)
  merkleboot_signing_key(key can_sign sign_with)
  zephyr_get(keys VAR SYSBUILD_MERKLEBOOT_TRUSTED_KEYS)
  if(NOT keys)
    # With a public key, such a build needs no more than imgtool.
    if(can_sign)
      merkleboot_find_command()
    else()
      merkleboot_find_command(OPTIONAL)
    endif()
    if(NOT MERKLEBOOT_COMMAND)
      message(WARNING "merkleboot: the signing tool is not installed, so there is no merkleboot.json.")
      return()
    endif()
    set(keys ${PROJECT_BINARY_DIR}/merkleboot/keys.txt)
    set(own_MERKLEBOOT_KEY_FILE "${key}")
    merkleboot_write_keys(${keys} own_ "" 1)
  endif()
  set(options "")
  if(NOT can_sign)
    set(options --may-be-unsigned)
  endif()
  merkleboot_slot(slot)
  math(EXPR image "${slot} / 2")
  merkleboot_signed_files(files)
  set(record ${PROJECT_BINARY_DIR}/merkleboot.json)
  set(settings ${PROJECT_BINARY_DIR}/merkleboot/record.txt)
  merkleboot_write_record_settings(${settings} ${record} ${keys})
  add_custom_target(merkleboot_check ALL
    COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/record.py ${settings}
    COMMAND ${PYTHON_EXECUTABLE} -B ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.py ${options}
      --record ${record} ${keys} ${image} ${files}
    BYPRODUCTS ${record}
    COMMENT "Checking the signed images"
    VERBATIM
  )
  add_dependencies(merkleboot_check ${logical_target_for_zephyr_elf})
endfunction()

merkleboot_set_signing_script(${CMAKE_CURRENT_LIST_DIR}/sign.cmake)
# Zephyr includes the signing script after every module.
cmake_language(DEFER DIRECTORY ${ZEPHYR_BASE} CALL merkleboot_add_check)

# SPDX-License-Identifier: Apache-2.0

# Finding the keys and the merkleboot command, for sysbuild and for each image.

set(MERKLEBOOT_KEY_OPTIONS KEY KEY2 KEY3 KEY4 KEY5 KEY6 KEY7 KEY8)
list(TRANSFORM MERKLEBOOT_KEY_OPTIONS PREPEND MERKLEBOOT_)

# Sets MERKLEBOOT_COMMAND, preferring the one beside the Python that runs the build.
function(merkleboot_find_command)
  get_filename_component(python_dir "${PYTHON_EXECUTABLE}" DIRECTORY)
  find_program(MERKLEBOOT_COMMAND merkleboot HINTS "${python_dir}")
  if(NOT MERKLEBOOT_COMMAND)
    message(FATAL_ERROR
      "merkleboot: the signing tool is not installed. Install it with:\n"
      "  pip install \"${ZEPHYR_MERKLEBOOT_MODULE_DIR}\"\n"
    )
  endif()
endfunction()

# Sets `result` to the absolute path of the key that the Kconfig `option` names, or stops the build.
function(merkleboot_resolve_key result option base_dir)
  set(path "${${option}}")
  if(path STREQUAL "")
    message(FATAL_ERROR
      "merkleboot: ${option} is not set, and there is no default key. Make one with:\n"
      "  merkleboot keygen -k boot.key -t lms-sha256_m32_h15_w4\n"
    )
  endif()
  cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${base_dir}" NORMALIZE)
  if(path MATCHES "[][;\"\\$`]")
    message(FATAL_ERROR
      "merkleboot: CMake cannot pass on a key path with any of [ ] ; \" \\ $ ` in it:\n  ${path}\n"
    )
  endif()
  if(NOT EXISTS "${path}")
    message(FATAL_ERROR
      "merkleboot: the key file that ${option} names does not exist. Make it with:\n"
      "  merkleboot keygen -k \"${path}\" -t lms-sha256_m32_h15_w4\n"
    )
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Sets `result` to a setting of the image that is being configured: sysbuild's `shared`, or the
# image's own Kconfig `option`. A key file comes as an absolute path, and the first is required.
function(merkleboot_image_setting result option shared)
  set(value "")
  if(SYSBUILD)
    get_property(value TARGET sysbuild_cache PROPERTY SYSBUILD_${shared})
  endif()
  set(own "${CONFIG_${option}}")
  if((option MATCHES "_FILE$" AND NOT own STREQUAL "") OR
     (option STREQUAL "MERKLEBOOT_KEY_FILE" AND "${value}" STREQUAL ""))
    merkleboot_resolve_key(own CONFIG_${option} "${APPLICATION_SOURCE_DIR}")
  endif()
  if("${value}" STREQUAL "")
    set(value "${own}")
  elseif(NOT own STREQUAL "" AND NOT own STREQUAL value)
    message(FATAL_ERROR
      "merkleboot: CONFIG_${option} conflicts with sysbuild's setting:\n  ${own}\n  ${value}\n"
    )
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# Sets `result` to the key that signs the image, and `is_private` to whether it can. An image other
# than the main one may name its own.
function(merkleboot_signing_key result is_private)
  zephyr_get(SYSBUILD_MAIN_APP)
  if(SYSBUILD_MAIN_APP OR "${CONFIG_MERKLEBOOT_KEY_FILE}" STREQUAL "")
    merkleboot_image_setting(key MERKLEBOOT_KEY_FILE MERKLEBOOT_SIGNER)
  else()
    merkleboot_resolve_key(key CONFIG_MERKLEBOOT_KEY_FILE "${APPLICATION_SOURCE_DIR}")
  endif()
  file(READ "${key}" magic LIMIT 6 HEX)
  string(HEX "SQLite" private_magic)
  string(COMPARE EQUAL "${magic}" "${private_magic}" matches)
  set(${result} "${key}" PARENT_SCOPE)
  set(${is_private} ${matches} PARENT_SCOPE)
endfunction()

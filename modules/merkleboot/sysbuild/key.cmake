# SPDX-License-Identifier: Apache-2.0

# Finding the keys and the merkleboot command, for sysbuild and for each image.

set(MERKLEBOOT_KEY_OPTIONS KEY KEY2 KEY3 KEY4 KEY5 KEY6 KEY7 KEY8)
list(TRANSFORM MERKLEBOOT_KEY_OPTIONS PREPEND MERKLEBOOT_)

# Sets MERKLEBOOT_COMMAND, preferring the one beside the Python that runs the build. Without
# one, the build stops, unless the argument is OPTIONAL.
function(merkleboot_find_command)
  get_filename_component(python_dir "${PYTHON_EXECUTABLE}" DIRECTORY)
  find_program(MERKLEBOOT_COMMAND merkleboot HINTS "${python_dir}")
  if(NOT MERKLEBOOT_COMMAND AND NOT "${ARGN}" STREQUAL "OPTIONAL")
    message(FATAL_ERROR
      "merkleboot: the signing tool is not installed. Install it with:\n"
      "  pip install \"${ZEPHYR_MERKLEBOOT_MODULE_DIR}\"\n"
    )
  endif()
endfunction()

# Takes an option of the command line out of CMake's cache, where Zephyr also keeps a copy.
function(merkleboot_forget option)
  unset(${option} CACHE)
  unset(CLI_${option} CACHE)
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
  # The URI may hold a PIN, so it is neither shown nor kept.
  string(TOLOWER "${path}" lowered)
  if(lowered MATCHES "^pkcs11:")
    merkleboot_forget(${option})
    message(FATAL_ERROR
      "merkleboot: ${option} names a file. Give it the token's public key, from 'merkleboot getpub', "
      "and put the URI in SB_CONFIG_MERKLEBOOT_SIGN_WITH."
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

# In sysbuild, tells the images whether a command or a token signs. Its text stays out of CMake's
# hands, and so out of its cache: sign.py reads it from .config.
function(merkleboot_share_outside_signers)
  foreach(option MERKLEBOOT_SIGN_WITH MERKLEBOOT_CLASSICAL_SIGN_WITH)
    string(TOLOWER "${SB_CONFIG_${option}}" lowered)
    if(lowered MATCHES "pin-value *=")
      merkleboot_forget(SB_CONFIG_${option})
      message(FATAL_ERROR
        "merkleboot: SB_CONFIG_${option} has a PIN, which the build's files would keep. Name a file "
        "that holds it, with pin-source."
      )
    elseif(NOT lowered STREQUAL "")
      set(SYSBUILD_${option} "${DOTCONFIG}" CACHE INTERNAL "")
    endif()
  endforeach()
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

# Sets `result` to the key of the image, `can_sign` to whether this build can sign with it, and
# `outside` to sysbuild's .config if a command or a token does that. An image other than the main
# one may name its own key.
function(merkleboot_signing_key result can_sign outside)
  zephyr_get(SYSBUILD_MAIN_APP)
  set(sign_with "")
  if(SYSBUILD_MAIN_APP OR "${CONFIG_MERKLEBOOT_KEY_FILE}" STREQUAL "")
    merkleboot_image_setting(key MERKLEBOOT_KEY_FILE MERKLEBOOT_SIGNER)
    zephyr_get(sign_with VAR SYSBUILD_MERKLEBOOT_SIGN_WITH)
  else()
    merkleboot_resolve_key(key CONFIG_MERKLEBOOT_KEY_FILE "${APPLICATION_SOURCE_DIR}")
  endif()
  file(READ "${key}" magic LIMIT 6 HEX)
  string(HEX "SQLite" private_magic)
  set(${can_sign} NO PARENT_SCOPE)
  if(sign_with OR magic STREQUAL private_magic)
    set(${can_sign} YES PARENT_SCOPE)
  endif()
  set(${result} "${key}" PARENT_SCOPE)
  set(${outside} "${sign_with}" PARENT_SCOPE)
endfunction()

# Writes `file` as the settings of mcuboot/key_table.py. Each key is in two of the caller's
# variables, named as its options are after `prefix`.
function(merkleboot_write_keys file prefix schemes image_count)
  list(JOIN schemes " " schemes)
  set(text "${MERKLEBOOT_COMMAND}\n${schemes}\n${image_count}\n")
  foreach(option ${MERKLEBOOT_KEY_OPTIONS})
    if(NOT "${${prefix}${option}_FILE}" STREQUAL "")
      string(APPEND text "${option}\n${${prefix}${option}_FILE}\n${${prefix}${option}_IMAGES}\n")
    endif()
  endforeach()
  file(WRITE ${file} "${text}")
endfunction()

# Sets `keys` and `images` to how many of each the file `settings` has.
function(merkleboot_count_keys keys images settings)
  file(READ ${settings} text)
  string(REGEX MATCHALL "\nMERKLEBOOT_KEY[2-8]?\n" found "${text}")
  list(LENGTH found count)
  string(REGEX MATCH "^[^\n]*\n[^\n]*\n([0-9]+)\n" ignored "${text}")
  set(${keys} ${count} PARENT_SCOPE)
  set(${images} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

# SPDX-License-Identifier: Apache-2.0

# Sets `result` to the C files of the lists in this folder that the other arguments name.
function(merkleboot_sources result)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH module)
  set(sources "")
  foreach(name ${ARGN})
    set(list_file "${module}/sources/${name}.txt")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list_file}")
    file(STRINGS "${list_file}" patterns)
    list(TRANSFORM patterns PREPEND "${module}/")
    file(GLOB found CONFIGURE_DEPENDS ${patterns})
    list(APPEND sources ${found})
  endforeach()
  list(FILTER sources INCLUDE REGEX "[.]c$")
  set(${result} "${sources}" PARENT_SCOPE)
endfunction()

# SPDX-License-Identifier: Apache-2.0

# Offers our simulated boards to a build that asks for one, and to no other. Zephyr checks every
# board in every root, and no board.yml suits both 3.7, which forbids full_name, and 4.4, which
# requires it. Before 4.1, Zephyr lacks mkb_m0plus's SoC, and Twister's file has another form, so
# those releases get a root with mkb_m4 alone.
function(merkleboot_add_board_root)
  zephyr_get(BOARD)
  if(NOT BOARD MATCHES "^mkb_")
    return()
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH zephyr_folder)
  cmake_path(GET zephyr_folder PARENT_PATH root)
  file(STRINGS ${ZEPHYR_BASE}/soc/arm/soc.yml has_soc REGEX "an383")
  if(NOT has_soc)
    set(root ${zephyr_folder}/before_4_1)
  endif()
  list(APPEND BOARD_ROOT ${root})
  list(REMOVE_DUPLICATES BOARD_ROOT)
  set(BOARD_ROOT ${BOARD_ROOT} PARENT_SCOPE)
endfunction()

merkleboot_add_board_root()

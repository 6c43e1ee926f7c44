# SPDX-License-Identifier: Apache-2.0

# Offers our simulated board to a build that asks for it, and to no other. Zephyr checks every
# board in every root, and no board.yml suits both 3.7, which forbids full_name, and 4.4, which
# requires it. Twister's file for a board changed its form in 4.1.
function(merkleboot_add_board_root)
  zephyr_get(BOARD)
  if(NOT BOARD MATCHES "^mkb_")
    return()
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH zephyr_folder)
  cmake_path(GET zephyr_folder PARENT_PATH root)
  file(GLOB schema ${ZEPHYR_BASE}/scripts/schemas/board-schema.y*ml)
  file(STRINGS ${schema} has_full_name REGEX "full_name")
  if(NOT has_full_name)
    set(root ${zephyr_folder}/before_4_1)
  endif()
  list(APPEND BOARD_ROOT ${root})
  list(REMOVE_DUPLICATES BOARD_ROOT)
  set(BOARD_ROOT ${BOARD_ROOT} PARENT_SCOPE)
endfunction()

merkleboot_add_board_root()

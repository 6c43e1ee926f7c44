# SPDX-License-Identifier: Apache-2.0

# Which of MCUboot's slots an image is for, and how much of it the image may fill.

include_guard(GLOBAL)

# Sets `result` to the N of the slotN_partition that the image is linked for, or else to 0.
function(merkleboot_slot result)
  set(${result} 0 PARENT_SCOPE)
  dt_chosen(code PROPERTY "zephyr,code-partition")
  foreach(number RANGE 1 15)
    dt_nodelabel(slot NODELABEL slot${number}_partition)
    if(slot AND slot STREQUAL code)
      set(${result} ${number} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Sets `result` to the erase size of the flash that holds `partition`, or to 0 if it states none.
function(merkleboot_sector_size result partition)
  string(REGEX REPLACE "(/partitions)?/[^/]+$" "" flash ${partition})
  dt_prop(size PATH ${flash} PROPERTY erase-block-size)
  if(NOT size)
    set(size 0)
  endif()
  set(${result} ${size} PARENT_SCOPE)
endfunction()

# Sets `result` to the size of the largest image that MCUboot can install, or to 0 if unknown.
# imgtool allows more, since it counts the trailer in bytes where a swap takes whole sectors.
function(merkleboot_max_image_size result slot)
  set(${result} 0 PARENT_SCOPE)
  zephyr_get(FOOTER VAR SYSBUILD_MERKLEBOOT_FOOTER)
  merkleboot_mcuboot_options(mcuboot)
  math(EXPR first "${slot} / 2 * 2")
  math(EXPR second "${first} + 1")
  dt_nodelabel(primary NODELABEL slot${first}_partition)
  dt_nodelabel(secondary NODELABEL slot${second}_partition)
  if(NOT FOOTER OR NOT primary OR NOT secondary)
    return()
  endif()
  merkleboot_sector_size(primary_sector ${primary})
  merkleboot_sector_size(secondary_sector ${secondary})
  if(BOOT_SWAP_USING_SCRATCH IN_LIST mcuboot AND primary_sector)
    math(EXPR FOOTER "(${FOOTER} + ${primary_sector} - 1) / ${primary_sector} * ${primary_sector}")
  endif()
  foreach(name primary secondary)
    dt_reg_size(size PATH ${${name}})
    math(EXPR ${name}_room "${size} - ${FOOTER}")
  endforeach()
  if(BOOT_SWAP_USING_MOVE IN_LIST mcuboot)
    # The footer includes the sector for the move, which only the primary slot needs.
    math(EXPR secondary_room "${secondary_room} + ${secondary_sector}")
  elseif(BOOT_SWAP_USING_OFFSET IN_LIST mcuboot)
    # An upgrade starts one sector into its slot, and the footer leaves that out. A swap needs
    # sectors of one size, which an external flash may not state.
    if(NOT secondary_sector)
      set(secondary_sector ${primary_sector})
    endif()
    math(EXPR secondary_room "${secondary_room} - ${secondary_sector}")
  endif()
  if(primary_room LESS secondary_room)
    set(${result} ${primary_room} PARENT_SCOPE)
  else()
    set(${result} ${secondary_room} PARENT_SCOPE)
  endif()
endfunction()

# SPDX-License-Identifier: Apache-2.0

# Objects to state in flash where reading a torn word traps. After one badly timed power cut, every
# read of that state would hang the part. `severity` is message()'s.

function(merkleboot_check_flash severity name compatible)
  # These have no ECC, correct in silence, or have a driver that turns the fault into an error.
  foreach(series C0 F0 F1 F2 F3 F4 F7 H7 H7RS L0 L1 WB0)
    if(CONFIG_SOC_SERIES_STM32${series}X OR CONFIG_SOC_SERIES_STM32${series})
      return()
    endif()
  endforeach()
  if("st,stm32-nv-flash" IN_LIST compatible AND NOT CONFIG_MERKLEBOOT_FLASH_ECC_HANDLED)
    message(${severity}
      "merkleboot: ${name} is in flash that raises an NMI when a torn word is read, so one power "
      "cut could stop the device for good. Put it in other flash, or handle that NMI and set "
      "CONFIG_MERKLEBOOT_FLASH_ECC_HANDLED."
    )
  endif()
endfunction()

function(merkleboot_check_partition severity chosen)
  dt_chosen(partition PROPERTY ${chosen})
  if(partition)
    string(REGEX REPLACE "/[^/]+/[^/]+$" "" flash ${partition})
    dt_prop(compatible PATH ${flash} PROPERTY compatible)
    merkleboot_check_flash(${severity} ${chosen} "${compatible}")
  endif()
endfunction()

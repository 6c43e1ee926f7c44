# SPDX-License-Identifier: Apache-2.0

# Sets `result` to what this build can lock, of BOOTLOADER and RECORD, and warns of the rest.
# `record` is the revocation partition's node, if keys can be revoked.
function(merkleboot_plan_lock result record)
  set(locked "")
  if(CONFIG_MERKLEBOOT_LOCK_NRF_ACL OR CONFIG_MERKLEBOOT_LOCK_HOOK)
    set(locked BOOTLOADER)
    if(record)
      list(APPEND locked RECORD)
    endif()
  endif()

  if(CONFIG_MERKLEBOOT_LOCK_NRF_ACL AND record)
    dt_chosen(flash PROPERTY zephyr,flash)
    dt_prop(page PATH ${flash} PROPERTY erase-block-size)
    dt_reg_addr(address PATH ${record})
    dt_reg_size(size PATH ${record})
    math(EXPR odd_bytes "(${address} | ${size}) % ${page}")
    cmake_path(IS_PREFIX flash "${record}" is_internal)
    if(odd_bytes OR NOT is_internal)
      set(locked BOOTLOADER)
      message(WARNING
        "merkleboot: NOTHING LOCKS the revocation partition, so the application can erase it. The "
        "ACL needs it to be whole pages of the internal flash."
      )
    endif()
  elseif(CONFIG_MERKLEBOOT_LOCK_NONE)
    set(exposed "")
    # The nRF Connect SDK then locks MCUboot itself.
    if(NOT (CONFIG_FPROTECT AND CONFIG_PARTITION_MANAGER_ENABLED))
      list(APPEND exposed "the bootloader")
    endif()
    if(record)
      list(APPEND exposed "the revocation partition")
    endif()
    if(exposed)
      list(JOIN exposed " or " exposed)
      message(WARNING
        "merkleboot: NOTHING LOCKS ${exposed} against the application's writes. In MCUboot, set "
        "CONFIG_MERKLEBOOT_LOCK_HOOK and supply mkb_lock_area(), or if you lock by other means, "
        "set CONFIG_MERKLEBOOT_LOCK_ELSEWHERE."
      )
    endif()
  endif()
  set(${result} ${locked} PARENT_SCOPE)
endfunction()

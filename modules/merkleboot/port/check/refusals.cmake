# SPDX-License-Identifier: Apache-2.0

# Stops a build for stock MCUboot in which an update could get past the application's check.

function(merkleboot_refuse_with_stock_mcuboot option reason)
  if(${option})
    message(FATAL_ERROR
      "merkleboot: an application for stock MCUboot cannot have ${option}: ${reason}."
    )
  endif()
endfunction()

zephyr_get(SYSBUILD_MAIN_APP)
if((SYSBUILD_MAIN_APP OR NOT SYSBUILD OR CONFIG_IMG_MANAGER) AND
   NOT (CONFIG_MCUBOOT_IMG_MANAGER AND CONFIG_MERKLEBOOT_CHECK))
  message(FATAL_ERROR
    "merkleboot: with stock MCUboot, only what is written through <zephyr/dfu/flash_img.h> is "
    "checked. Take updates that way, with CONFIG_MCUBOOT_IMG_MANAGER and CONFIG_MERKLEBOOT_CHECK."
  )
endif()

foreach(option FLASH_SHELL DEVMEM_SHELL DFU_TARGET_MCUBOOT)
  merkleboot_refuse_with_stock_mcuboot(CONFIG_${option} "it can write to a slot unchecked")
endforeach()
merkleboot_refuse_with_stock_mcuboot(CONFIG_MCUBOOT_SHELL
  "it can erase the running image, and so bring back one from before the check"
)

if(mcuboot_SINGLE_APPLICATION_SLOT OR mcuboot_SINGLE_APPLICATION_SLOT_RAM_LOAD OR
   mcuboot_BOOT_FIRMWARE_LOADER)
  message(FATAL_ERROR
    "merkleboot: stock MCUboot with a single slot or a firmware loader takes updates without the "
    "application, which therefore cannot check them."
  )
endif()
if(mcuboot_BOOT_ENCRYPT_IMAGE)
  message(FATAL_ERROR
    "merkleboot: the application cannot check an encrypted image, and stock MCUboot will not."
  )
endif()
if(mcuboot_MCUBOOT_SERIAL OR mcuboot_BOOT_USB_DFU_WAIT OR mcuboot_BOOT_USB_DFU_GPIO)
  message(WARNING
    "merkleboot: this stock MCUboot has serial or USB recovery, WHICH TAKES IMAGES THAT HAVE NO "
    "HASH-BASED SIGNATURE."
  )
endif()

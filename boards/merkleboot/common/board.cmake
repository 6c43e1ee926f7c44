# SPDX-License-Identifier: Apache-2.0

set_ifndef(SUPPORTED_EMU_PLATFORMS renode)
set(RENODE_UART sysbus.uart0)

# The `run` target takes one script: this one gives mkb_m4's another machine.
set(machine machine.resc)
if(CONFIG_BOARD_MKB_RV32)
  # MCUboot's options are not known here, and this core runs either build.
  set(machine machine_zbb.resc)
endif()
set(script run.resc)
if(CONFIG_BOOTLOADER_MCUBOOT)
  set(script run_mcuboot.resc)
endif()
set(RENODE_SCRIPT ${PROJECT_BINARY_DIR}/run.resc)
file(WRITE ${RENODE_SCRIPT}
  "$machine=@${BOARD_DIR}/support/${machine}\n"
  "include @${BOARD_DIR}/../mkb_m4/support/${script}\n"
)

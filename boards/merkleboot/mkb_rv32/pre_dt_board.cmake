# SPDX-License-Identifier: Apache-2.0

list(APPEND DTS_ROOT ${CMAKE_CURRENT_LIST_DIR}/../common)

# One environment, and so one run of Twister, serves every board: this one takes the RISC-V compiler
# that lies beside the Arm one.
if(NOT DEFINED CROSS_COMPILE AND "$ENV{CROSS_COMPILE}" MATCHES "^(.*)arm-none-eabi-$")
  set(CROSS_COMPILE ${CMAKE_MATCH_1}riscv64-unknown-elf-)
endif()

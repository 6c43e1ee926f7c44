# SPDX-License-Identifier: Apache-2.0

# Sign with -H 0x200 --pad-header -S 0x77000. All but the nRF52840 exist only in simulation, as
# the platforms under boards/.

CPU.nrf52840 := -mcpu=cortex-m4 -DMKB_SHA256_CORTEX_M
CPU.m0plus := -mcpu=cortex-m0plus -DMKB_SHA256_ARMV6_M
CPU.m33 := -mcpu=cortex-m33 -DMKB_SHA256_CORTEX_M
CPU.rv32imc := -march=rv32imc -DMKB_SHA256_RV32
CPU.rv32zbb := -march=rv32imc_zbb -DMKB_SHA256_RV32

ifeq ($(filter rv32%,$(PART)),)
CROSS_COMPILE ?= arm-none-eabi-
FAMILY = -mthumb mcu32/cortex_m.c
else
CROSS_COMPILE ?= riscv64-unknown-elf-
PICOLIBC ?= /usr/lib/picolibc/riscv64-unknown-elf
FAMILY = -mabi=ilp32 --specs=picolibc.specs mcu32/rv32.c
# gcc 12 finds no libraries for an -march with Zbb, so name those of RV32IM.
LIBRARIES = -nostdlib $(PICOLIBC)/lib/release/rv32im/ilp32/libc.a \
	$(shell $(CROSS_COMPILE)gcc -march=rv32im -mabi=ilp32 -print-libgcc-file-name)
endif
OBJCOPY = $(CROSS_COMPILE)objcopy
CONSOLE := $(if $(filter nrf52840,$(PART)),uarte,ns16550)

# Takes the flash's address and size.
LINK = $(CROSS_COMPILE)gcc $(FLAGS) -O2 $(CPU.$(PART)) -ffreestanding -nostartfiles \
	-Wl,--gc-sections,--defsym=flash_start=$1,--defsym=flash_size=$2 \
	-Tmcu32/link.ld $(FAMILY) mcu32/start.c mcu32/$(CONSOLE).c

LINK.loader = $(call LINK,0,0xC000) main.c $(CORE_SOURCES) $(LIBRARIES)
LINK.hello = $(call LINK,0xC200,0x70000) hello/main.c $(LIBRARIES)

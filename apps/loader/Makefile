# SPDX-License-Identifier: Apache-2.0

# KEY=/path/to/key OUT=/path/to/folder [PART=nrf52840] make
#
# Writes loader.{elf,bin,hex}, which trusts KEY, and hello.{elf,bin}, an application to be signed.
# The paths come from the environment and reach only the shell, so they may hold any character.

PART ?= nrf52840
MERKLEBOOT ?= merkleboot

$(foreach part,nrf52840 m0plus m33 rv32imc rv32zbb,$(eval FOLDER.$(part) := mcu32))
FOLDER.atmega1284p := avr
FOLDER.atmega328p := avr
FOLDER.msp430f2619 := msp430
FOLDER := $(or $(FOLDER.$(PART)),\
	$(error set PART to nrf52840, m0plus, m33, rv32imc, rv32zbb, atmega1284p, atmega328p or msp430f2619))

CORE := ../../modules/merkleboot
# Takes the names of lists in the module's sources/.
listed = $(wildcard $(addprefix $(CORE)/,$(shell cat $(1:%=$(CORE)/sources/%.txt))))
CORE_SOURCES := $(call listed,verify image)
FLAGS = -std=c99 -g -Wall -Wextra -ffunction-sections -fdata-sections -I$(CORE)/include -I"$$OUT"

.PHONY: all loader hello folder key
all: loader hello

# Defines OBJCOPY, and the commands LINK.loader and LINK.hello.
include $(FOLDER)/part.mk

define firmware
	$(LINK.$@) -o "$$OUT/$@.elf"
	$(OBJCOPY) -O binary "$$OUT/$@.elf" "$$OUT/$@.bin"
endef

loader: key
	$(firmware)
	$(OBJCOPY) -O ihex "$$OUT/loader.elf" "$$OUT/loader.hex"

hello: folder
	$(firmware)

key: folder
	$(MERKLEBOOT) getpub -k "$${KEY:?set KEY to the key file}" -e lang-c -o "$$OUT/mkb_pub_key.h"

folder:
	mkdir -p "$${OUT:?set OUT to the output folder}"

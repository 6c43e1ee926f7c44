# SPDX-License-Identifier: Apache-2.0

# Sign with -H 0x20 --pad-header, and BOOT_ADDRESS as -S. The slot is all that lies below the boot
# section, so an application's vector table follows the image's header.

F_CPU ?= 16000000
OBJCOPY = avr-objcopy

HEADER_SIZE := 0x20
BOOT_ADDRESS := $(if $(filter atmega328p,$(PART)),0x7000,0x1E000)
FLASH_SIZE := $(if $(filter atmega328p,$(PART)),0x8000,0x20000)
# The signer's 32 KiB end at the boot section.
JOURNAL_ADDRESS := 0x16000

# Takes the flash's first address, and the one after its last.
LINK = avr-gcc $(FLAGS) -mmcu=$(PART) -mrelax -mstrict-X -DF_CPU=$(F_CPU)UL -DMKB_SHA256_AVR \
	-DBOOT_ADDRESS=$(BOOT_ADDRESS) -DHEADER_SIZE=$(HEADER_SIZE) \
	-Wl,--gc-sections,--section-start=.text=$1,--defsym=__TEXT_REGION_LENGTH__=$2

# With avr-gcc 5.4 each of these saves flash, and the ATmega328P's loader needs them all.
SMALLEST := -Os -fwhole-program -mcall-prologues -mno-interrupts -fshort-enums -fno-ipa-sra
SMALLEST += $(if $(filter atmega328p,$(PART)),-fno-split-wide-types -fira-algorithm=priority,\
	-fno-move-loop-invariants -fno-gcse)

# An LMS key starts with two big-endian typecodes, both below 256. Other schemes ignore these.
KEY_BYTE = $$(($$(od -An -tu1 -N1 -j$1 "$$OUT/mkb_pub_key.bin")))
LMS_TYPES = -DMKB_TINY_LMS_TYPE=$(call KEY_BYTE,3) -DMKB_TINY_LMOTS_TYPE=$(call KEY_BYTE,7)

.PHONY: raw-key
loader: raw-key
raw-key: key
	$(MERKLEBOOT) getpub -k "$$KEY" -e raw -o "$$OUT/mkb_pub_key.bin"

LINK.loader = $(call LINK,$(BOOT_ADDRESS),$(FLASH_SIZE)) $(SMALLEST) -nostartfiles -I$(CORE) \
	-DLOADER -DMKB_SMALL $(LMS_TYPES) -Wno-maybe-uninitialized \
	avr/unit.c avr/start.S $(CORE)/hash/sha256_avr.S
LINK.hello = $(call LINK,$(HEADER_SIZE),$(BOOT_ADDRESS)) -Os hello/main.c avr/console.c
LINK.signer = $(call LINK,$(HEADER_SIZE),$(JOURNAL_ADDRESS)) -Os \
	-DJOURNAL_ADDRESS=$(JOURNAL_ADDRESS) signer/main.c signer/partition.c avr/console.c \
	$(CORE_SOURCES) $(call listed,signer)

# `make signer` writes signer.{elf,bin}, an application that signs with a GMSS key.
ifeq ($(PART),atmega1284p)
.PHONY: signer
signer: folder
	$(firmware)
endif

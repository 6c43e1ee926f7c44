/* SPDX-License-Identifier: Apache-2.0 */

#include "spm.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <simavr/avr_flash.h>

#define SPMCSR       0x57
#define RWWSB        0x40
#define COMMAND_MASK 0x3F
/* SPM must follow its command within four cycles, and the store takes one itself. */
#define WINDOW       5

enum command {
	FILL = 0x01,
	ERASE = 0x03,
	WRITE = 0x05,
	ENABLE_READING = 0x11,
};

static uint32_t z_pointer(const avr_t *avr, bool extended)
{
	const uint32_t high = extended && avr->rampz != 0 ? avr->data[avr->rampz] : 0;

	return (high << 16 | avr->data[R_ZH] << 8 | avr->data[R_ZL]) & avr->flashend;
}

/* An erase only sets bits and a write only clears them. A cut leaves none, some or all changed. */
static void change_page(struct spm *spm, uint32_t address, bool erase)
{
	uint8_t *page = spm->io.avr->flash + address;
	int sixteenths = 16;

	if (spm->boot_locked && address >= spm->boot_address) {
		return;
	}
	printf("%s %" PRIu32 "\n", erase ? "erase" : "program", address);
	if (spm->until_cut-- == 0) {
		static const int progress[] = {0, 1, 8, 15, 16};

		spm->was_cut = true;
		sixteenths = progress[rand() % 5];
	}
	for (uint32_t i = 0; i < spm->page_size; i++) {
		const uint8_t changes = page[i] ^ (erase ? 0xFF : page[i] & spm->buffer[i]);

		for (unsigned int bit = 1; bit < 0x100; bit <<= 1) {
			if ((changes & bit) != 0 && rand() % 16 < sixteenths) {
				page[i] ^= (uint8_t)bit;
			}
		}
	}
	spm->busy |= address < spm->boot_address;
}

static int execute(avr_io_t *io, uint32_t request, void *unused)
{
	struct spm *spm = (struct spm *)io;
	const avr_t *avr = io->avr;
	const uint32_t address = z_pointer(avr, true), offset = address % spm->page_size;
	const uint8_t command = spm->command;

	if (request != AVR_IOCTL_FLASH_SPM) {
		return -1;
	}
	spm->command = 0;
	if (avr->pc < spm->boot_address || avr->cycle - spm->command_cycle > WINDOW) {
		return 0;
	}
	if (command == FILL) {
		spm->buffer[offset & ~1U] &= avr->data[0];
		spm->buffer[offset | 1U] &= avr->data[1];
	} else if (command == ERASE || command == WRITE) {
		change_page(spm, address - offset, command == ERASE);
	} else if (command == ENABLE_READING) {
		spm->busy = false;
	}
	if (command == WRITE || command == ENABLE_READING) {
		memset(spm->buffer, 0xFF, sizeof(spm->buffer));
	}
	return 0;
}

static void set_command(avr_t *avr, avr_io_addr_t address, uint8_t value, void *context)
{
	struct spm *spm = context;

	spm->command = value & COMMAND_MASK;
	spm->command_cycle = avr->cycle;
}

/* Erasing and writing take no time, so SPMEN always reads as 0. */
static uint8_t get_status(avr_t *avr, avr_io_addr_t address, void *context)
{
	return ((const struct spm *)context)->busy ? RWWSB : 0;
}

void spm_attach(struct spm *spm, avr_t *avr)
{
	memset(spm->buffer, 0xFF, sizeof(spm->buffer));
	spm->io.kind = "spm";
	spm->io.ioctl = execute;
	/* The last module to register is the first to be asked. */
	avr_register_io(avr, &spm->io);
	avr->io[AVR_DATA_TO_IO(SPMCSR)].w.c = set_command;
	avr->io[AVR_DATA_TO_IO(SPMCSR)].w.param = spm;
	avr_register_io_read(avr, SPMCSR, get_status, spm);
}

bool spm_reads_busy_section(const struct spm *spm, unsigned int opcode)
{
	const avr_t *avr = spm->io.avr;
	const bool lpm = opcode == 0x95C8 || (opcode & 0xFE0E) == 0x9004;
	const bool elpm = opcode == 0x95D8 || (opcode & 0xFE0E) == 0x9006;

	return avr->pc < spm->boot_address ||
	       ((lpm || elpm) && z_pointer(avr, elpm) < spm->boot_address);
}

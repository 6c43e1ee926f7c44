/* SPDX-License-Identifier: Apache-2.0 */

/* The SPM instruction, in place of simavr's, which obeys any caller and can set bits. */

#ifndef LAB_AVR_SPM_H_
#define LAB_AVR_SPM_H_

#include <stdbool.h>

#include <simavr/sim_avr.h>

struct spm {
	avr_io_t io;
	uint32_t page_size;
	/* SPM does nothing when it runs from below this address. */
	uint32_t boot_address;
	/* Lock bit BLB11: SPM cannot change the boot section. */
	bool boot_locked;
	/* Erases and writes that complete before one is torn. Negative for no cut. */
	long until_cut;

	bool was_cut;
	/* From an erase or a write until RWWSRE, only the boot section can be read. */
	bool busy;
	uint8_t command;
	avr_cycle_count_t command_cycle;
	uint8_t buffer[256];
};

void spm_attach(struct spm *spm, avr_t *avr);

/* Whether the next instruction lies below the boot section, or loads from there. */
bool spm_reads_busy_section(const struct spm *spm, unsigned int opcode);

#endif /* LAB_AVR_SPM_H_ */

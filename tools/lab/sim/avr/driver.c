/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Powers up an ATmega in libsimavr and prints what happens, an event a line. lab/sim/simavr.py
 * writes the arguments and reads the events. The current folder has `flash`, which is written back,
 * and `input`, for the UART to receive. What the UART sends goes to `console`.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spm.h"

/* Data addresses, the same on the ATmega328P and the ATmega1284P. */
#define GPIOR0 0x3E
#define MCUCR  0x55
#define UCSR0A 0xC0
#define UCSR0B 0xC1
#define UDR0   0xC6

#define IVCE  0x01
#define IVSEL 0x02

#define RECEIVED    0x80
#define SENT        0x60
#define RECEIVER    0x10
#define TRANSMITTER 0x08

/* Sending never waits, so firmware that polls this often in a row waits for input. */
#define IDLE_POLLS 100

#define OUT_MASK 0xFE0F
#define OUT_SPH  0xBE0E
#define OUT_SPL  0xBE0D

enum argument {
	PART = 1,
	PAGE_SIZE,
	RESET_ADDRESS,
	BOOT_ADDRESS,
	BOOT_LOCKED,
	CYCLE_LIMIT,
	CUT_OPERATION,
	SEED,
	FIRST_WATCHED,
};

/* The outermost call of a watched function. `top` is the stack pointer before it, or 0. */
struct call {
	uint64_t cycles;
	uint64_t instructions;
	uint32_t address;
	unsigned int top;
	unsigned int lowest;
};

static FILE *input, *console;
static int next_input;
static unsigned int polls;
static uint64_t instructions;
static bool boot_vectors;

static uint8_t uart_status(avr_t *avr, avr_io_addr_t address, void *unused)
{
	const bool received = next_input != EOF && (avr->data[UCSR0B] & RECEIVER);

	polls++;
	return (uint8_t)(SENT | (received ? RECEIVED : 0));
}

static uint8_t uart_receive(avr_t *avr, avr_io_addr_t address, void *unused)
{
	const uint8_t byte = (uint8_t)next_input;

	polls = 0;
	next_input = fgetc(input);
	return byte;
}

static void uart_send(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *unused)
{
	polls = 0;
	if (avr->data[UCSR0B] & TRANSMITTER) {
		fputc(byte, console);
	}
}

static void mark(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused)
{
	printf("mark %u %" PRIu64 " %" PRIu64 "\n", value, instructions, avr->cycle);
}

/* simavr has no IVSEL, which moves the vectors to the boot section within 4 cycles of IVCE. */
static void select_vectors(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused)
{
	static avr_cycle_count_t deadline;

	if (value & IVCE) {
		deadline = avr->cycle + 4;
	} else if (avr->cycle <= deadline) {
		boot_vectors = value & IVSEL;
	}
}

static void follow(struct call *call, const avr_t *avr, unsigned int sp)
{
	if (call->top == 0) {
		if (avr->pc == call->address) {
			*call = (struct call){avr->cycle, instructions, call->address, sp + 2, sp};
		}
	} else if (sp >= call->top) {
		printf("call %" PRIu32 " %" PRIu64 " %" PRIu64 " %u\n", call->address,
		       instructions - call->instructions, avr->cycle - call->cycles,
		       call->top - call->lowest);
		call->top = 0;
	} else if (sp < call->lowest) {
		call->lowest = sp;
	}
}

static void run(avr_t *avr, struct spm *spm, uint64_t limit, struct call *calls, int call_count)
{
	unsigned int lowest = avr->ramend;
	const char *end = "";
	/* Compiled code writes the stack pointer's high byte first. */
	bool half_written = false;

	while (*end == '\0') {
		const unsigned int sp = avr->data[R_SPH] << 8 | avr->data[R_SPL];
		const unsigned int opcode = avr->flash[avr->pc + 1] << 8 | avr->flash[avr->pc];
		const uint8_t handlers = avr->interrupts.running_ptr;

		if (!half_written) {
			lowest = sp < lowest ? sp : lowest;
			for (int i = 0; i < call_count; i++) {
				follow(&calls[i], avr, sp);
			}
		}
		half_written = (opcode & OUT_MASK) == OUT_SPH ||
			       (half_written && (opcode & OUT_MASK) != OUT_SPL);
		if (spm->busy && spm_reads_busy_section(spm, opcode)) {
			end = "crashed";
			break;
		}
		avr_run(avr);
		instructions++;
		if (boot_vectors && avr->interrupts.running_ptr > handlers) {
			avr->pc += spm->boot_address;
		}
		if (avr->state == cpu_Crashed || avr->pc > avr->flashend) {
			end = "crashed";
		} else if (avr->state == cpu_Done) {
			end = "halted";
		} else if (spm->was_cut) {
			end = "cut";
		} else if (polls > IDLE_POLLS) {
			end = "waiting";
		} else if (avr->cycle >= limit) {
			end = "limit";
		}
	}
	printf("end %s %" PRIu64 " %" PRIu64 " %u\n", end, instructions, avr->cycle,
	       avr->ramend - lowest);
}

static void *need(void *pointer, const char *what)
{
	if (pointer == NULL) {
		fprintf(stderr, "driver: no %s\n", what);
		exit(1);
	}
	return pointer;
}

int main(int argc, char **argv)
{
	avr_t *avr = need(argc < FIRST_WATCHED ? NULL : avr_make_mcu_by_name(argv[PART]), "part");
	struct call *calls = need(calloc((size_t)argc, sizeof(*calls)), "memory");
	FILE *flash = need(fopen("flash", "r+b"), "flash");
	struct spm spm = {
		.page_size = (uint32_t)atol(argv[PAGE_SIZE]),
		.boot_address = (uint32_t)atol(argv[BOOT_ADDRESS]),
		.boot_locked = atoi(argv[BOOT_LOCKED]),
		.until_cut = atol(argv[CUT_OPERATION]),
	};

	input = need(fopen("input", "rb"), "input");
	console = need(fopen("console", "wb"), "console");
	next_input = fgetc(input);
	for (int i = FIRST_WATCHED; i < argc; i++) {
		calls[i - FIRST_WATCHED].address = (uint32_t)atol(argv[i]);
	}

	avr_init(avr);
	if (fread(avr->flash, avr->flashend + 1, 1, flash) != 1) {
		need(NULL, "whole flash");
	}
	avr->codeend = avr->flashend;
	avr->pc = avr->reset_pc = (uint32_t)atol(argv[RESET_ADDRESS]);
	/* A real part's registers and RAM come up in no known state. */
	srand((unsigned int)atol(argv[SEED]));
	for (unsigned int i = 0; i <= avr->ramend; i++) {
		if (i < 32 || i > avr->ioend) {
			avr->data[i] = (uint8_t)rand();
		}
	}
	spm_attach(&spm, avr);
	avr->io[AVR_DATA_TO_IO(UCSR0A)].r.c = uart_status;
	avr->io[AVR_DATA_TO_IO(UDR0)].r.c = uart_receive;
	avr->io[AVR_DATA_TO_IO(UDR0)].w.c = uart_send;
	avr->io[AVR_DATA_TO_IO(GPIOR0)].w.c = mark;
	avr->io[AVR_DATA_TO_IO(MCUCR)].w.c = select_vectors;

	run(avr, &spm, strtoull(argv[CYCLE_LIMIT], NULL, 10), calls, argc - FIRST_WATCHED);
	free(calls);
	rewind(flash);
	fwrite(avr->flash, avr->flashend + 1, 1, flash);
	return fclose(flash) | fclose(console) | fclose(input);
}

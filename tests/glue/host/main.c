/* SPDX-License-Identifier: Apache-2.0 */

/*
 * One boot from the flash in the file argv[1]. With RECOVERY set, it goes to serial recovery.
 * With FORESEE or UPLOAD, the application runs in its place.
 *
 * For a glitch, INSIST starts the slot with that number, from 1, whatever boot_go() has said, and
 * FLIP_HEADER changes the byte at that offset in the header that it has answered with.
 */

#include <boot_serial/boot_serial.h>
#include <bootutil/bootutil.h>
#include <bootutil/image.h>
#include <bootutil/mcuboot_status.h>
#include <fcntl.h>
#include <mcuboot_config/mcuboot_config.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sysflash/sysflash.h>
#include <unistd.h>

#include "application.h"
#include "flash.h"

void log_line(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}

/* FIH_PANIC is an endless loop. */
static void report_halt(int number)
{
	static const char text[] = "halted\n";

	(void)number;
	_exit(write(STDOUT_FILENO, text, sizeof(text) - 1) < 0);
}

int main(int argc, char **argv)
{
	const struct itimerval cpu_limit = {.it_value.tv_usec = 300000};
	struct boot_rsp response;
	FIH_DECLARE(result, FIH_FAILURE);

	flash = mmap(NULL, AREA_COUNT * AREA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
		     open(argv[argc - 1], O_RDWR), 0);
	mmap((void *)IMAGE_EXECUTABLE_RAM_START, IMAGE_EXECUTABLE_RAM_SIZE, PROT_READ | PROT_WRITE,
	     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	setvbuf(stdout, NULL, _IONBF, 0);
	signal(SIGVTALRM, report_halt);
	setitimer(ITIMER_VIRTUAL, &cpu_limit, NULL);

	if (setting("FORESEE")) {
		foresee((int)setting("FORESEE"));
		return 0;
	}
	if (setting("UPLOAD")) {
		upload((size_t)setting("UPLOAD"));
		return 0;
	}
	if (setting("RECOVERY")) {
		boot_serial_start(NULL);
		return 0;
	}
	FIH_CALL(boot_go, result, &response);
	if (setting("INSIST")) {
		response.br_image_off = (uint32_t)(setting("INSIST") - 1) * AREA_SIZE;
		response.br_hdr = (const struct image_header *)(flash + response.br_image_off);
		result = FIH_SUCCESS;
	}
	if (setting("FLIP_HEADER")) {
		((uint8_t *)response.br_hdr)[setting("FLIP_HEADER")] ^= 1;
	}
	if (FIH_EQ(result, FIH_SUCCESS)) {
		mcuboot_status_change(MCUBOOT_STATUS_BOOTABLE_IMAGE_FOUND);
		printf("started v%d\n", response.br_hdr->ih_ver.iv_major);
	}
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Most skips are soon forgotten. At each of the guide's landmarks, this keeps its registers and
 * peripherals, and the bytes of RAM that it will go on to read before it writes them. A victim that
 * agrees in all of those would do just what the guide does, and so need not run on.
 */

#ifndef GLITCH_REJOIN_H_
#define GLITCH_REJOIN_H_

#include "cpu.h"

struct landmarks {
	struct landmark *list;
	size_t count;
	struct cpu *guide;
	/* For each byte of RAM, how many landmarks there were at its last use. */
	uint32_t *used_at;
};

/* Follows the guide's use of RAM, for one whole boot. */
void watch(struct landmarks *marks, struct cpu *guide);

/* Makes the guide's present state landmark number `count`. */
void add_landmark(struct landmarks *marks);

bool has_rejoined(const struct landmarks *marks, size_t number, const struct cpu *victim);

void forget(struct landmarks *marks);

#endif /* GLITCH_REJOIN_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/* Values that stand for all values, and what a function may demand of a pointer. */

#ifndef PROOF_ANY_H_
#define PROOF_ANY_H_

#include <__fc_builtin.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static uint32_t any_between(uint32_t low, uint32_t high)
{
	return (uint32_t)Frama_C_unsigned_long_interval(low, high);
}

static uint32_t any(void)
{
	return any_between(0, UINT32_MAX);
}

static bool either(void)
{
	return any_between(0, 1) == 1;
}

static void fill(void *object, size_t size)
{
	if (size != 0) {
		memset(object, (int)any_between(0, UINT8_MAX), size);
	}
}

/*@ requires \valid_read((const char *)object + (0 .. size - 1));
  @ requires \initialized((const char *)object + (0 .. size - 1));
  @*/
static void consume(const void *object, size_t size)
{
}

#endif /* PROOF_ANY_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Flash that gives any bytes, and other ones at each read. A read that fails writes nothing. The
 * harness says with MAY_READ which sources may be read; that a read stays within its source is a
 * lemma of bounds.c.
 */

#include "any.h"
#include "verify/scheme.h"

/* Eva keeps the paths on which the last read failed apart from the others. */
bool read_failed;

bool mkb_source_read(const struct mkb_source *source, mkb_offset position, void *buffer,
		     size_t size)
{
	const bool may_read = MAY_READ(source);

	//@ assert no_other_source: may_read;
	//@ assert \valid((char *)buffer + (0 .. size - 1));
	if (either()) {
		read_failed = true;
		return false;
	}
	read_failed = false;
	fill(buffer, size);
	return true;
}

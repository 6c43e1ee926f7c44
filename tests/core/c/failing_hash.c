/* SPDX-License-Identifier: Apache-2.0 */

/* Wraps a library's update FUNCTION so that call number $FAIL_AT works but reports failure. */

#include <stdlib.h>

#define JOIN(a, b)  a##b
#define NAMED(a, b) JOIN(a, b)
#define REAL        NAMED(__real_, FUNCTION)
#define WRAPPER     NAMED(__wrap_, FUNCTION)

int REAL(void *context, const void *data, size_t size);

int WRAPPER(void *context, const void *data, size_t size)
{
	static long calls;
	const char *fail_at = getenv("FAIL_AT");
	int status = REAL(context, data, size);

	return fail_at != NULL && calls++ == atol(fail_at) ? -1 : status;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* An assertion for tests in C. Its condition always runs, so it may do the work under test. */

#ifndef TEST_CHECK_H_
#define TEST_CHECK_H_

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
	((condition) ? (void)0                                                                     \
		     : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), _Exit(1)))

#endif /* TEST_CHECK_H_ */

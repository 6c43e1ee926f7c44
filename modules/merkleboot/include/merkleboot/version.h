/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * The release of merkleboot. The signing tool's package takes its version from this file.
 */

#ifndef MERKLEBOOT_VERSION_H_
#define MERKLEBOOT_VERSION_H_

/** The first part of the version. */
#define MKB_VERSION_MAJOR 0
/** The second part of the version. */
#define MKB_VERSION_MINOR 2
/** The third part of the version. */
#define MKB_VERSION_PATCH 0

/** @cond */
#define MKB_VERSION_QUOTE_(text)  #text
#define MKB_VERSION_EXPAND_(part) MKB_VERSION_QUOTE_(part)
/** @endcond */

/** The three parts with dots between them, as `merkleboot --version` prints them. */
#define MKB_VERSION_STRING                                                                         \
	MKB_VERSION_EXPAND_(MKB_VERSION_MAJOR)                                                     \
	"." MKB_VERSION_EXPAND_(MKB_VERSION_MINOR) "." MKB_VERSION_EXPAND_(MKB_VERSION_PATCH)

#endif /* MERKLEBOOT_VERSION_H_ */

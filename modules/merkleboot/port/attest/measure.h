/* SPDX-License-Identifier: Apache-2.0 */

/* What MCUboot has booted: from its records of a measured boot, or else from the slots. */

#ifndef MKB_PORT_ATTEST_MEASURE_H_
#define MKB_PORT_ATTEST_MEASURE_H_

#include <merkleboot/attest.h>

#include "../../image/policy.h"

#ifndef MKB_MAX_MEASUREMENTS
#define MKB_MAX_MEASUREMENTS 3U
#endif

struct mkb_measurement {
	/* MCUboot's number for it. */
	uint8_t image;
	uint8_t hash;
	uint8_t digest[MKB_DIGEST_SIZE(MKB_IMAGE_SHA512)];
	char version[sizeof("255.255.65535+4294967295")];
};

struct mkb_measurements {
	struct mkb_measurement of[MKB_MAX_MEASUREMENTS];
	size_t count;
};

/* Adds the image in `slot`. `hash` must be the bootloader's: it checks no other hash's TLV. */
MKB_MUST_CHECK bool mkb_measure_slot(struct mkb_measurements *all, uint8_t image,
				     const struct mkb_source *slot, enum mkb_image_hash hash);

/* Adds each image that has a record in MCUboot's shared data, and fails if none has. */
MKB_MUST_CHECK bool mkb_measure_boot(struct mkb_measurements *all, const struct mkb_source *shared);

/* The system's choice of those two. */
MKB_MUST_CHECK bool mkb_measure(struct mkb_measurements *all);

#endif /* MKB_PORT_ATTEST_MEASURE_H_ */

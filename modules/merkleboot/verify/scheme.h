/* SPDX-License-Identifier: Apache-2.0 */

/* What each signature scheme provides, and how it reads. */

#ifndef MKB_VERIFY_SCHEME_H_
#define MKB_VERIFY_SCHEME_H_

#include <merkleboot/verify.h>

#include "../hash/bytes.h"
#include "tlv.h"
#include "verdict.h"

/* A rapid XMSS signature in an image is followed by this many bytes, which extend the message. */
#define MKB_COUNTER_SIZE 8U

/* How a table of bytes is placed and read. A program whose constants take RAM may define both. */
#ifndef MKB_TABLE
#define MKB_TABLE
#define MKB_TABLE_BYTE(entry) (entry)
#endif

struct mkb_scheme {
	mkb_result (*verify)(const struct mkb_key *key, const uint8_t *message, size_t message_size,
			     const struct mkb_source *signature);
	/* Where a counter would start, or 0 for a malformed key. NULL if the scheme has none. */
	mkb_offset (*counter_offset)(const struct mkb_key *key);
	/* The type of the image TLV that carries the signature. */
	uint16_t tlv;
	/* Of the one-time signatures, for a scheme that has an LMS tree. */
	const struct mkb_encoding *encoding;
};

/* Reads at `position` within the source. The only place that calls a read callback. */
MKB_MUST_CHECK bool mkb_source_read(const struct mkb_source *source, mkb_offset position,
				    void *buffer, size_t size);

#endif /* MKB_VERIFY_SCHEME_H_ */

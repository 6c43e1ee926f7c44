/* SPDX-License-Identifier: Apache-2.0 */

/*
 * image/ at each of its bounds. Signatures are of a toy scheme, so that a case takes microseconds.
 * A test is a function; it starts with blank flash, eight keys for every image, and no fault.
 */

#ifndef TESTS_IMAGE_RIG_H_
#define TESTS_IMAGE_RIG_H_

#include <string.h>

#include "../../../support/check.h"
#include "image/slot.h"

#define TEST(name)                                                                                 \
	static void name(void);                                                                    \
	__attribute__((constructor)) static void enrol_##name(void)                                \
	{                                                                                          \
		enrol(__FILE__, name);                                                             \
	}                                                                                          \
	static void name(void)

void enrol(const char *file, void (*test)(void));
void reset(void);

#define KEY(place)     (1U << (place))
#define COUNTER_KEY    2U
#define STRANGER       8U
#define SIGNATURE_SIZE 4U
#define AREA_SIZE      1024U
#define IMAGES         3U

/* Flash. Its source has an offset, and stops the program at a read outside it. */
struct area {
	uint8_t bytes[AREA_SIZE];
	struct mkb_source source;
};

extern struct area areas[IMAGES][MKB_SLOTS], record_area;
extern struct mkb_revocation_store record;
extern struct mkb_key keys[STRANGER + 1];
extern uint32_t key_images[MKB_MAX_KEYS];
extern struct mkb_image_state states[IMAGES];
extern struct mkb_bootloader boot;

/* The call that goes wrong, counting from 1, or 0. A read delivers its bytes all the same. */
struct fault {
	unsigned int at, calls;
};

extern struct fault failed_read, failed_hash;
/* A glitch that makes one mkb_is_ok() say yes. */
extern struct fault false_ok;

bool strikes(struct fault *fault);

/* Runs the statement with the fault at each call in turn, and last with none. */
#define WITH_EACH(kind, statement)                                                                 \
	for (unsigned int at_ = 1, calls_ = 0; at_ <= calls_ + 1; at_++) {                         \
		kind = (struct fault){at_, 0};                                                     \
		statement;                                                                         \
		calls_ = kind.calls;                                                               \
		kind.at = 0;                                                                       \
	}

/* Each of the calls that a good `call` makes, if it fails, gives `error`. */
#define EACH_FAILURE_GIVES(error, kind, call)                                                      \
	do {                                                                                       \
		kind = (struct fault){0, 0};                                                       \
		CHECK((call) == MKB_OK && kind.calls > 0);                                         \
		for (unsigned int at_ = kind.calls; at_ > 0; at_--) {                              \
			kind = (struct fault){at_, 0};                                             \
			CHECK((call) == (error));                                                  \
		}                                                                                  \
		kind.at = 0;                                                                       \
	} while (0)

/* The image that is being made: begin(), add() what is protected, seal(), add() the rest. */
struct draft {
	struct area *area;
	uint8_t *bytes;
	uint32_t size;
	/* Where the TLV area in hand starts. */
	uint32_t tlvs;
	uint8_t digest[MKB_DIGEST_SIZE(MKB_IMAGE_SHA512)];
};

extern struct draft draft;

struct shape {
	/* Where it starts in the area. */
	uint32_t start;
	uint32_t flags, load_address, version, body_size;
};

void put16(uint8_t *bytes, uint32_t value);
void put32(uint8_t *bytes, uint32_t value);
/* A stand-in for SHA-384 and SHA-512 too. */
void digest_of(uint8_t *digest, const uint8_t *bytes, size_t size);

void begin(struct area *area, struct shape shape);
/* Returns where the value is. Without one it is zeros. */
uint8_t *add(uint16_t type, const void *value, size_t size);
void add_revocation(unsigned int mask);
void open_tlvs(uint16_t magic);
void seal(void);
uint8_t *add_digest(void);
void add_keyhash(unsigned int key);
uint8_t *add_signature(uint16_t type, unsigned int key, const uint8_t *message, size_t size);
/* A KEYHASH, and the signature that this returns. */
uint8_t *sign(unsigned int key);
/* All of those. */
uint8_t *make(struct area *area, struct shape shape, unsigned int key, unsigned int revokes);

/* The draft's header, parsed. */
struct mkb_image_header header_of_draft(void);
/* Its digest, in a buffer that ends where a message must. */
uint8_t *message_of_draft(void);

#define PLAIN     ((struct shape){.body_size = 8})
#define PRIMARY   (&areas[0][MKB_PRIMARY])
#define SECONDARY (&areas[0][MKB_SECONDARY])

#endif /* TESTS_IMAGE_RIG_H_ */

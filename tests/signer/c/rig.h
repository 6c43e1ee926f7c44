/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A signer on the emulated flash, and a ledger of all that it lets out. A program runs as
 * `PROGRAM SCENARIO TYPE GEOMETRY [NUMBER...]` and prints what it counted as lines of "name value".
 * With "sealed:" before the scenario's name, the signer has a secret.
 */

#ifndef TEST_RIG_H_
#define TEST_RIG_H_

#include <merkleboot/sign.h>

#include "nor.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

struct scenario {
	const char *name;
	void (*run)(void);
};

/* Each program defines it, and ends it with an empty one. */
extern const struct scenario scenarios[];

extern struct mkb_signer signer;
extern struct mkb_gmss_type type;
extern struct mkb_gmss_sizes sizes;
extern const uint8_t seed[MKB_GMSS_SEED_SIZE];
/* What give_secret() gives. */
extern uint8_t device_secret[MKB_SIGNER_SECRET_SIZE];
int give_secret(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE]);
/* SHA-256 blocks so far, without the ledger's. */
extern unsigned long hashes;
/* If set, is shown each block before it is hashed. */
extern void (*on_block)(const uint32_t block[16]);

/* What the sink has been given. A whole signature goes into the ledger at once. */
extern struct released {
	uint8_t *bytes;
	size_t size;
	uint8_t message[8];
} released;
extern const struct mkb_source message;
extern const struct mkb_sink sink;
/* For a sink that keeps nothing. */
int discard(void *context, const uint8_t *data, size_t size);
/* Empties the sink and makes the message one that there has never been. */
void new_message(void);

long argument(unsigned int number);
void print_hex(const char *name, const uint8_t *bytes, size_t size);
struct mkb_signer_status status(void);
/* The low 64 bits. */
uint64_t low(const struct mkb_count *count);
uint64_t used(void);
uint64_t capacity(void);

/* Tells the ledger the mounted key, and empties it. */
void trust_key(void);
void generate(void);
/* Loses all of RAM. */
void reset(void);
void reboot(void);
/* The online and the offline step. Returns false if the key is exhausted. */
bool sign(void);
void sign_many(long count);

/* Runs `action` until that write or erase, and resets. Returns false if it had fewer. */
bool cut(void (*action)(void), long operation, enum moment moment);

/* Calls `then` after a cut at each moment, from `first` on, of each operation of `action`. */
void cut_everywhere(void (*action)(void), enum moment first, void (*then)(void));
/* How many that has made. */
extern long cuts;

/* Mounting gives this error again and again, and neither signs nor changes the flash. */
void expect_refusal(mkb_result expected);

/* Either half will do, since a sector's header may come between them. */
bool in_flash(const uint8_t *node);

/* Runs `action` on a stack of its own, which is then searched for these bytes. */
void run_on_clean_stack(void (*action)(void));
bool on_that_stack(const void *bytes, size_t size);

/* Of flash, RAM and the ledger. */
struct snapshot;
struct snapshot *snapshot(void);
void restore(const struct snapshot *snapshot);

#endif /* TEST_RIG_H_ */

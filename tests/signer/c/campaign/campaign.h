/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Runs a real signer through a short script under every combination of faults, or under seeded
 * ones. explore.c chooses them, faults.c injects them, gmss.c or mss.c is the signer, and cache.c
 * spares it all hashing that it has done before. docs/internals/journal.md has the fault model.
 */

#ifndef TEST_CAMPAIGN_H_
#define TEST_CAMPAIGN_H_

#include <merkleboot/sign.h>

#include "../nor.h"

#define MAX_SECTORS 16

enum outcome {
	/* A leaf of some layer signed twice. */
	REUSED,
	/* Once all faults that pass have passed, the key does not mount and sign. */
	LOST,
	/* The witness was given a count below its own. */
	REFUSED,
	PROGRAMMED_TWICE,
	OUTCOMES,
};

/* With the flash, the signer's RAM and the ledger, all that the rest of a run depends on. */
struct world {
	uint32_t counter;
	uint32_t signatures;
	/* A bit for each outcome. */
	uint8_t outcomes;
	bool mounted;
	/* Which operations each sector refuses: until the next reset, and for good. */
	uint8_t outage[MAX_SECTORS];
	uint8_t wear[MAX_SECTORS];
};

extern struct world world;

/* explore.c */

enum family {
	CUT,
	BAD_WRITE,
	BAD_READ,
	FLIPPED_BIT,
	LOST_SECTOR,
	OUTAGE,
	FAMILIES,
};

/* Called for each fault that could happen, in order. Returns true if it does. */
bool strikes(enum family family, const char *name, uint32_t where);
/* Records that a leaf has signed `what`, or a message if that is 0. */
void record(uint64_t leaf, uint64_t what);

/* faults.c */

extern struct injection {
	/* Of a run of like transfers to one sector, only the first can fail. */
	bool first_chunk_only;
	/* Whether the ring can spare a sector, so that one may wear out. */
	bool wear;
	/* The spending marks of a checkpoint. */
	unsigned int slots;
} injection;

struct mkb_flash faulty_flash(void);
int faulty_witness(void *context, const struct mkb_count *used);
/* Offers each fault that happens between two calls. */
void damage_flash(void);

/* gmss.c or mss.c */

struct ram {
	void *signer;
	size_t signer_size;
	uint8_t *state;
	size_t state_size;
};

enum option {
	WITNESS = 1,
	SEALED = 2,
	/* The key starts in the clear, and the script's first mount has a secret. */
	MIGRATES = 4,
};

/* Generates a key, and sets injection.slots. */
struct ram subject_open(const char *type, unsigned int options);
void subject_reset(void);
mkb_result subject_mount(void);
mkb_result subject_prepare(void);
mkb_result subject_sign(void);
uint32_t subject_used(void);

/* cache.c */

uint64_t digest_of(uint64_t seed, const void *data, size_t size);
/* Returns the `size` bytes kept under `key`. `*fresh` says that the caller has to fill them. */
void *cached(uint64_t key, size_t size, bool *fresh);

#endif /* TEST_CAMPAIGN_H_ */

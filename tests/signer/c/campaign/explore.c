/* SPDX-License-Identifier: Apache-2.0 */

/*
 * `PROGRAM TYPE GEOMETRY OPTIONS WEAR START SCRIPT FAULTS [RUNS]` makes START signatures, and then
 * runs SCRIPT under every combination of up to FAULTS faults, or under RUNS seeded ones of that
 * many. In a script, s signs, p prepares and r resets; a signer is mounted before a call that needs
 * it. For each number of faults it prints how many runs there were, and how many had each outcome.
 * Standard error gets the first run with each.
 */

#include "campaign.h"

#define MAX_FAULTS  3
#define LEDGER_SIZE 256
#define MEMO_SIZE   (1U << 19)

struct world world;

static struct ram ram;
static const char *script;

static struct ledger {
	/* Of all entries, in any order. */
	uint64_t digest;
	size_t count;
	struct entry {
		uint64_t leaf, what;
	} entries[LEDGER_SIZE];
} ledger;

/* The faults to inject, each as a number of calls to strikes() before it. */
static struct plan {
	long faults[MAX_FAULTS];
	int count;
} plan;
static long offered;
static int struck;
static bool armed;

/* Picks one of the faults of a family that are offered after the plan's last. */
static struct {
	enum family family;
	uint32_t candidates;
	long chosen;
	uint64_t random;
} draw = {.family = FAMILIES, .random = 1};

static struct {
	const char *name;
	uint32_t where;
	size_t step;
} trace[MAX_FAULTS];
static int traced;
static size_t current_step;

/* By the number of faults. */
struct tally {
	uint64_t runs[MAX_FAULTS + 1];
	uint32_t outcomes[MAX_FAULTS + 1][OUTCOMES];
	/* The most indices that went unused. */
	uint16_t skipped[MAX_FAULTS + 1];
};

static const char *const outcome_names[] = {"reused", "lost", "refused", "programmed_twice"};

bool strikes(enum family family, const char *name, uint32_t where)
{
	if (!armed) {
		return false;
	}
	if (struck < plan.count && offered == plan.faults[struck]) {
		trace[traced].name = name;
		trace[traced].where = where;
		trace[traced++].step = current_step;
		struck++;
		offered++;
		return true;
	}
	if (family == draw.family && struck == plan.count &&
	    random_from(&draw.random, ++draw.candidates) == 0) {
		draw.chosen = offered;
	}
	offered++;
	return false;
}

void record(uint64_t leaf, uint64_t what)
{
	const struct entry entry = {leaf, what};

	for (size_t i = ledger.count; i-- > 0;) {
		if (ledger.entries[i].leaf == leaf) {
			world.outcomes |= (what == 0 || ledger.entries[i].what != what) << REUSED;
			return;
		}
	}
	CHECK(ledger.count < LEDGER_SIZE);
	ledger.entries[ledger.count++] = entry;
	ledger.digest += digest_of(0, &entry, sizeof(entry));
}

/* Copies all that a run depends on to `snapshot`, or back. Returns its size. */
static size_t transfer(uint8_t *snapshot, bool back)
{
	const struct {
		void *bytes;
		size_t size;
	} parts[] = {
		{&world, sizeof(world)},       {&ledger, sizeof(ledger)},
		{ram.signer, ram.signer_size}, {ram.state, ram.state_size},
		{nor.bytes, nor_footprint()},
	};
	size_t size = 0;

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); size += parts[i++].size) {
		if (snapshot) {
			memcpy(back ? parts[i].bytes : snapshot + size,
			       back ? snapshot + size : parts[i].bytes, parts[i].size);
		}
	}
	return size;
}

static uint8_t *take_snapshot(void)
{
	uint8_t *snapshot = malloc(transfer(NULL, false));

	CHECK(snapshot);
	transfer(snapshot, false);
	return snapshot;
}

static uint64_t digest_of_all(size_t step)
{
	uint64_t digest = digest_of(ledger.digest + step, &world, sizeof(world));

	if (world.mounted) {
		digest = digest_of(digest, ram.signer, ram.signer_size);
		digest = digest_of(digest, ram.state, ram.state_size);
	}
	return digest_of(digest, nor.bytes, nor_footprint());
}

static void reset(void)
{
	subject_reset();
	world.mounted = false;
}

static void call(mkb_result (*function)(void))
{
	mkb_result result;

	if (setjmp(nor.blackout) != 0) {
		reset();
		return;
	}
	result = function();
	world.mounted = result == MKB_OK || result == MKB_ERR_EXHAUSTED;
	world.signatures += function == subject_sign && result == MKB_OK;
	if (!world.mounted) {
		reset();
	}
}

/* Each letter is two steps: the mount that it may need, and itself. */
static bool is_idle(size_t step)
{
	const char letter = script[step / 2];

	if (letter == 'r') {
		return step % 2 == 0;
	}
	return letter != '\0' && world.mounted == (step % 2 == 0);
}

static void run_step(size_t step)
{
	const char letter = script[step / 2];

	current_step = step;
	if (letter == 'r') {
		reset();
		memset(world.outage, 0, sizeof(world.outage));
		return;
	}
	damage_flash();
	call(step % 2 == 0 ? subject_mount : letter == 's' ? subject_sign : subject_prepare);
}

static void report_first(enum outcome outcome)
{
	static bool reported[MAX_FAULTS + 1][OUTCOMES];

	if (!reported[traced][outcome]) {
		reported[traced][outcome] = true;
		fprintf(stderr, "%s:", outcome_names[outcome]);
		for (int i = 0; i < traced; i++) {
			fprintf(stderr, " %s at %u in step %zu;", trace[i].name, trace[i].where,
				trace[i].step);
		}
		fprintf(stderr, "\n");
	}
}

/* A reset, a mount and a signature with no new fault. Returns the tally of this one run. */
static struct tally finish(void)
{
	const uint32_t signatures = world.signatures;
	struct tally tally = {.runs = {1}};

	armed = false;
	reset();
	memset(world.outage, 0, sizeof(world.outage));
	call(subject_mount);
	if (world.mounted) {
		call(subject_sign);
	}
	if (world.signatures == signatures) {
		world.outcomes |= 1U << LOST;
	} else if (subject_used() > world.signatures) {
		tally.skipped[0] = (uint16_t)(subject_used() - world.signatures);
	}
	for (enum outcome outcome = REUSED; outcome < OUTCOMES; outcome++) {
		if ((world.outcomes >> outcome & 1) != 0) {
			tally.outcomes[0][outcome] = 1;
			report_first(outcome);
		}
	}
	return tally;
}

/* Adds runs that come after `faults` others. */
static void add(struct tally *sum, const struct tally *part, int faults)
{
	for (int i = faults; i <= MAX_FAULTS; i++) {
		sum->runs[i] += part->runs[i - faults];
		for (int outcome = 0; outcome < OUTCOMES; outcome++) {
			sum->outcomes[i][outcome] += part->outcomes[i - faults][outcome];
		}
		if (part->skipped[i - faults] > sum->skipped[i]) {
			sum->skipped[i] = part->skipped[i - faults];
		}
	}
}

static void arm(const struct plan *faults)
{
	plan = *faults;
	offered = struck = 0;
	armed = true;
}

static struct tally explore(size_t step, int left);

/* Runs one step with `faults`, and with each way of adding later ones, and then all that follows.
 */
static void branch(struct tally *sum, size_t step, uint8_t *start, struct plan faults, int left)
{
	const int before = traced;
	struct tally rest;
	long end;

	transfer(start, true);
	arm(&faults);
	run_step(step);
	CHECK(struck == faults.count);
	end = offered;
	rest = explore(step + 1, left - faults.count);
	add(sum, &rest, faults.count);
	traced = before;
	if (faults.count < left) {
		long next = faults.count > 0 ? faults.faults[faults.count - 1] + 1 : 0;

		for (faults.count++; next < end; next++) {
			faults.faults[faults.count - 1] = next;
			branch(sum, step, start, faults, left);
		}
	}
}

/*
 * Every run from here with up to `left` faults. Most faults leave the world as some other does,
 * and what follows is then looked up.
 */
static struct tally explore(size_t step, int left)
{
	static struct memo {
		uint64_t key;
		struct tally tally;
	} memos[MAX_FAULTS + 1][MEMO_SIZE];
	struct tally sum = {.runs = {0}};
	struct memo *memo;
	uint64_t key;

	while (is_idle(step)) {
		step++;
	}
	key = digest_of_all(step) | MEMO_SIZE;
	memo = &memos[left][key % MEMO_SIZE];
	if (memo->key == key) {
		return memo->tally;
	}
	if (script[step / 2] == '\0') {
		sum = finish();
	} else if (left == 0) {
		armed = false;
		run_step(step);
		sum = explore(step + 1, 0);
	} else {
		uint8_t *start = take_snapshot();

		branch(&sum, step, start, (struct plan){.count = 0}, left);
		free(start);
	}
	*memo = (struct memo){key, sum};
	return sum;
}

static void run_script(uint8_t *start, const struct plan *faults)
{
	transfer(start, true);
	traced = 0;
	arm(faults);
	for (size_t step = 0; script[step / 2] != '\0'; step++) {
		if (!is_idle(step)) {
			run_step(step);
		}
	}
}

/* Each fault is drawn from what follows the last: first a family, or reads would be nearly all. */
static struct tally sample(int count, long runs)
{
	uint8_t *start = take_snapshot();
	struct tally sum = {.runs = {0}};

	while (sum.runs[count] < (uint64_t)runs) {
		struct plan faults = {.count = 0};

		do {
			draw.family = (enum family)random_from(&draw.random, FAMILIES);
			draw.candidates = 0;
			run_script(start, &faults);
			faults.faults[faults.count] = draw.chosen;
		} while (draw.candidates > 0 && ++faults.count < count);
		if (faults.count == count) {
			struct tally one;

			run_script(start, &faults);
			CHECK(struck == count);
			one = finish();
			add(&sum, &one, count);
		}
	}
	free(start);
	return sum;
}

int main(int argc, char **argv)
{
	struct tally tally;
	int faults;

	CHECK(argc == 8 || argc == 9);
	nor_open(argv[2]);
	injection.wear = atoi(argv[4]);
	script = argv[6];
	faults = atoi(argv[7]);
	CHECK(faults <= MAX_FAULTS);
	injection.first_chunk_only = argc == 8 && faults > 1;

	ram = subject_open(argv[1], atoi(argv[3]));
	world.mounted = true;
	while (world.signatures < (uint32_t)atoi(argv[5])) {
		call(subject_sign);
		call(subject_prepare);
		CHECK(world.mounted);
	}
	tally = argc == 8 ? explore(0, faults) : sample(faults, atol(argv[8]));
	for (int count = 0; count <= faults; count++) {
		printf("runs_%d %llu\n", count, (unsigned long long)tally.runs[count]);
		printf("skipped_%d %u\n", count, tally.skipped[count]);
		for (int outcome = 0; outcome < OUTCOMES; outcome++) {
			printf("%s_%d %u\n", outcome_names[outcome], count,
			       tally.outcomes[count][outcome]);
		}
	}
	return 0;
}

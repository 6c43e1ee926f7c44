/* SPDX-License-Identifier: Apache-2.0 */

#define _GNU_SOURCE

#include "rig.h"

#include <ucontext.h>

#include "dispatch.h"
#include "verify/lms.h"

#define LEDGER_SIZE 20000

/* What one leaf has signed. A leaf is known both by its key and by its place in the index. */
struct entry {
	uint8_t key[MKB_LMS_ID_SIZE + 4];
	uint32_t place[MKB_GMSS_MAX_LAYERS + 1];
	uint64_t fingerprint;
};

struct snapshot {
	struct mkb_signer signer;
	size_t entries;
	uint8_t bytes[];
};

struct mkb_signer signer;
struct mkb_gmss_type type;
struct mkb_gmss_sizes sizes;
const uint8_t seed[MKB_GMSS_SEED_SIZE] = "for tests, and for nothing else";
uint8_t device_secret[MKB_SIGNER_SECRET_SIZE] = "what only this one device knows";
long cuts;
unsigned long hashes;
void (*on_block)(const uint32_t block[16]);
struct released released;

static char **arguments;
static uint8_t public_key[MKB_GMSS_MAX_KEY_SIZE];
static struct entry ledger[LEDGER_SIZE];
static size_t entries;

void __real_mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16]);

void __wrap_mkb_sha256_compress(uint32_t out[8], const uint32_t in[8], const uint32_t block[16])
{
	hashes++;
	if (on_block) {
		on_block(block);
	}
	__real_mkb_sha256_compress(out, in, block);
}

static uint64_t fingerprint(uint64_t value, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i += 4) {
		value = (value ^ mkb_get_be32(bytes + i)) * 0x9E3779B97F4A7C15U;
		value ^= value >> 29;
	}
	return value;
}

/* Returns false if the ledger has just this already. */
static bool is_news(const struct entry *entry)
{
	for (size_t i = entries; i-- > 0;) {
		if (memcmp(ledger[i].key, entry->key, sizeof(entry->key)) == 0 ||
		    memcmp(ledger[i].place, entry->place, sizeof(entry->place)) == 0) {
			const bool leaf_signed_twice = ledger[i].fingerprint != entry->fingerprint;

			CHECK(!leaf_signed_twice);
			return false;
		}
	}
	CHECK(entries < LEDGER_SIZE);
	ledger[entries++] = *entry;
	return true;
}

static void audit(void)
{
	const uint8_t *raw = public_key + 4, *rest = released.bytes + 4;
	const size_t key_size = sizes.public_key - 4;
	const unsigned long counted = hashes;
	struct entry entry = {.fingerprint = 0};

	CHECK(mkb_get_be32(released.bytes) == type.layers - 1U);
	for (unsigned int layer = 0; layer < type.layers; layer++) {
		const bool bottom = layer + 1 == type.layers;
		struct mkb_source signature = {mkb_read_memory, rest, 0, 0};
		const size_t size = bottom ? sizeof(released.message) : key_size;
		struct mkb_lms_key key;
		const uint8_t *signed_bytes;

		CHECK(mkb_lms_parse_key(&key, &mkb_gmss_winternitz, raw));
		signature.size = mkb_lms_signature_size(&key);
		signed_bytes = bottom ? released.message : rest + signature.size;
		memcpy(entry.key, raw + MKB_LMS_TYPES_SIZE, MKB_LMS_ID_SIZE);
		memcpy(entry.key + MKB_LMS_ID_SIZE, rest, 4);
		entry.place[layer] = mkb_get_be32(rest) + 1;
		entry.fingerprint =
			fingerprint(fingerprint(0, rest, signature.size), signed_bytes, size);
		if (is_news(&entry)) {
			CHECK(mkb_lms_verify(&(struct mkb_key){&mkb_hss, raw, key_size},
					     signed_bytes, size, &signature) == MKB_OK);
		}
		raw = signed_bytes;
		rest += signature.size + key_size;
	}
	hashes = counted;
}

static int collect(void *context, const uint8_t *data, size_t size)
{
	(void)context;
	CHECK(released.size + size <= sizes.signature);
	memcpy(released.bytes + released.size, data, size);
	released.size += size;
	if (released.size == sizes.signature) {
		audit();
	}
	return 0;
}

const struct mkb_source message = {mkb_read_memory, released.message, 0, sizeof(released.message)};
const struct mkb_sink sink = {collect, NULL};

int discard(void *context, const uint8_t *data, size_t size)
{
	(void)context;
	(void)data;
	(void)size;
	return 0;
}

void new_message(void)
{
	static uint32_t number;

	mkb_put_be32(released.message + 4, number++);
	released.size = 0;
}

int give_secret(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE])
{
	CHECK(context == signer.context);
	memcpy(secret, device_secret, sizeof(device_secret));
	return 0;
}

long argument(unsigned int number)
{
	return atol(arguments[number]);
}

void print_hex(const char *name, const uint8_t *bytes, size_t size)
{
	printf("%s ", name);
	for (size_t i = 0; i < size; i++) {
		printf("%02x", bytes[i]);
	}
	printf("\n");
}

struct mkb_signer_status status(void)
{
	struct mkb_signer_status found;

	CHECK(mkb_signer_get_status(&signer, &found) == MKB_OK);
	return found;
}

uint64_t low(const struct mkb_count *count)
{
	return (uint64_t)mkb_get_be32(count->bytes + 4) << 32 | mkb_get_be32(count->bytes + 8);
}

uint64_t used(void)
{
	const struct mkb_signer_status found = status();

	return low(&found.used);
}

uint64_t capacity(void)
{
	uint64_t product = 1;

	for (unsigned int layer = 0; layer < type.layers; layer++) {
		product <<= type.height[layer];
	}
	return product;
}

void trust_key(void)
{
	const struct mkb_signer_status found = status();

	CHECK(found.public_key_size == sizes.public_key);
	memcpy(public_key, found.public_key, sizes.public_key);
	entries = 0;
}

void generate(void)
{
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	CHECK(mkb_signer_generate_slice(&signer, UINT32_MAX) == MKB_OK);
	trust_key();
}

void reset(void)
{
	memset(signer.memory, 0xA5, signer.memory_size);
	memset(&signer.journal, 0, sizeof(signer.journal));
	memset(&signer.seal, 0, sizeof(signer.seal));
	signer.mode = 0;
}

void reboot(void)
{
	reset();
	CHECK(mkb_signer_mount(&signer) == MKB_OK);
}

bool sign(void)
{
	mkb_result result;

	new_message();
	result = mkb_signer_sign(&signer, &message, &sink);
	if (result == MKB_ERR_EXHAUSTED) {
		CHECK(released.size == 0 && used() == capacity());
		return false;
	}
	CHECK(result == MKB_OK && released.size == sizes.signature);
	CHECK(mkb_signer_prepare(&signer) == MKB_OK);
	return true;
}

void sign_many(long count)
{
	while (count-- > 0 && sign()) {
	}
}

bool cut(void (*action)(void), long operation, enum moment moment)
{
	nor.cut_at = nor.operations + operation;
	nor.cut_moment = moment;
	if (setjmp(nor.blackout) != 0) {
		nor.cut_at = -1;
		reset();
		return true;
	}
	action();
	nor.cut_at = -1;
	return false;
}

void cut_everywhere(void (*action)(void), enum moment first, void (*then)(void))
{
	struct snapshot *start = snapshot();

	for (long operation = 0;; operation++) {
		for (enum moment moment = operation == 0 ? BEFORE : first; moment < MOMENTS;
		     moment++) {
			restore(start);
			if (!cut(action, operation, moment)) {
				free(start);
				return;
			}
			cuts++;
			then();
		}
	}
}

void expect_refusal(mkb_result expected)
{
	const long operations = nor.operations;

	reset();
	for (int again = 0; again < 2; again++) {
		CHECK(mkb_signer_mount(&signer) == expected);
		new_message();
		CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_ERR_UNMOUNTED);
		CHECK(released.size == 0 && nor.operations == operations);
	}
}

bool in_flash(const uint8_t *node)
{
	const size_t half = type.n / 2;

	return memmem(nor.bytes, nor.size, node, half) ||
	       memmem(nor.bytes, nor.size, node + half, half);
}

static uint8_t stack[1 << 14];

void run_on_clean_stack(void (*action)(void))
{
	static ucontext_t caller, callee;

	memset(stack, 0xA5, sizeof(stack));
	CHECK(getcontext(&callee) == 0);
	callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	callee.uc_link = &caller;
	makecontext(&callee, action, 0);
	CHECK(swapcontext(&caller, &callee) == 0);
}

bool on_that_stack(const void *bytes, size_t size)
{
	return memmem(stack, sizeof(stack), bytes, size) != NULL;
}

struct snapshot *snapshot(void)
{
	struct snapshot *taken = malloc(sizeof(*taken) + nor_footprint() + sizes.state);

	CHECK(taken);
	taken->signer = signer;
	taken->entries = entries;
	memcpy(taken->bytes, nor.bytes, nor_footprint());
	memcpy(taken->bytes + nor_footprint(), signer.memory, sizes.state);
	return taken;
}

void restore(const struct snapshot *taken)
{
	signer = taken->signer;
	entries = taken->entries;
	memcpy(nor.bytes, taken->bytes, nor_footprint());
	memcpy(signer.memory, taken->bytes + nor_footprint(), sizes.state);
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = scenarios;

	CHECK(argc >= 4 && mkb_gmss_parse_type(&type, argv[2]) == MKB_OK);
	CHECK(mkb_gmss_get_sizes(&type, &sizes) == MKB_OK);
	mkb_sha256_select(true);
	nor_open(argv[3]);
	arguments = argv + 4;
	released.bytes = malloc(sizes.signature);
	signer.flash = nor.flash;
	signer.memory = malloc(sizes.state);
	signer.memory_size = sizes.state;
	reset();
	if (strncmp(argv[1], "sealed:", 7) == 0) {
		signer.secret = give_secret;
		argv[1] += 7;
	}
	for (; strcmp(scenario->name, argv[1]) != 0; scenario++) {
		CHECK(scenario[1].name);
	}
	scenario->run();
	return 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* The GMSS signer as the campaign's subject. Each different signature is verified, once. */

#include "campaign.h"

#include "dispatch.h"
#include "sign/gmss.h"
#include "store/count.h"
#include "verify/lms.h"

static struct mkb_signer signer;
static struct mkb_signer_status first;
static struct mkb_gmss_sizes sizes;
static const uint8_t text[] = "always the same, so that it can be cached";
static uint8_t *released;
static size_t released_size;

enum function {
	ADVANCE,
	GROW,
	SKIP,
	WRITE_LOWER,
	AUDIT,
};

mkb_result __real_mkb_gmss_advance_noted(uint8_t *state, struct mkb_gmss_note *note);
mkb_result __real_mkb_gmss_grow(uint8_t *state, uint32_t hashes);
mkb_result __real_mkb_gmss_skip(uint8_t *state, const struct mkb_count *target);
bool __real_mkb_gmss_write_lower(uint8_t *state, const uint8_t *digest,
				 const struct mkb_sink *sink);

static mkb_result next_state(enum function function, uint8_t *state, const struct mkb_count *target)
{
	const uint64_t seed = target ? digest_of(function, target, sizeof(*target)) : function;
	bool fresh;
	uint8_t *next = cached(digest_of(seed, state, sizes.state), sizes.state, &fresh);

	if (fresh) {
		CHECK(MKB_OK == (target ? __real_mkb_gmss_skip(state, target)
					: __real_mkb_gmss_grow(state, UINT32_MAX)));
		memcpy(next, state, sizes.state);
	}
	memcpy(state, next, sizes.state);
	return MKB_OK;
}

/* A damaged note is shown to the real step, which must come to the same state. */
mkb_result __wrap_mkb_gmss_advance_noted(uint8_t *state, struct mkb_gmss_note *note)
{
	const size_t size = mkb_gmss_note_size(mkb_gmss_type_of(state));
	bool fresh;
	uint8_t *next = cached(digest_of(ADVANCE, state, sizes.state), sizes.state + size, &fresh);

	if (fresh || (note->given && memcmp(note->bytes, next + sizes.state, size) != 0)) {
		CHECK(__real_mkb_gmss_advance_noted(state, note) == MKB_OK);
		CHECK(fresh || memcmp(next, state, sizes.state) == 0);
		memcpy(next, state, sizes.state);
		memcpy(next + sizes.state, note->bytes, size);
	}
	memcpy(state, next, sizes.state);
	memcpy(note->bytes, next + sizes.state, size);
	return MKB_OK;
}

mkb_result __wrap_mkb_gmss_grow(uint8_t *state, uint32_t hashes)
{
	CHECK(hashes == UINT32_MAX);
	return next_state(GROW, state, NULL);
}

mkb_result __wrap_mkb_gmss_skip(uint8_t *state, const struct mkb_count *target)
{
	return next_state(SKIP, state, target);
}

static int collect(void *context, const uint8_t *data, size_t size)
{
	(void)context;
	CHECK(released_size + size <= sizes.signature);
	memcpy(released + released_size, data, size);
	released_size += size;
	return 0;
}

static const struct mkb_sink sink = {collect, NULL};

bool __wrap_mkb_gmss_write_lower(uint8_t *state, const uint8_t *digest, const struct mkb_sink *to)
{
	const uint64_t key =
		digest_of(digest_of(WRITE_LOWER, digest, first.type.n), state, sizes.state);
	const size_t size = sizes.signature - sizes.upper;
	bool fresh;
	uint8_t *lower = cached(key, size, &fresh);

	if (fresh) {
		CHECK(__real_mkb_gmss_write_lower(state, digest, to));
		memcpy(lower, released + sizes.upper, size);
		return true;
	}
	return to->write(to->context, lower, size) == 0;
}

/* A leaf is known both by its tree's identifier and by its place in the index. */
struct use {
	uint64_t by_key, by_place, what;
};

static void verify(struct use *uses, unsigned int layers)
{
	const uint8_t *raw = first.public_key + 4, *rest = released + 4;
	const size_t key_size = sizes.public_key - 4;
	uint64_t place = 0;

	for (unsigned int layer = 0; layer < layers; layer++) {
		const bool bottom = layer + 1 == first.type.layers;
		struct mkb_source signature = {mkb_read_memory, rest, 0, 0};
		struct mkb_lms_key key;

		CHECK(mkb_lms_parse_key(&key, &mkb_gmss_winternitz, raw));
		signature.size = mkb_lms_signature_size(&key);
		CHECK(mkb_lms_verify(&(struct mkb_key){&mkb_hss, raw, key_size},
				     bottom ? text : rest + signature.size,
				     bottom ? sizeof(text) : key_size, &signature) == MKB_OK);
		place = digest_of(place, rest, 4);
		uses[layer] = (struct use){
			digest_of(mkb_get_be32(rest), raw + MKB_LMS_TYPES_SIZE, MKB_LMS_ID_SIZE),
			place,
			bottom ? 0 : digest_of(0, rest, signature.size + key_size),
		};
		raw = rest + signature.size;
		rest = raw + key_size;
	}
}

/* Enters a whole signature in the ledger, or its upper part. */
static void audit(void)
{
	const unsigned int layers = first.type.layers - (released_size < sizes.signature);
	bool fresh;
	struct use *uses = cached(digest_of(AUDIT, released, released_size),
				  MKB_GMSS_MAX_LAYERS * sizeof(*uses), &fresh);

	if (fresh) {
		verify(uses, layers);
	}
	for (unsigned int layer = 0; layer < layers; layer++) {
		record(uses[layer].by_key, uses[layer].what);
		record(uses[layer].by_place, uses[layer].what);
	}
}

/* After a mount or an offline step, a peer may be sent the links with no index spent. */
static mkb_result release_links(mkb_result result)
{
	if (result == MKB_OK && signer.journal.slots > 0) {
		released_size = 0;
		CHECK(mkb_gmss_write_upper(signer.memory, &sink));
		audit();
	}
	return result;
}

static int give_secret(void *context, uint8_t secret[MKB_SIGNER_SECRET_SIZE])
{
	(void)context;
	memset(secret, 0x5E, MKB_SIGNER_SECRET_SIZE);
	return 0;
}

struct ram subject_open(const char *name, unsigned int options)
{
	static const uint8_t seed[MKB_GMSS_SEED_SIZE] = "for tests, and for nothing else";
	struct mkb_gmss_type type;

	mkb_sha256_select(true);
	CHECK(mkb_gmss_parse_type(&type, name) == MKB_OK);
	CHECK(mkb_gmss_get_sizes(&type, &sizes) == MKB_OK);
	released = malloc(sizes.signature);
	signer.flash = faulty_flash();
	signer.memory = calloc(1, sizes.state);
	signer.memory_size = sizes.state;
	signer.witness = options & WITNESS ? faulty_witness : NULL;
	signer.secret = options & SEALED ? give_secret : NULL;
	CHECK(mkb_signer_generate(&signer, &type, seed) == MKB_OK);
	CHECK(mkb_signer_generate_slice(&signer, UINT32_MAX) == MKB_OK);
	CHECK(mkb_signer_get_status(&signer, &first) == MKB_OK);
	signer.secret = options & (SEALED | MIGRATES) ? give_secret : NULL;
	injection.slots = signer.journal.slots;
	return (struct ram){&signer, sizeof(signer), signer.memory, sizes.state};
}

void subject_reset(void)
{
	memset(signer.memory, 0xA5, sizes.state);
	memset(&signer.journal, 0, sizeof(signer.journal));
	signer.mode = 0;
}

mkb_result subject_mount(void)
{
	return release_links(mkb_signer_mount(&signer));
}

mkb_result subject_prepare(void)
{
	return release_links(mkb_signer_prepare(&signer));
}

mkb_result subject_sign(void)
{
	const struct mkb_source message = {mkb_read_memory, text, 0, sizeof(text)};
	mkb_result result;

	released_size = 0;
	result = mkb_signer_sign(&signer, &message, &sink);
	CHECK(released_size == (result == MKB_OK ? sizes.signature : 0));
	if (result == MKB_OK) {
		audit();
	}
	return result;
}

uint32_t subject_used(void)
{
	struct mkb_signer_status status;

	CHECK(mkb_signer_get_status(&signer, &status) == MKB_OK);
	return mkb_count_bits(&status.used, 0, 24);
}

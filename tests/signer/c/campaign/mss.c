/* SPDX-License-Identifier: Apache-2.0 */

/* The bounded-leakage signer as the campaign's subject. It has no witness and no offline step. */

#include "campaign.h"

#include "mss/tree.h"

static struct mkb_mss_signer signer;
static struct mkb_mss_status first;
static struct mkb_mss_sizes sizes;
static const uint8_t text[] = "always the same, so that it can be cached";
static const struct mkb_source message = {mkb_read_memory, text, 0, sizeof(text)};

bool __real_mkb_mss_advance(struct mkb_mss_tree *tree, const struct mkb_mss_digits *digits,
			    const struct mkb_sink *sink);
bool __real_mkb_mss_encode(struct mkb_mss *mss, const struct mkb_source *source,
			   struct mkb_mss_digits *digits);

bool __wrap_mkb_mss_encode(struct mkb_mss *mss, const struct mkb_source *source,
			   struct mkb_mss_digits *digits)
{
	bool fresh;
	struct mkb_mss_digits *known = cached(0, sizeof(*known), &fresh);

	CHECK(!fresh || __real_mkb_mss_encode(mss, source, known));
	*digits = *known;
	return true;
}

static int append(void *cursor, const uint8_t *data, size_t size)
{
	memcpy(*(uint8_t **)cursor, data, size);
	*(uint8_t **)cursor += size;
	return 0;
}

/* Keeps the next state, and after it the signature, which is verified when it is first made. */
bool __wrap_mkb_mss_advance(struct mkb_mss_tree *tree, const struct mkb_mss_digits *digits,
			    const struct mkb_sink *sink)
{
	bool fresh;
	uint8_t *next = cached(digest_of(digits != NULL, signer.memory, sizes.state),
			       sizes.state + sizes.signature, &fresh);
	uint8_t *signature = next + sizes.state, *end = signature;

	if (fresh) {
		const struct mkb_source source = {mkb_read_memory, signature, 0, sizes.signature};
		const struct mkb_sink keep = {append, &end};

		__real_mkb_mss_advance(tree, digits, &keep);
		memcpy(next, signer.memory, sizes.state);
		CHECK(!digits ||
		      mkb_mss_verify(&signer.aes, first.public_key, first.public_key_size, &message,
				     &source) == MKB_OK);
	}
	memcpy(signer.memory, next, sizes.state);
	return digits && sink->write(sink->context, signature, sizes.signature) == 0;
}

struct ram subject_open(const char *name, unsigned int options)
{
	static const uint8_t seed[MKB_AES_SIZE] = "for tests alone";
	struct mkb_mss_type type;
	unsigned int bits;

	CHECK(options == 0 && sscanf(name, "mss-mjh%u-h%hhuk%hhuw%hhu", &bits, &type.height,
				     &type.k, &type.width) == 4);
	type.digest_size = (uint8_t)(bits / 8);
	CHECK(mkb_mss_get_sizes(&type, &sizes) == MKB_OK);
	signer.flash = faulty_flash();
	signer.aes.encrypt = mkb_aes_mbedtls;
	signer.memory = malloc(sizes.state);
	signer.memory_size = sizes.state;
	CHECK(mkb_mss_generate(&signer, &type, seed) == MKB_OK);
	CHECK(mkb_mss_get_status(&signer, &first) == MKB_OK);
	injection.slots = signer.journal.slots;
	return (struct ram){&signer, sizeof(signer), signer.memory, sizes.state};
}

void subject_reset(void)
{
	memset(signer.memory, 0xA5, sizes.state);
	memset(&signer.journal, 0, sizeof(signer.journal));
	signer.mounted = false;
}

mkb_result subject_mount(void)
{
	return mkb_mss_mount(&signer);
}

mkb_result subject_prepare(void)
{
	return MKB_OK;
}

/* The signature counts from here, since power may fail in the save that follows it. */
static int audit(void *context, const uint8_t *signature, size_t size)
{
	(void)context;
	CHECK(size == sizes.signature);
	record(mkb_get_be32(signature), 0);
	return 0;
}

mkb_result subject_sign(void)
{
	const struct mkb_sink sink = {audit, NULL};

	return mkb_mss_sign(&signer, &message, &sink);
}

uint32_t subject_used(void)
{
	struct mkb_mss_status status;

	CHECK(mkb_mss_get_status(&signer, &status) == MKB_OK);
	return status.used;
}

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * GMSS with no store. A state is a stored format, so `trail` prints a digest of each that it passes
 * through, for comparison with the release's.
 */

#include "rig.h"

#include "sign/gmss_round.h"

static struct mkb_sha256 seen;
static uint8_t *state;

static int see(void *context, const uint8_t *data, size_t size)
{
	mkb_sha256_update(context, data, size);
	return 0;
}

static void start(uint32_t slice)
{
	mkb_result result;

	state = signer.memory;
	mkb_sha256_init(&seen);
	mkb_gmss_seed(state, &type, seed);
	do {
		result = mkb_gmss_grow(state, slice);
		see(&seen, state, sizes.state);
	} while (result == MKB_ERR_UNFINISHED);
	CHECK(result == MKB_OK);
}

static void sign_and_advance(long count)
{
	const struct mkb_sink to = {see, &seen};
	uint8_t digest[MKB_SHA256_SIZE];

	for (; count > 0 && !mkb_gmss_is_exhausted(state); count--) {
		CHECK(mkb_gmss_digest(state, &message, digest) && mkb_gmss_write_upper(state, &to));
		CHECK(mkb_gmss_write_lower(state, digest, &to) &&
		      mkb_gmss_advance(state) == MKB_OK);
		see(&seen, state, sizes.state);
	}
}

static mkb_result skip_to(uint32_t index)
{
	struct mkb_count target = {{0}};

	mkb_count_add(&target, index, 0);
	return mkb_gmss_skip(state, &target);
}

/* Arguments: the slice, the signatures, and the targets of skips, with 0 after the last. */
static void trail(void)
{
	uint8_t digest[MKB_SHA256_SIZE];

	start((uint32_t)argument(0));
	sign_and_advance(argument(1));
	for (unsigned int i = 2; argument(i) != 0; i++) {
		CHECK(skip_to((uint32_t)argument(i)) == MKB_OK);
		see(&seen, state, sizes.state);
	}
	CHECK(mkb_gmss_grow(state, MKB_GMSS_UNLIMITED) == MKB_OK);
	sign_and_advance(5);
	CHECK(mkb_sha256_final(&seen, digest));
	print_hex("digest", digest, 8);
}

static void names(void)
{
	static const char *const wrong[] = {
		"",
		"gmss-m32",
		"gmss-m32-",
		"gmss-m32-h5",
		"gmss-m32-h5w4-",
		"gmss-m32-h5w4x",
		"gmss-m16-h5w4",
		"gmss-m32-h1w4",
		"gmss-m32-h21w4",
		"gmss-m32-h5w0",
		"gmss-m32-h5w11",
		"gmss-m32-h05w4",
		"gmss-m32-h261w4",
		"gmss-m32-h:w4",
		"gmss-m32-h1:w4",
		"gmss-m32-h1/w4",
		"gmss\rm32-h5w4",
		"gmss-m32w4",
		"-h5w4",
		"gmss-m32-h5-h5w4",
		"gmss-m32-h20w4-h20w4-h20w4-h19w4-h2w4",
		"gmss-m32-h2w4-h2w4-h2w4-h2w4-h2w4-h2w4-h2w4-h2w4-h2w4",
	};
	const struct mkb_gmss_type largest = {
		24,
		8,
		{20, 19, 9, 2, 10, 10, 5, 5},
		{10, 9, 1, 2, 3, 4, 5, 6},
	};
	struct mkb_gmss_type found, unfit[] = {largest, largest, largest};
	struct mkb_gmss_sizes unused;

	CHECK(mkb_gmss_parse_type(
		      &found, "GMSS-M24-H20W10-h19w9-h9w1-h2w2-h10w3-h10w4-h5w5-h5w6") == MKB_OK);
	for (size_t i = 0; i < COUNT(wrong); i++) {
		CHECK(mkb_gmss_parse_type(&found, wrong[i]) == MKB_ERR_KEY);
	}
	CHECK(memcmp(&found, &largest, sizeof(found)) == 0);
	unfit[0].layers = 0;
	unfit[1].layers = 9;
	unfit[2].width[7] = 0;
	for (size_t i = 0; i < COUNT(unfit); i++) {
		CHECK(mkb_gmss_get_sizes(&unfit[i], &unused) == MKB_ERR_KEY);
	}
}

/* From RFC 8554 and NIST SP 800-208. */
static void standard_types(void)
{
	for (uint8_t i = 0; i < 8; i++) {
		const struct mkb_gmss_type standard = {
			i < 4 ? 32 : 24, 1, {5 + i % 4 * 5}, {1 << i % 4}};
		struct mkb_gmss_layer layer;

		mkb_gmss_describe_layer(&layer, &standard, 0);
		CHECK(mkb_get_be32(layer.types) == (i < 4 ? 5U : 6U) + i);
		CHECK(mkb_get_be32(layer.types + 4) == 1U + i);
	}
	CHECK(mkb_gmss_parse_type(&type, "gmss-m32-h10w4-h5w4") == MKB_OK);
	CHECK(mkb_gmss_get_sizes(&type, &sizes) == MKB_OK);
	CHECK(sizes.state == 12081 && sizes.public_key == 60);
	CHECK(mkb_gmss_note_size(&type) == 40);
	CHECK(mkb_gmss_note_size(&(struct mkb_gmss_type){32, 1, {5}, {4}}) == 0);
	CHECK(sizes.upper == 4 + 2508 + 56 && sizes.signature == sizes.upper + 2348);
}

/* Each upper layer's slices add up to its round, however many signatures they are spread over. */
static void slice_sizes(void)
{
	struct mkb_gmss_layer layer;

	CHECK(mkb_gmss_parse_type(&type, "gmss-m32-h5w10-h5w10") == MKB_OK);
	mkb_gmss_describe_layer(&layer, &type, 0);
	for (layer.shift = 0; layer.shift <= 78; layer.shift++) {
		const uint64_t steps = 28 * 1025, each = UINT64_C(1) << (layer.shift % 64);

		CHECK(mkb_gmss_slice(&layer) == (layer.shift < 64 ? (steps + each - 1) / each : 1));
	}
}

static bool passes_with(uint8_t *byte, uint8_t value)
{
	const uint8_t before = *byte;
	bool passes;

	*byte = value;
	passes = mkb_gmss_check(state, sizes.state);
	*byte = before;
	return passes;
}

static void checks(void)
{
	struct mkb_gmss_head *head = (struct mkb_gmss_head *)signer.memory;
	uint8_t *last = &head->index.bytes[11], *stub = malloc(1);

	start(MKB_GMSS_UNLIMITED);
	*stub = MKB_GMSS_VERSION;
	CHECK(!mkb_gmss_check(stub, 1) && !mkb_gmss_check(state, sizes.state - 1));
	CHECK(!passes_with(&head->version, 2) && !passes_with(&head->type.n, 16));
	CHECK(passes_with(last, (uint8_t)capacity()) &&
	      !passes_with(last, (uint8_t)capacity() + 1));
	CHECK(passes_with(&head->renewing, type.layers) &&
	      passes_with(&head->growing, type.layers));
	CHECK(!passes_with(&head->renewing, type.layers + 1));
	CHECK(!passes_with(&head->growing, type.layers + 1));
	sign_and_advance(1000);
	CHECK(mkb_gmss_advance(state) == MKB_ERR_EXHAUSTED);
	free(stub);
}

/* So no link of the top layer verifies. */
static void spoil_root(void)
{
	struct mkb_gmss_layer top;
	struct mkb_gmss_tree tree;

	mkb_gmss_open_layer(&top, state, 0);
	mkb_gmss_open_tree(&tree, &top, MKB_GMSS_CURRENT);
	tree.root[type.n - 1] ^= 1;
}

/* Whichever call finishes a bad link says so. For two layers, and bottom trees of 4 leaves. */
static void bad_links(void)
{
	start(MKB_GMSS_UNLIMITED);
	spoil_root();
	CHECK(skip_to(4) == MKB_ERR_FAULT);
	start(MKB_GMSS_UNLIMITED);
	CHECK(skip_to(4) == MKB_OK);
	spoil_root();
	CHECK(skip_to(12) == MKB_ERR_FAULT);
	start(MKB_GMSS_UNLIMITED);
	CHECK(skip_to(3) == MKB_OK);
	spoil_root();
	CHECK(mkb_gmss_advance(state) == MKB_ERR_FAULT);
}

static void seeding(void)
{
	const struct mkb_gmss_type deep = {
		24, 8, {2, 2, 2, 2, 2, 2, 2, 3}, {8, 8, 8, 8, 8, 8, 8, 7}};
	const struct mkb_gmss_type shallow = {24, 2, {2, 2}, {8, 8}};
	struct mkb_gmss_type cut_short = deep;
	struct mkb_gmss_layer top;

	state = malloc(mkb_gmss_state_size(&deep));
	mkb_gmss_seed(state, &deep, seed);
	CHECK(memcmp(mkb_gmss_type_of(state), &deep, sizeof(deep)) == 0);
	cut_short.layers = 2;
	mkb_gmss_seed(state, &cut_short, seed);
	CHECK(memcmp(mkb_gmss_type_of(state), &shallow, sizeof(shallow)) == 0);

	/* A slice of nothing takes one step. */
	mkb_gmss_open_layer(&top, state, 0);
	CHECK(mkb_gmss_grow(state, 0) == MKB_ERR_UNFINISHED && top.work->step[1] == 1);

	/* A lost copy of an unfinished key made the same first links, so no leaf is given up. */
	CHECK(skip_to(2) == MKB_OK && mkb_gmss_is_ready(state) && low(mkb_gmss_index(state)) == 2);
	free(state);
}

static void milestones(void)
{
	struct mkb_gmss_head head = {.type = {32, 2, {20, 2}, {4, 4}}, .growing = 1};
	const uint8_t *as_state = (const uint8_t *)&head;

	for (uint8_t height = 2; height <= 20; height++) {
		const uint32_t leaves = height < 8 ? 32 : 2U << height / 2;
		uint32_t first;

		head.type.height[1] = height;
		mkb_put_be32(head.grown_leaves, 0);
		first = mkb_gmss_milestone(as_state);
		mkb_put_be32(head.grown_leaves, leaves - 1);
		CHECK(mkb_gmss_milestone(as_state) == first);
		mkb_put_be32(head.grown_leaves, leaves);
		CHECK(mkb_gmss_milestone(as_state) != first);
	}
}

/* The largest keys take more than 2^32 steps. */
static void unlimited_budget(void)
{
	uint32_t budget = MKB_GMSS_UNLIMITED;
	struct mkb_gmss_layer top;

	mkb_gmss_seed(signer.memory, &type, seed);
	mkb_gmss_open_layer(&top, signer.memory, 0);
	CHECK(mkb_gmss_build(&top, 0, &budget) && budget == MKB_GMSS_UNLIMITED);
}

const struct scenario scenarios[] = {
	{"trail", trail},
	{"names", names},
	{"standard-types", standard_types},
	{"slice-sizes", slice_sizes},
	{"checks", checks},
	{"seeding", seeding},
	{"milestones", milestones},
	{"unlimited-budget", unlimited_budget},
	{"bad-links", bad_links},
	{NULL, NULL},
};

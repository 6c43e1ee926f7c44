/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The state over store/index.h. Each signature has a checkpoint of its own: with fewer, every reset
 * would walk the same one-time keys again, and there would be no bound on their leakage.
 */

#include "../store/index.h"
#include "tree.h"

static const struct mkb_mss_head *head_of(const struct mkb_mss_signer *signer)
{
	return (const struct mkb_mss_head *)signer->memory;
}

static uint32_t next_index(const struct mkb_mss_signer *signer)
{
	return mkb_get_be32(head_of(signer)->index);
}

static uint32_t capacity(const struct mkb_mss_signer *signer)
{
	return UINT32_C(1) << head_of(signer)->type.height;
}

static struct mkb_count as_count(uint32_t value)
{
	struct mkb_count count = {{0}};

	mkb_put_be32(count.bytes + MKB_COUNT_SIZE - 4, value);
	return count;
}

static uint32_t state_size(const uint8_t *state)
{
	return mkb_mss_state_size(&((const struct mkb_mss_head *)state)->type);
}

static bool check(const uint8_t *state, size_t size)
{
	const struct mkb_mss_head *head = (const struct mkb_mss_head *)state;

	return size >= sizeof(*head) && head->version == MKB_MSS_VERSION &&
	       mkb_mss_is_valid(&head->type) && state_size(state) == size;
}

static void describe(const uint8_t *state, struct mkb_state_info *info)
{
	const struct mkb_mss_head *head = (const struct mkb_mss_head *)state;

	info->index = as_count(mkb_get_be32(head->index));
	info->capacity = as_count(UINT32_C(1) << head->type.height);
	info->slots = mkb_count_less(&info->index, &info->capacity);
	info->ready = true;
}

static mkb_result advance(const struct mkb_index *index)
{
	struct mkb_mss_tree tree;

	mkb_mss_open(&tree, index->state, index->context);
	mkb_mss_advance(&tree, NULL, NULL);
	return tree.mss.failed ? MKB_ERR_HASH : MKB_OK;
}

static struct mkb_index index_of(struct mkb_mss_signer *signer)
{
	/* The state follows from the seed alone, so an outdated one need only advance. */
	static const struct mkb_state_ops ops = {
		.check = check,
		.size = state_size,
		.describe = describe,
		.advance = advance,
	};

	return (struct mkb_index){
		.ops = &ops,
		.flash = &signer->flash,
		.journal = &signer->journal,
		.state = signer->memory,
		.context = &signer->aes,
	};
}

/* Leaves the signer mounted if all went well, and otherwise wipes it. */
static mkb_result settle(struct mkb_mss_signer *signer, mkb_result result)
{
	signer->mounted = true;
	if (result != MKB_OK) {
		mkb_mss_unmount(signer);
	}
	return result;
}

mkb_result mkb_mss_get_sizes(const struct mkb_mss_type *type, struct mkb_mss_sizes *sizes)
{
	if (!mkb_mss_is_valid(type)) {
		return MKB_ERR_KEY;
	}
	sizes->state = mkb_mss_state_size(type);
	sizes->signature = mkb_mss_signature_size(type);
	sizes->public_key = MKB_MSS_KEY_HEAD_SIZE + type->digest_size;
	return MKB_OK;
}

mkb_result mkb_mss_generate(struct mkb_mss_signer *signer, const struct mkb_mss_type *type,
			    const uint8_t seed[MKB_AES_SIZE])
{
	const struct mkb_index index = index_of(signer);
	struct mkb_mss_sizes sizes;
	struct mkb_mss_tree tree;
	mkb_result result;

	if (signer->mounted) {
		return MKB_ERR_OCCUPIED;
	}
	if (mkb_mss_get_sizes(type, &sizes) != MKB_OK) {
		return MKB_ERR_KEY;
	}
	if (sizes.state > signer->memory_size) {
		return MKB_ERR_SPACE;
	}
	result = mkb_journal_create(&signer->journal, &signer->flash, sizes.state);
	if (result != MKB_OK) {
		return result;
	}
	mkb_wipe(signer->memory, (size_t)sizes.state);
	((struct mkb_mss_head *)signer->memory)->type = *type;
	mkb_mss_open(&tree, signer->memory, &signer->aes);
	mkb_mss_plant(&tree, seed);
	return settle(signer, tree.mss.failed ? MKB_ERR_HASH : mkb_index_prepare(&index));
}

mkb_result mkb_mss_mount(struct mkb_mss_signer *signer)
{
	const struct mkb_index index = index_of(signer);

	return settle(signer, mkb_index_mount(&index, signer->memory_size));
}

void mkb_mss_unmount(struct mkb_mss_signer *signer)
{
	mkb_wipe(signer->memory, signer->memory_size);
	signer->mounted = false;
}

mkb_result mkb_mss_erase(struct mkb_mss_signer *signer)
{
	mkb_mss_unmount(signer);
	return mkb_journal_erase(&signer->flash);
}

mkb_result mkb_mss_sign(struct mkb_mss_signer *signer, const struct mkb_source *message,
			const struct mkb_sink *signature)
{
	const struct mkb_index index = index_of(signer);
	struct mkb_mss_digits digits;
	struct mkb_mss_tree tree;
	bool written = false;
	mkb_result result;

	if (!signer->mounted) {
		return MKB_ERR_UNMOUNTED;
	}
	result = mkb_index_next(&index);
	if (result != MKB_OK) {
		return result == MKB_ERR_EXHAUSTED ? result : settle(signer, result);
	}
	mkb_mss_open(&tree, signer->memory, &signer->aes);
	if (!mkb_mss_encode(&tree.mss, message, &digits)) {
		return MKB_ERR_READ;
	}
	result = tree.mss.failed ? MKB_ERR_HASH : mkb_index_spend(&index);
	if (result == MKB_OK) {
		written = mkb_mss_advance(&tree, &digits, signature);
		result = tree.mss.failed ? MKB_ERR_HASH : mkb_index_prepare(&index);
	}
	return settle(signer, result) == MKB_OK && !written ? MKB_ERR_WRITE : result;
}

mkb_result mkb_mss_get_status(const struct mkb_mss_signer *signer, struct mkb_mss_status *status)
{
	const struct mkb_mss_head *head = head_of(signer);

	if (!signer->mounted) {
		return MKB_ERR_UNMOUNTED;
	}
	*status = (struct mkb_mss_status){
		.used = next_index(signer),
		.remaining = capacity(signer) - next_index(signer),
		.public_key = {MKB_MSS_VERSION, head->type.digest_size, head->type.height,
			       head->type.width},
		.public_key_size = MKB_MSS_KEY_HEAD_SIZE + head->type.digest_size,
	};
	mkb_copy(status->public_key + MKB_MSS_KEY_HEAD_SIZE, head->root, head->type.digest_size);
	return MKB_OK;
}

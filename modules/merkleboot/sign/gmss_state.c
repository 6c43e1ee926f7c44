/* SPDX-License-Identifier: Apache-2.0 */

#include "gmss_state.h"

#include "gmss_hash.h"

/* Up to here, a tree's leaves take little more room than a traversal, and spare all its work. */
#define MAX_WHOLE_HEIGHT 5U

static uint32_t tree_type(unsigned int n, unsigned int height)
{
	return height % 5 != 0 ? MKB_GMSS_TYPE(height, n) : height / 5 + (n == 32 ? 4U : 9U);
}

static uint32_t one_time_type(unsigned int n, unsigned int width)
{
	for (unsigned int row = 0; row < 4; row++) {
		if (width == 1U << row) {
			return row + (n == 32 ? 1U : 5U);
		}
	}
	return MKB_GMSS_TYPE(width, n);
}

void mkb_gmss_describe_layer(struct mkb_gmss_layer *layer, const struct mkb_gmss_type *type,
			     unsigned int number)
{
	const uint8_t n = type->n, height = type->height[number];
	const bool whole = height <= MAX_WHOLE_HEIGHT;
	uint32_t key_size;

	mkb_put_be32(layer->types, tree_type(n, height));
	mkb_put_be32(layer->types + 4, one_time_type(n, type->width[number]));
	MKB_GMSS_CANNOT_FAIL(mkb_lms_parse_key(&layer->key, &mkb_gmss_winternitz, layer->types));
	key_size = (uint32_t)mkb_lms_key_size(&layer->key);

	/* K = 4 or 5 takes about the least memory, and less work than any smaller K. */
	layer->traversal = (struct mkb_traversal){
		.kind = whole ? MKB_TRAVERSAL_WHOLE : MKB_TRAVERSAL_BALANCED,
		.node_size = n,
		.height = height,
		.instances = (uint8_t)(whole ? 0 : height - 4 - height % 2),
	};
	layer->number = (uint8_t)number;
	layer->bottom = number + 1 == type->layers;
	layer->tree_size = key_size + (1 + 2U * layer->traversal.instances) * n +
			   mkb_traversal_size(&layer->traversal);
	layer->link_size = layer->bottom ? 0 : mkb_lms_signature_size(&layer->key) + key_size;
	layer->shift = 0;
	for (unsigned int below = number + 1; below < type->layers; below++) {
		layer->shift = (uint8_t)(layer->shift + type->height[below]);
	}
}

static uint32_t trees_size(const struct mkb_gmss_layer *layer)
{
	return layer->tree_size * (layer->number == 0 ? 1U : 3U);
}

static size_t build_stack_size(const struct mkb_gmss_layer *layer)
{
	return (size_t)layer->key.height * layer->key.ots.n;
}

static uint32_t layer_offset(const struct mkb_gmss_type *type, unsigned int number)
{
	uint32_t offset = sizeof(struct mkb_gmss_head);
	struct mkb_gmss_layer layer;

	for (unsigned int above = 0; above < number; above++) {
		mkb_gmss_describe_layer(&layer, type, above);
		offset += (uint32_t)(sizeof(struct mkb_gmss_work) + build_stack_size(&layer)) +
			  trees_size(&layer) + 2 * layer.link_size;
	}
	return offset;
}

uint32_t mkb_gmss_state_size(const struct mkb_gmss_type *type)
{
	return layer_offset(type, type->layers);
}

void mkb_gmss_open_layer(struct mkb_gmss_layer *layer, uint8_t *state, unsigned int number)
{
	layer->head = (struct mkb_gmss_head *)state;
	mkb_gmss_describe_layer(layer, &layer->head->type, number);
	state += layer_offset(&layer->head->type, number);
	layer->work = (struct mkb_gmss_work *)state;
	layer->build_stack = state + sizeof(struct mkb_gmss_work);
	layer->trees = layer->build_stack + build_stack_size(layer);
	layer->link = layer->trees + trees_size(layer);
	layer->next_link = layer->link + layer->link_size;
	layer->note = NULL;
}

void mkb_gmss_open_tree(struct mkb_gmss_tree *tree, const struct mkb_gmss_layer *layer,
			enum mkb_gmss_slot slot)
{
	const size_t n = layer->key.ots.n;

	tree->public_key =
		layer->trees + (layer->number == 0 ? 0 : layer->tree_size * (uint32_t)slot);
	tree->root = tree->public_key + MKB_LMS_TYPES_SIZE + MKB_LMS_ID_SIZE;
	tree->seed = tree->root + n;
	tree->ahead = tree->seed + n;
	tree->active = tree->ahead + n * layer->traversal.instances;
	tree->key = layer->key;
	tree->key.raw = tree->public_key;
	tree->traversal = layer->traversal;
	tree->traversal.memory = tree->active + n * layer->traversal.instances;
	tree->traversal.parent = mkb_gmss_parent;
	tree->traversal.context = &tree->key;
}

/* Only where the leaf is nearly all of a step's work, and has its place at the state's end. */
unsigned int mkb_gmss_note_size(const struct mkb_gmss_type *type)
{
	return type->layers > 1 && type->height[type->layers - 1] <= MAX_WHOLE_HEIGHT
		       ? type->n + MKB_GMSS_NOTE_TAG_SIZE
		       : 0;
}

const struct mkb_gmss_type *mkb_gmss_type_of(const uint8_t *state)
{
	return &((const struct mkb_gmss_head *)state)->type;
}

const struct mkb_count *mkb_gmss_index(const uint8_t *state)
{
	return &((const struct mkb_gmss_head *)state)->index;
}

const uint8_t *mkb_gmss_upper_leaf(const uint8_t *state)
{
	return ((const struct mkb_gmss_head *)state)->upper_leaf;
}

bool mkb_gmss_is_ready(const uint8_t *state)
{
	return ((const struct mkb_gmss_head *)state)->renewing == 0;
}

bool mkb_gmss_is_exhausted(const uint8_t *state)
{
	struct mkb_count capacity;

	mkb_gmss_capacity(mkb_gmss_type_of(state), &capacity);
	return !mkb_count_less(mkb_gmss_index(state), &capacity);
}

bool mkb_gmss_check(const uint8_t *state, size_t size)
{
	const struct mkb_gmss_head *head = (const struct mkb_gmss_head *)state;
	struct mkb_gmss_sizes sizes = {.state = 0};
	struct mkb_count capacity;

	if (size < sizeof(*head) || head->version != MKB_GMSS_VERSION ||
	    mkb_gmss_get_sizes(&head->type, &sizes) != MKB_OK || sizes.state != size) {
		return false;
	}
	mkb_gmss_capacity(&head->type, &capacity);
	return !mkb_count_less(&capacity, &head->index) && head->renewing <= head->type.layers &&
	       head->growing <= head->type.layers;
}

size_t mkb_gmss_public_key(const uint8_t *state, uint8_t key[MKB_GMSS_MAX_KEY_SIZE])
{
	const struct mkb_gmss_type *type = mkb_gmss_type_of(state);
	struct mkb_gmss_layer top;

	mkb_gmss_describe_layer(&top, type, 0);
	state += sizeof(struct mkb_gmss_head) + sizeof(struct mkb_gmss_work) +
		 build_stack_size(&top);
	mkb_put_be32(key, type->layers);
	mkb_copy(key + 4, state, mkb_lms_key_size(&top.key));
	return 4 + mkb_lms_key_size(&top.key);
}

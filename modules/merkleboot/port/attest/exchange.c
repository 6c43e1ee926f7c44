/* SPDX-License-Identifier: Apache-2.0 */

#include "exchange.h"

#include <string.h>

#include <zcbor_decode.h>
#include <zcbor_encode.h>

/* With the other fields, within the 1280 bytes that every IPv6 link carries. */
#define MAX_CHUNK      1024U
/* A byte string's longest header within that, and the end of the reply's map. */
#define CHUNK_HEADER   3U
#define CHUNK_OVERHEAD (CHUNK_HEADER + 1U)

struct request {
	uint32_t offset;
	struct zcbor_string nonce;
	struct zcbor_string leaf;
};

/* Of all that is written to it, keeps `room` bytes from `skip` on. */
struct window {
	uint8_t *bytes;
	size_t room;
	size_t skip;
	size_t size;
};

static bool is_named(const struct zcbor_string *key, const char *name)
{
	return key->len == strlen(name) && memcmp(key->value, name, key->len) == 0;
}

static bool parse(zcbor_state_t *cbor, struct request *request)
{
	bool ok = zcbor_map_start_decode(cbor);
	struct zcbor_string key;

	while (ok && !zcbor_array_at_end(cbor)) {
		ok = zcbor_tstr_decode(cbor, &key) &&
		     (is_named(&key, "off")     ? zcbor_uint32_decode(cbor, &request->offset)
		      : is_named(&key, "nonce") ? zcbor_bstr_decode(cbor, &request->nonce)
		      : is_named(&key, "leaf")  ? zcbor_bstr_decode(cbor, &request->leaf)
						: zcbor_any_skip(cbor, NULL));
	}
	return ok && zcbor_map_end_decode(cbor);
}

static int write_window(void *context, const uint8_t *data, size_t size)
{
	struct window *window = context;
	const size_t skipped = size < window->skip ? size : window->skip;
	const size_t left = window->room - window->size;
	const size_t kept = size - skipped < left ? size - skipped : left;

	memcpy(window->bytes + window->size, data + skipped, kept);
	window->skip -= skipped;
	window->size += kept;
	return 0;
}

/* Ends a reply's other fields, and lays a window on the buffer's rest, for close_chunk(). */
static mkb_result open_chunk(zcbor_state_t *reply, struct window *window, size_t offset,
			     size_t total)
{
	size_t room;

	if (offset >= total) {
		return MKB_ERR_REQUEST;
	}
	if (!zcbor_tstr_put_lit(reply, "len") || !zcbor_uint32_put(reply, (uint32_t)total) ||
	    !zcbor_tstr_put_lit(reply, "data") ||
	    (room = (size_t)(reply->payload_end - reply->payload)) <= CHUNK_OVERHEAD) {
		return MKB_ERR_WRITE;
	}
	room -= CHUNK_OVERHEAD;
	*window = (struct window){
		.bytes = reply->payload_mut + CHUNK_HEADER,
		.room = room < MAX_CHUNK ? room : MAX_CHUNK,
		.skip = offset,
	};
	return MKB_OK;
}

static mkb_result close_chunk(zcbor_state_t *reply, const struct window *window)
{
	const struct zcbor_string chunk = {window->bytes, window->size};

	return zcbor_bstr_encode(reply, &chunk) ? MKB_OK : MKB_ERR_WRITE;
}

/* Refuses a key whose signature would be spent and then not fit. */
static mkb_result describe(const struct mkb_exchange *exchange, struct mkb_signer_status *status,
			   struct mkb_gmss_sizes *sizes)
{
	mkb_result result;

	if ((result = mkb_signer_get_status(exchange->signer, status)) != MKB_OK ||
	    (result = mkb_gmss_get_sizes(&status->type, sizes)) != MKB_OK) {
		return result;
	}
	return MKB_TOKEN_MAX_HEAD + sizes->signature - sizes->upper <= exchange->buffer_size
		       ? MKB_OK
		       : MKB_ERR_BUFFER;
}

static mkb_result offer(const struct mkb_exchange *exchange, const struct request *request,
			zcbor_state_t *reply)
{
	struct mkb_signer_status status;
	struct mkb_gmss_sizes sizes;
	struct window window;
	const struct mkb_sink sink = {write_window, &window};
	mkb_result result = describe(exchange, &status, &sizes);

	if (result != MKB_OK) {
		return result;
	}
	if (request->offset == 0 && !(zcbor_tstr_put_lit(reply, "key") &&
				      zcbor_bstr_encode_ptr(reply, (const char *)status.public_key,
							    status.public_key_size))) {
		return MKB_ERR_WRITE;
	}
	if (!zcbor_tstr_put_lit(reply, "index") ||
	    !zcbor_bstr_encode_ptr(reply, (const char *)status.used.bytes,
				   sizeof(status.used.bytes))) {
		return MKB_ERR_WRITE;
	}
	if ((result = open_chunk(reply, &window, request->offset, sizes.upper)) != MKB_OK ||
	    (result = mkb_signer_send_upper(exchange->signer, &sink)) != MKB_OK) {
		return result;
	}
	return close_chunk(reply, &window);
}

static mkb_result make_token(struct mkb_exchange *exchange, const struct request *request)
{
	struct window window = {.bytes = exchange->buffer, .room = exchange->buffer_size};
	const struct mkb_sink sink = {write_window, &window};
	struct mkb_signer_status status;
	struct mkb_gmss_sizes sizes;
	mkb_result result = describe(exchange, &status, &sizes);

	if (result != MKB_OK) {
		return result;
	}
	if (request->leaf.len != status.type.n) {
		return MKB_ERR_LEAF;
	}
	/* A refusal writes nothing, so it leaves the last token for whoever is fetching that. */
	result = mkb_token_sign(exchange->signer, request->nonce.value, request->nonce.len,
				request->leaf.value, &sink);
	if (result == MKB_OK) {
		memcpy(exchange->nonce, request->nonce.value, request->nonce.len);
		exchange->nonce_size = request->nonce.len;
		exchange->size = window.size;
		exchange->gap = window.size - (sizes.signature - sizes.upper);
	}
	return result;
}

/* The kept token answers its nonce again, so a request that is sent twice spends once. */
static mkb_result sign(struct mkb_exchange *exchange, const struct request *request,
		       zcbor_state_t *reply)
{
	const bool is_kept = exchange->size != 0 && request->nonce.len == exchange->nonce_size &&
			     memcmp(request->nonce.value, exchange->nonce, request->nonce.len) == 0;
	mkb_result result = MKB_OK;
	struct window window;

	if (!is_kept) {
		result = request->offset == 0 ? make_token(exchange, request) : MKB_ERR_REPLACED;
	}
	if (result != MKB_OK) {
		return result;
	}
	if (!zcbor_tstr_put_lit(reply, "gap") ||
	    !zcbor_uint32_put(reply, (uint32_t)exchange->gap)) {
		return MKB_ERR_WRITE;
	}
	if ((result = open_chunk(reply, &window, request->offset, exchange->size)) != MKB_OK) {
		return result;
	}
	(void)write_window(&window, exchange->buffer, exchange->size);
	return close_chunk(reply, &window);
}

mkb_result mkb_exchange_answer(struct mkb_exchange *exchange, enum mkb_command command,
			       zcbor_state_t *request, zcbor_state_t *reply)
{
	const zcbor_state_t before = *reply;
	struct request fields = {0};
	mkb_result result = MKB_ERR_REQUEST;

	if (parse(request, &fields)) {
		result = command == MKB_COMMAND_OFFER ? offer(exchange, &fields, reply)
						      : sign(exchange, &fields, reply);
	}
	if (result != MKB_OK) {
		*reply = before;
	}
	return result;
}

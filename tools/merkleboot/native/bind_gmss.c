/* SPDX-License-Identifier: Apache-2.0 */

/* The device's signer, as functions from one state to the next. */

#include "bind.h"

#include <string.h>

#include "sign/gmss.h"
#include "sign/gmss_hash.h"
#include "store/journal.h"

static bool succeeded(mkb_result result)
{
	return require(result == MKB_OK, mkb_signer_result_text(result));
}

/* Returns `object` after success; otherwise drops it and raises. */
static PyObject *finish(PyObject *object, mkb_result result)
{
	if (!succeeded(result)) {
		Py_CLEAR(object);
	}
	return object;
}

/* Checks a state, and returns a copy to work on, or NULL. */
static PyObject *copy_state(struct bytes given, uint8_t **state)
{
	PyObject *copy;

	if (!require(mkb_gmss_check(given.data, (size_t)given.size), "its state is malformed")) {
		return NULL;
	}
	copy = new_bytes((size_t)given.size, state);
	if (copy != NULL) {
		memcpy(*state, given.data, (size_t)given.size);
	}
	return copy;
}

static bool can_sign(const uint8_t *state)
{
	return require(mkb_gmss_is_ready(state) && !mkb_gmss_is_exhausted(state),
		       "its state cannot sign");
}

static bool parse_type(const char *name, struct mkb_gmss_type *type, struct mkb_gmss_sizes *sizes)
{
	return succeeded(mkb_gmss_parse_type(type, name)) &&
	       succeeded(mkb_gmss_get_sizes(type, sizes));
}

static PyObject *get_sizes(PyObject *self, PyObject *args)
{
	struct mkb_gmss_sizes sizes;
	struct mkb_gmss_type type;
	const char *name;

	if (!PyArg_ParseTuple(args, "s", &name) || !parse_type(name, &type, &sizes)) {
		return NULL;
	}
	return Py_BuildValue("IIII", sizes.state, sizes.signature, sizes.upper, sizes.public_key);
}

static PyObject *seed(PyObject *self, PyObject *args)
{
	struct mkb_gmss_sizes sizes;
	struct mkb_gmss_type type;
	struct bytes entropy;
	const char *name;
	PyObject *result;
	uint8_t *state;

	if (!PyArg_ParseTuple(args, "sy#", &name, BYTES(entropy)) ||
	    !parse_type(name, &type, &sizes) ||
	    !require(entropy.size == MKB_GMSS_SEED_SIZE, "malformed seed")) {
		return NULL;
	}
	result = new_bytes(sizes.state, &state);
	if (result != NULL) {
		mkb_gmss_seed(state, &type, entropy.data);
	}
	return result;
}

static PyObject *grow(PyObject *self, PyObject *args)
{
	PyThreadState *thread;
	unsigned int hashes;
	struct bytes given;
	mkb_result result;
	uint8_t *state;
	PyObject *next;

	if (!PyArg_ParseTuple(args, "y#I", BYTES(given), &hashes) ||
	    (next = copy_state(given, &state)) == NULL) {
		return NULL;
	}
	thread = PyEval_SaveThread();
	result = mkb_gmss_grow(state, hashes);
	PyEval_RestoreThread(thread);
	return finish(next, result == MKB_ERR_UNFINISHED ? MKB_OK : result);
}

static PyObject *describe(PyObject *self, PyObject *args)
{
	uint8_t key[MKB_GMSS_MAX_KEY_SIZE];
	struct bytes state;
	Py_ssize_t size;

	if (!PyArg_ParseTuple(args, "y#", BYTES(state)) ||
	    !require(mkb_gmss_check(state.data, (size_t)state.size), "its state is malformed")) {
		return NULL;
	}
	size = (Py_ssize_t)mkb_gmss_public_key(state.data, key);
	return Py_BuildValue("y#y#N", key, size, mkb_gmss_index(state.data)->bytes,
			     (Py_ssize_t)sizeof(struct mkb_count),
			     PyBool_FromLong(mkb_gmss_is_ready(state.data)));
}

static int append(void *cursor, const uint8_t *data, size_t size)
{
	memcpy(*(uint8_t **)cursor, data, size);
	*(uint8_t **)cursor += size;
	return 0;
}

static mkb_result sign_and_advance(uint8_t *state, struct bytes message, uint8_t *signature)
{
	const struct mkb_source source = {mkb_read_memory, message.data, 0, (uint32_t)message.size};
	const struct mkb_sink sink = {append, &signature};
	uint8_t digest[32];

	if (!mkb_gmss_digest(state, &source, digest) || !mkb_gmss_write_upper(state, &sink) ||
	    !mkb_gmss_write_lower(state, digest, &sink)) {
		return MKB_ERR_HASH;
	}
	return mkb_gmss_advance(state);
}

static PyObject *sign(PyObject *self, PyObject *args)
{
	PyObject *next, *signature = NULL, *pair = NULL;
	struct bytes given, message;
	struct mkb_gmss_sizes sizes;
	uint8_t *state, *out;

	if (!PyArg_ParseTuple(args, "y#y#", BYTES(given), BYTES(message)) ||
	    !require((uint64_t)message.size <= UINT32_MAX, "more than 4 GiB") ||
	    (next = copy_state(given, &state)) == NULL) {
		return NULL;
	}
	if (can_sign(state) && succeeded(mkb_gmss_get_sizes(mkb_gmss_type_of(state), &sizes)) &&
	    (signature = new_bytes(sizes.signature, &out)) != NULL &&
	    succeeded(sign_and_advance(state, message, out))) {
		pair = PyTuple_Pack(2, signature, next);
	}
	Py_XDECREF(signature);
	Py_DECREF(next);
	return pair;
}

static PyObject *skip(PyObject *self, PyObject *args)
{
	struct bytes given, index;
	struct mkb_count target;
	PyThreadState *thread;
	mkb_result result;
	uint8_t *state;
	PyObject *next;

	if (!PyArg_ParseTuple(args, "y#y#", BYTES(given), BYTES(index)) ||
	    !require(index.size == sizeof(target.bytes), "malformed index") ||
	    (next = copy_state(given, &state)) == NULL) {
		return NULL;
	}
	memcpy(target.bytes, index.data, sizeof(target.bytes));
	thread = PyEval_SaveThread();
	result = mkb_gmss_skip(state, &target);
	PyEval_RestoreThread(thread);
	return finish(next, result);
}

static PyObject *upper_leaf(PyObject *self, PyObject *args)
{
	uint32_t budget = MKB_GMSS_UNLIMITED;
	struct mkb_gmss_work work = {0};
	uint8_t leaf[MKB_SHA256_SIZE];
	struct mkb_lms_key key;
	struct bytes raw, link;

	if (!PyArg_ParseTuple(args, "y#y#", BYTES(raw), BYTES(link)) ||
	    !require(raw.size >= MKB_LMS_TYPES_SIZE &&
			     mkb_lms_parse_key(&key, &mkb_gmss_winternitz, raw.data) &&
			     (size_t)raw.size == mkb_lms_key_size(&key) &&
			     link.size == mkb_lms_signature_size(&key) + raw.size,
		     "malformed link") ||
	    /* Without a seed, the walk only reads the link. */
	    !require(mkb_gmss_walk_verify(&work, &key, (uint8_t *)link.data, leaf, &budget),
		     "malformed link")) {
		return NULL;
	}
	return PyBytes_FromStringAndSize((const char *)leaf, key.ots.n);
}

/* A partition in memory. */
struct partition {
	uint8_t *bytes;
	const struct mkb_flash *flash;
};

static int read_partition(void *context, uint32_t offset, void *buffer, size_t size)
{
	memcpy(buffer, ((struct partition *)context)->bytes + offset, size);
	return 0;
}

static int write_partition(void *context, uint32_t offset, const void *data, size_t size)
{
	memcpy(((struct partition *)context)->bytes + offset, data, size);
	return 0;
}

static int erase_partition(void *context, uint32_t offset)
{
	const struct partition *partition = context;

	memset(partition->bytes + offset, partition->flash->erased_value,
	       partition->flash->sector_size);
	return 0;
}

static PyObject *provision(PyObject *self, PyObject *args)
{
	struct partition partition;
	struct mkb_signer signer = {
		.flash = {read_partition, write_partition, erase_partition, &partition},
	};
	struct mkb_flash *flash = &signer.flash;
	PyObject *copy, *image = NULL;
	struct bytes given;
	uint64_t size;

	if (!PyArg_ParseTuple(args, "y#IIbb", BYTES(given), &flash->sector_size,
			      &flash->sector_count, &flash->write_size, &flash->erased_value) ||
	    (copy = copy_state(given, &signer.memory)) == NULL) {
		return NULL;
	}
	signer.memory_size = (size_t)given.size;
	partition.flash = flash;
	size = (uint64_t)flash->sector_size * flash->sector_count;
	if (can_sign(signer.memory) && require(size <= INT32_MAX, "more than 2 GiB") &&
	    (image = new_bytes((size_t)size, &partition.bytes)) != NULL) {
		memset(partition.bytes, flash->erased_value, (size_t)size);
		image = finish(image, mkb_signer_provision(&signer));
	}
	Py_DECREF(copy);
	return image;
}

static PyObject *misfit(PyObject *self, PyObject *args)
{
	struct mkb_flash flash = {0};
	struct mkb_gmss_sizes sizes;
	struct mkb_gmss_type type;
	const char *name;
	mkb_result result;

	if (!PyArg_ParseTuple(args, "sIIbb", &name, &flash.sector_size, &flash.sector_count,
			      &flash.write_size, &flash.erased_value) ||
	    !parse_type(name, &type, &sizes)) {
		return NULL;
	}
	result = mkb_journal_fit(&flash, sizes.state);
	if (result == MKB_OK) {
		Py_RETURN_NONE;
	}
	return PyUnicode_FromString(result == MKB_ERR_GEOMETRY ? "geometry" : "size");
}

PyMethodDef gmss_methods[] = {
	{"gmss_sizes", get_sizes, METH_VARARGS, NULL},
	{"gmss_seed", seed, METH_VARARGS, NULL},
	{"gmss_grow", grow, METH_VARARGS, NULL},
	{"gmss_describe", describe, METH_VARARGS, NULL},
	{"gmss_sign", sign, METH_VARARGS, NULL},
	{"gmss_upper_leaf", upper_leaf, METH_VARARGS, NULL},
	{"gmss_skip", skip, METH_VARARGS, NULL},
	{"gmss_provision", provision, METH_VARARGS, NULL},
	{"gmss_misfit", misfit, METH_VARARGS, NULL},
	{NULL, NULL, 0, NULL},
};

/* SPDX-License-Identifier: Apache-2.0 */

/* What the files of merkleboot._native share. _native.pyi describes each of its functions. */

#ifndef MKB_NATIVE_BIND_H_
#define MKB_NATIVE_BIND_H_

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "verify/scheme.h"

/* The two results of a "y#" argument. */
struct bytes {
	const uint8_t *data;
	Py_ssize_t size;
};

#define BYTES(b) &(b).data, &(b).size

static inline bool require(bool condition, const char *message)
{
	if (!condition) {
		PyErr_SetString(PyExc_ValueError, message);
	}
	return condition;
}

static inline bool require_leaves(long first, long count, unsigned int height)
{
	return require(first >= 0 && count >= 0 && count <= (1L << height) - first,
		       "leaf out of range");
}

/* Returns a new bytes object, or NULL, and sets `contents` to where it is to be filled in. */
static inline PyObject *new_bytes(size_t size, uint8_t **contents)
{
	PyObject *object = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);

	*contents = object == NULL ? NULL : (uint8_t *)PyBytes_AsString(object);
	return object;
}

/* Returns `object` if it was filled in; otherwise drops it and raises. */
static inline PyObject *finish_bytes(PyObject *object, bool ok)
{
	if (object != NULL && !require(ok, "signing failed")) {
		Py_CLEAR(object);
	}
	return object;
}

bool get_source(struct mkb_source *source, struct bytes bytes);

/* Sets `hash` to the enum mkb_image_hash that gives digests of this size. */
bool find_hash(uint8_t *hash, struct bytes digest);

/* An "O&" converter from (the scheme's number, raw public key) to struct mkb_key. */
int to_key(PyObject *pair, void *key);

/* An "O&" converter from (layer, number) to struct mkb_xmss_tree. */
int to_tree(PyObject *pair, void *result);

extern PyMethodDef xmss_methods[], lms_methods[], gmss_methods[], slh_dsa_methods[], boot_methods[];

#endif /* MKB_NATIVE_BIND_H_ */

/* SPDX-License-Identifier: Apache-2.0 */

#include "bind.h"

#include "host/lms_sign.h"

struct signer {
	struct mkb_lms_key key;
	const uint8_t *seed;
};

/* An "O&" converter from (key, secret) to struct signer. */
static int to_signer(PyObject *pair, void *result)
{
	struct signer *signer = result;
	const struct mkb_encoding *encoding;
	struct bytes secret;
	struct mkb_key key;

	if (!PyArg_ParseTuple(pair, "O&y#", to_key, &key, BYTES(secret))) {
		return false;
	}
	signer->seed = secret.data;
	encoding = key.scheme == &mkb_zots ? &mkb_znaf : &mkb_winternitz;
	return require(key.size >= MKB_LMS_TYPES_SIZE &&
			       mkb_lms_parse_key(&signer->key, encoding, key.raw) &&
			       key.size == mkb_lms_key_size(&signer->key),
		       "malformed public key") &&
	       require(secret.size == signer->key.ots.n, "malformed secret");
}

static PyObject *leaves(PyObject *self, PyObject *args)
{
	struct signer signer;
	long first, count;
	PyObject *result;
	bool ok = false;
	uint8_t *out;

	if (!PyArg_ParseTuple(args, "O&ll", to_signer, &signer, &first, &count) ||
	    !require_leaves(first, count, signer.key.height)) {
		return NULL;
	}
	result = new_bytes((size_t)count * signer.key.ots.n, &out);
	if (result != NULL) {
		PyThreadState *thread = PyEval_SaveThread();

		ok = mkb_lms_leaves(&signer.key, signer.seed, (uint32_t)first, (uint32_t)count,
				    out);
		PyEval_RestoreThread(thread);
	}
	return finish_bytes(result, ok);
}

static PyObject *parents(PyObject *self, PyObject *args)
{
	unsigned int height, first;
	struct bytes children;
	struct signer signer;
	PyObject *result;
	uint32_t count;
	uint8_t *out;

	if (!PyArg_ParseTuple(args, "O&IIy#", to_signer, &signer, &height, &first,
			      BYTES(children)) ||
	    !require(height < signer.key.height, "height out of range") ||
	    !require(children.size % (2 * signer.key.ots.n) == 0, "not pairs of nodes")) {
		return NULL;
	}
	count = (uint32_t)(children.size / (2 * signer.key.ots.n));
	result = new_bytes((size_t)children.size / 2, &out);
	return finish_bytes(result, result != NULL && mkb_lms_parents(&signer.key, height, first,
								      count, children.data, out));
}

static PyObject *search(PyObject *self, PyObject *args)
{
	struct bytes randomizer, message;
	uint8_t found[MKB_SHA256_SIZE];
	PyThreadState *thread;
	struct signer signer;
	struct mkb_try best;
	unsigned int count;
	long leaf;

	if (!PyArg_ParseTuple(args, "O&ly#y#I", to_signer, &signer, &leaf, BYTES(randomizer),
			      BYTES(message), &count) ||
	    !require_leaves(leaf, 1, signer.key.height) ||
	    !require(randomizer.size == signer.key.ots.n, "malformed randomizer")) {
		return NULL;
	}
	thread = PyEval_SaveThread();
	mkb_lms_search(&signer.key, (uint32_t)leaf, randomizer.data, message.data,
		       (size_t)message.size, count, &best);
	PyEval_RestoreThread(thread);
	if (best.steps == MKB_SEARCH_NONE) {
		Py_RETURN_NONE;
	}
	mkb_copy(found, randomizer.data, signer.key.ots.n);
	mkb_put_be32(found + MKB_LMS_COUNTER_OFFSET, (uint32_t)best.counter);
	return Py_BuildValue("Iy#", best.steps, found, randomizer.size);
}

static PyObject *sign(PyObject *self, PyObject *args)
{
	struct bytes randomizer, message;
	struct signer signer;
	PyObject *result;
	uint8_t *out;
	long leaf;

	if (!PyArg_ParseTuple(args, "O&ly#y#", to_signer, &signer, &leaf, BYTES(randomizer),
			      BYTES(message)) ||
	    !require_leaves(leaf, 1, signer.key.height) ||
	    !require(randomizer.size == signer.key.ots.n, "malformed randomizer")) {
		return NULL;
	}
	result = new_bytes(mkb_lms_one_time_size(&signer.key), &out);
	return finish_bytes(result,
			    result != NULL && mkb_lms_sign(&signer.key, signer.seed, (uint32_t)leaf,
							   randomizer.data, message.data,
							   (size_t)message.size, out));
}

PyMethodDef lms_methods[] = {
	{"lms_leaves", leaves, METH_VARARGS, NULL},
	{"lms_parents", parents, METH_VARARGS, NULL},
	{"lms_search", search, METH_VARARGS, NULL},
	{"lms_sign", sign, METH_VARARGS, NULL},
	{NULL, NULL, 0, NULL},
};

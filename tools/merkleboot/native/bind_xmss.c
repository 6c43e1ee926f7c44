/* SPDX-License-Identifier: Apache-2.0 */

#include "bind.h"

#include "host/xmss_sign.h"

int to_tree(PyObject *pair, void *result)
{
	unsigned long long number;
	unsigned int layer;

	if (!PyArg_ParseTuple(pair, "IK", &layer, &number)) {
		return false;
	}
	*(struct mkb_xmss_tree *)result = (struct mkb_xmss_tree){number, layer};
	return true;
}

/* An "O&" converter from (key, secret) to struct mkb_xmss_signer. */
static int to_signer(PyObject *pair, void *result)
{
	struct mkb_xmss_signer *signer = result;
	struct bytes secret;
	struct mkb_key key;

	if (!PyArg_ParseTuple(pair, "O&y#", to_key, &key, BYTES(secret))) {
		return false;
	}
	signer->secret = secret.data;
	return require(mkb_xmss_parse_key(&signer->key, &key), "malformed public key") &&
	       require(secret.size == 8 * signer->key.words, "malformed secret");
}

static bool require_index(const struct mkb_xmss_key *key, unsigned long long index)
{
	return require(index >> key->height * key->layers == 0, "leaf out of range");
}

static PyObject *leaves(PyObject *self, PyObject *args)
{
	struct mkb_xmss_signer signer;
	struct mkb_xmss_tree tree;
	long first, count;
	PyObject *result;
	uint8_t *out;

	if (!PyArg_ParseTuple(args, "O&O&ll", to_signer, &signer, to_tree, &tree, &first, &count) ||
	    !require_leaves(first, count, signer.key.height)) {
		return NULL;
	}
	result = new_bytes((size_t)count * 4 * signer.key.words, &out);
	if (result != NULL) {
		PyThreadState *thread = PyEval_SaveThread();

		mkb_xmss_leaves(&signer, tree, (uint32_t)first, (uint32_t)count, out);
		PyEval_RestoreThread(thread);
	}
	return result;
}

static PyObject *parents(PyObject *self, PyObject *args)
{
	struct mkb_xmss_signer signer;
	struct mkb_xmss_tree tree;
	unsigned int height, first;
	struct bytes children;
	PyObject *result;
	uint8_t *out;

	if (!PyArg_ParseTuple(args, "O&O&IIy#", to_signer, &signer, to_tree, &tree, &height, &first,
			      BYTES(children)) ||
	    !require(children.size % (8 * signer.key.words) == 0, "not pairs of nodes")) {
		return NULL;
	}
	result = new_bytes((size_t)children.size / 2, &out);
	if (result != NULL) {
		mkb_xmss_parents(&signer.key, tree, height, first,
				 (uint32_t)(children.size / (8 * signer.key.words)), children.data,
				 out);
	}
	return result;
}

static PyObject *search(PyObject *self, PyObject *args)
{
	unsigned long long index, first, count;
	struct mkb_xmss_signer signer;
	PyThreadState *thread;
	struct bytes digest;
	struct mkb_try best;
	bool ok;

	if (!PyArg_ParseTuple(args, "O&Ky#KK", to_signer, &signer, &index, BYTES(digest), &first,
			      &count) ||
	    !require_index(&signer.key, index) || !require(digest.size % 4 == 0, "not a digest")) {
		return NULL;
	}
	thread = PyEval_SaveThread();
	ok = mkb_xmss_search(&signer, index, digest.data, (size_t)digest.size, first, count, &best);
	PyEval_RestoreThread(thread);
	if (!require(ok, "signing failed")) {
		return NULL;
	}
	return Py_BuildValue("IK", best.steps, (unsigned long long)best.counter);
}

static PyObject *sign(PyObject *self, PyObject *args)
{
	struct mkb_xmss_signer signer;
	unsigned long long index;
	struct bytes message;
	PyObject *result;
	uint8_t *out;

	if (!PyArg_ParseTuple(args, "O&Ky#", to_signer, &signer, &index, BYTES(message)) ||
	    !require_index(&signer.key, index)) {
		return NULL;
	}
	result = new_bytes(signer.key.index_size + 4U * signer.key.words +
				   mkb_xmss_one_time_size(&signer.key),
			   &out);
	return finish_bytes(result, result != NULL && mkb_xmss_sign(&signer, index, message.data,
								    (size_t)message.size, out));
}

static PyObject *sign_root(PyObject *self, PyObject *args)
{
	uint8_t implied[MKB_SHA256_SIZE];
	struct mkb_xmss_signer signer;
	struct mkb_xmss_tree tree;
	PyObject *signature;
	struct bytes root;
	uint8_t *out;
	long leaf;

	if (!PyArg_ParseTuple(args, "O&O&ly#", to_signer, &signer, to_tree, &tree, &leaf,
			      BYTES(root)) ||
	    !require_leaves(leaf, 1, signer.key.height) ||
	    !require(root.size == 4 * signer.key.words, "not a node")) {
		return NULL;
	}
	signature = new_bytes(mkb_xmss_one_time_size(&signer.key), &out);
	if (signature == NULL) {
		return NULL;
	}
	mkb_xmss_sign_node(&signer, tree, (uint32_t)leaf, root.data, out);
	mkb_xmss_implied_leaf(&signer.key, tree, (uint32_t)leaf, root.data, out, implied);
	return Py_BuildValue("Ny#", signature, implied, root.size);
}

PyMethodDef xmss_methods[] = {
	{"xmss_leaves", leaves, METH_VARARGS, NULL},
	{"xmss_parents", parents, METH_VARARGS, NULL},
	{"xmss_search", search, METH_VARARGS, NULL},
	{"xmss_sign", sign, METH_VARARGS, NULL},
	{"xmss_sign_root", sign_root, METH_VARARGS, NULL},
	{NULL, NULL, 0, NULL},
};

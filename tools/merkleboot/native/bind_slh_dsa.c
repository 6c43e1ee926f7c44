/* SPDX-License-Identifier: Apache-2.0 */

#include "bind.h"

#include "host/slh_dsa_sign.h"

#define N MKB_SLH_DSA_N

/* An "O&" converter from (key, secret) to struct mkb_slh_dsa_signer. */
static int to_signer(PyObject *pair, void *result)
{
	struct mkb_slh_dsa_signer *signer = result;
	struct bytes secret;
	struct mkb_key key;

	if (!PyArg_ParseTuple(pair, "O&y#", to_key, &key, BYTES(secret))) {
		return false;
	}
	signer->secret = secret.data;
	return require(mkb_slh_dsa_parse_key(&signer->key, &key), "malformed public key") &&
	       require(secret.size == MKB_SLH_DSA_SECRET_SIZE, "malformed secret");
}

static PyObject *choose(PyObject *self, PyObject *args)
{
	uint8_t randomizer[MKB_SHA256_SIZE];
	struct mkb_slh_dsa_signer signer;
	struct mkb_slh_dsa_choice choice;
	PyObject *fors_leaves;
	struct bytes message;

	if (!PyArg_ParseTuple(args, "O&y#", to_signer, &signer, BYTES(message)) ||
	    !require(mkb_slh_dsa_randomizer(&signer, message.data, (size_t)message.size,
					    randomizer) &&
			     mkb_slh_dsa_choose(&choice, &signer.key, randomizer, message.data,
						(size_t)message.size),
		     "signing failed")) {
		return NULL;
	}
	fors_leaves = PyList_New(signer.key.fors_trees);
	for (unsigned int i = 0; fors_leaves != NULL && i < signer.key.fors_trees; i++) {
		PyObject *leaf = PyLong_FromLong(mkb_slh_dsa_fors_leaf(&choice, &signer.key, i));

		if (leaf == NULL || PyList_SetItem(fors_leaves, i, leaf) != 0) {
			Py_CLEAR(fors_leaves);
		}
	}
	return Py_BuildValue("y#KIN", randomizer, (Py_ssize_t)N, (unsigned long long)choice.tree,
			     choice.leaf, fors_leaves);
}

static PyObject *leaves(PyObject *self, PyObject *args)
{
	struct mkb_slh_dsa_signer signer;
	struct mkb_xmss_tree tree;
	long first, count;
	PyObject *result;
	uint8_t *out;

	if (!PyArg_ParseTuple(args, "O&O&ll", to_signer, &signer, to_tree, &tree, &first, &count) ||
	    !require_leaves(first, count, signer.key.height)) {
		return NULL;
	}
	result = new_bytes((size_t)count * N, &out);
	if (result != NULL) {
		PyThreadState *thread = PyEval_SaveThread();

		mkb_slh_dsa_leaves(&signer, tree, (unsigned int)first, (unsigned int)count, out);
		PyEval_RestoreThread(thread);
	}
	return result;
}

static PyObject *parents(PyObject *self, PyObject *args)
{
	struct mkb_slh_dsa_signer signer;
	struct mkb_xmss_tree tree;
	struct bytes children;
	unsigned int height;
	PyObject *result;
	uint8_t *out;
	long first;

	if (!PyArg_ParseTuple(args, "O&O&Ily#", to_signer, &signer, to_tree, &tree, &height, &first,
			      BYTES(children)) ||
	    !require(height < signer.key.height, "height out of range") ||
	    !require(children.size % (2 * N) == 0, "not pairs of nodes") ||
	    !require_leaves(first, children.size / (2 * N), signer.key.height - height - 1)) {
		return NULL;
	}
	result = new_bytes((size_t)children.size / 2, &out);
	if (result != NULL) {
		mkb_slh_dsa_parents(&signer, tree, height, (unsigned int)first,
				    (unsigned int)(children.size / (2 * N)), children.data, out);
	}
	return result;
}

static PyObject *sign_root(PyObject *self, PyObject *args)
{
	struct mkb_slh_dsa_signer signer;
	struct mkb_xmss_tree tree;
	struct bytes root;
	PyObject *result;
	uint8_t *out;
	long leaf;

	if (!PyArg_ParseTuple(args, "O&O&ly#", to_signer, &signer, to_tree, &tree, &leaf,
			      BYTES(root)) ||
	    !require_leaves(leaf, 1, signer.key.height) || !require(root.size == N, "not a node")) {
		return NULL;
	}
	result = new_bytes(MKB_SLH_DSA_CHAINS * N, &out);
	if (result != NULL) {
		mkb_slh_dsa_sign_root(&signer, tree, (unsigned int)leaf, root.data, out);
	}
	return result;
}

static PyObject *fors_tree(PyObject *self, PyObject *args)
{
	struct mkb_slh_dsa_signer signer;
	struct mkb_xmss_tree tree;
	unsigned int fors_leaf;
	PyObject *result;
	uint8_t *scratch;
	uint8_t *out;
	long leaf;

	if (!PyArg_ParseTuple(args, "O&O&lI", to_signer, &signer, to_tree, &tree, &leaf,
			      &fors_leaf) ||
	    !require_leaves(leaf, 1, signer.key.height) ||
	    !require(fors_leaf >> signer.key.fors_height < signer.key.fors_trees,
		     "leaf out of range")) {
		return NULL;
	}
	scratch = PyMem_Malloc((size_t)N << signer.key.fors_height);
	if (scratch == NULL) {
		return PyErr_NoMemory();
	}
	result = new_bytes(N * (signer.key.fors_height + 2U), &out);
	if (result != NULL) {
		PyThreadState *thread = PyEval_SaveThread();

		mkb_slh_dsa_fors_tree(&signer, tree, (unsigned int)leaf, fors_leaf, scratch, out);
		PyEval_RestoreThread(thread);
	}
	PyMem_Free(scratch);
	return result;
}

static PyObject *fors_key(PyObject *self, PyObject *args)
{
	struct mkb_slh_dsa_signer signer;
	struct mkb_xmss_tree tree;
	struct bytes roots;
	uint8_t key[N];
	long leaf;

	if (!PyArg_ParseTuple(args, "O&O&ly#", to_signer, &signer, to_tree, &tree, &leaf,
			      BYTES(roots)) ||
	    !require_leaves(leaf, 1, signer.key.height) ||
	    !require(roots.size == N * signer.key.fors_trees, "not a root for each tree")) {
		return NULL;
	}
	mkb_slh_dsa_fors_key(&signer, tree, (unsigned int)leaf, roots.data, key);
	return PyBytes_FromStringAndSize((const char *)key, N);
}

PyMethodDef slh_dsa_methods[] = {
	{"slh_dsa_choose", choose, METH_VARARGS, NULL},
	{"slh_dsa_leaves", leaves, METH_VARARGS, NULL},
	{"slh_dsa_parents", parents, METH_VARARGS, NULL},
	{"slh_dsa_sign_root", sign_root, METH_VARARGS, NULL},
	{"slh_dsa_fors_tree", fors_tree, METH_VARARGS, NULL},
	{"slh_dsa_fors_key", fors_key, METH_VARARGS, NULL},
	{NULL, NULL, 0, NULL},
};

/* SPDX-License-Identifier: Apache-2.0 */

/* merkleboot._native: Python's view of the C core. This file has verification and parsing. */

#include "bind.h"

#include "dispatch.h"
#include "image/compressed.h"
#include "image/slot.h"

bool get_source(struct mkb_source *source, struct bytes bytes)
{
	*source = (struct mkb_source){mkb_read_memory, bytes.data, 0, (uint32_t)bytes.size};
	return require((uint64_t)bytes.size <= UINT32_MAX, "more than 4 GiB");
}

int to_key(PyObject *pair, void *key)
{
	static const struct mkb_scheme *const schemes[] = {
		&mkb_xmss, &mkb_xmssmt,       &mkb_lms,          &mkb_hss,
		&mkb_zots, &mkb_slh_dsa_128s, &mkb_slh_dsa_128f,
	};
	struct bytes raw;
	int number;

	if (!PyArg_ParseTuple(pair, "iy#", &number, BYTES(raw))) {
		return false;
	}
	for (size_t i = 0; i < sizeof(schemes) / sizeof(schemes[0]); i++) {
		const int variant = schemes[i] == &mkb_slh_dsa_128f;

		if ((variant << 16 | schemes[i]->tlv) == number) {
			*(struct mkb_key *)key =
				(struct mkb_key){schemes[i], raw.data, (size_t)raw.size};
			return true;
		}
	}
	return require(false, "unknown scheme");
}

static PyObject *select_sha256(PyObject *self, PyObject *args)
{
	int allow_cpu;

	if (!PyArg_ParseTuple(args, "p", &allow_cpu)) {
		return NULL;
	}
	return PyUnicode_FromString(mkb_sha256_select(allow_cpu));
}

static PyObject *result_text(PyObject *self, PyObject *args)
{
	unsigned int result;

	if (!PyArg_ParseTuple(args, "I", &result)) {
		return NULL;
	}
	return PyUnicode_FromString(mkb_slot_result_text(result));
}

static PyObject *verify(PyObject *self, PyObject *args)
{
	struct bytes message, signature;
	struct mkb_source source;
	struct mkb_key key;

	if (!PyArg_ParseTuple(args, "O&y#y#", to_key, &key, BYTES(message), BYTES(signature)) ||
	    !get_source(&source, signature)) {
		return NULL;
	}
	return PyLong_FromUnsignedLong(
		mkb_verify(&key, message.data, (size_t)message.size, &source));
}

static PyObject *verify_image(PyObject *self, PyObject *args)
{
	struct mkb_image_header header;
	struct mkb_source slot;
	struct bytes image;
	struct mkb_key key;

	if (!PyArg_ParseTuple(args, "O&y#", to_key, &key, BYTES(image)) ||
	    !get_source(&slot, image)) {
		return NULL;
	}
	return PyLong_FromUnsignedLong(mkb_image_verify(&slot, &key, 1, &header));
}

/* As an upgrade for a slot of any size. */
static mkb_result verify_compressed(const struct mkb_source *slot, uint8_t *message,
				    const struct mkb_key_table *table)
{
	const struct mkb_slot_id id = {0, MKB_SECONDARY};
	const uint32_t first_image = 1;
	struct mkb_image_state state = {0};
	const struct mkb_bootloader boot = {.keys = table->keys,
					    .key_images = &first_image,
					    .key_count = table->count,
					    .images = &state,
					    .image_count = 1,
					    .hash = table->hash};

	return mkb_compressed_verify(&boot, id, slot, slot->context, message, UINT32_MAX,
				     &state.claims);
}

bool find_hash(uint8_t *hash, struct bytes digest)
{
	for (*hash = MKB_IMAGE_SHA256; *hash <= MKB_IMAGE_SHA512; ++*hash) {
		if ((size_t)digest.size == MKB_DIGEST_SIZE(*hash)) {
			return true;
		}
	}
	return require(false, "not a digest");
}

static PyObject *authenticate(PyObject *self, PyObject *args)
{
	uint8_t message[MKB_MESSAGE_SIZE(MKB_IMAGE_SHA512)];
	struct mkb_key_claims claims;
	struct mkb_image_header header;
	struct bytes image, digest;
	struct mkb_source slot;
	struct mkb_key key = {0};
	struct mkb_key_table table = {.keys = &key};

	if (!PyArg_ParseTuple(args, "y#y#|O&", BYTES(image), BYTES(digest), to_key, &key) ||
	    !get_source(&slot, image) || !find_hash(&table.hash, digest)) {
		return NULL;
	}
	if (slot.size < MKB_IMAGE_HEADER_SIZE ||
	    mkb_image_parse_header(&header, image.data, slot.size) != MKB_OK) {
		return PyLong_FromUnsignedLong(MKB_ERR_FORMAT);
	}
	mkb_copy(message, digest.data, (size_t)digest.size);
	table.count = key.scheme != NULL;
	return PyLong_FromUnsignedLong(
		(header.flags & MKB_FLAGS_COMPRESSED) != 0
			? verify_compressed(&slot, message, &table)
			: mkb_policy_verify(&slot, &header, message, &table, &claims));
}

static PyObject *list_tlvs(PyObject *self, PyObject *args)
{
	struct mkb_image_header header;
	struct mkb_tlv_cursor tlv;
	struct mkb_source slot;
	struct bytes image;
	int protected_area;
	PyObject *list;

	if (!PyArg_ParseTuple(args, "y#p", BYTES(image), &protected_area) ||
	    !get_source(&slot, image) ||
	    !require(slot.size >= MKB_IMAGE_HEADER_SIZE &&
			     mkb_image_parse_header(&header, image.data, slot.size) == MKB_OK,
		     "its header is cut short, or its sizes pass the end of the file") ||
	    !require(mkb_tlv_open(&tlv, &slot, &header, protected_area) == MKB_OK,
		     "a TLV area is missing or cut short")) {
		return NULL;
	}
	list = PyList_New(0);
	while (list != NULL && tlv.next != tlv.end) {
		PyObject *item = NULL;

		if (require(mkb_tlv_next(&tlv, &slot) == MKB_OK, "a TLV overruns its area")) {
			item = Py_BuildValue("iy#", tlv.type, image.data + tlv.value,
					     (Py_ssize_t)tlv.size);
		}
		if (item == NULL || PyList_Append(list, item) != 0) {
			Py_CLEAR(list);
		}
		Py_XDECREF(item);
	}
	return list;
}

static PyMethodDef methods[] = {
	{"select_sha256", select_sha256, METH_VARARGS, NULL},
	{"result_text", result_text, METH_VARARGS, NULL},
	{"verify", verify, METH_VARARGS, NULL},
	{"verify_image", verify_image, METH_VARARGS, NULL},
	{"authenticate", authenticate, METH_VARARGS, NULL},
	{"list_tlvs", list_tlvs, METH_VARARGS, NULL},
	{NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
	.m_base = PyModuleDef_HEAD_INIT,
	.m_name = "merkleboot._native",
	.m_size = -1,
	.m_methods = methods,
};

PyMODINIT_FUNC PyInit__native(void)
{
	PyObject *module = PyModule_Create(&definition);

	(void)mkb_sha256_select(true);
	if (module != NULL &&
	    (PyModule_AddFunctions(module, xmss_methods) != 0 ||
	     PyModule_AddFunctions(module, lms_methods) != 0 ||
	     PyModule_AddFunctions(module, gmss_methods) != 0 ||
	     PyModule_AddFunctions(module, slh_dsa_methods) != 0 ||
	     PyModule_AddFunctions(module, boot_methods) != 0 ||
	     PyModule_AddIntConstant(module, "OK", MKB_OK) != 0 ||
	     PyModule_AddIntConstant(module, "INVALID_SIGNATURE", MKB_ERR_SIGNATURE) != 0 ||
	     PyModule_AddIntConstant(module, "DIGEST", MKB_ERR_DIGEST) != 0 ||
	     PyModule_AddIntConstant(module, "PLACEMENT", MKB_ERR_PLACEMENT) != 0 ||
	     PyModule_AddIntConstant(module, "REVOCATION", MKB_ERR_REVOCATION) != 0 ||
	     PyModule_AddIntConstant(module, "RAM_COPY", MKB_ERR_RAM_COPY) != 0 ||
	     PyModule_AddIntConstant(module, "UNSIGNED", MKB_ERR_UNSIGNED) != 0)) {
		Py_CLEAR(module);
	}
	return module;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* A whole bootloader's verdict, through the calls that mcuboot/validate.c makes. */

#include "bind.h"

#include "image/compressed.h"
#include "image/ram.h"
#include "image/slot.h"

/* A key's images are the bits of a uint32_t. */
#define MAX_IMAGES 32

/* An image that lies at `address`, in memory that is otherwise erased. */
struct memory {
	struct bytes image;
	uint32_t address;
};

static int read_loaded(const void *context, uint32_t address, void *buffer, size_t size)
{
	const struct memory *memory = context;

	for (size_t i = 0; i < size; i++) {
		const uint32_t at = address + (uint32_t)i - memory->address;

		((uint8_t *)buffer)[i] =
			at < (size_t)memory->image.size ? memory->image.data[at] : 0xFF;
	}
	return 0;
}

static bool get_keys(struct mkb_key keys[MKB_MAX_KEYS], uint32_t images[MKB_MAX_KEYS],
		     PyObject *table)
{
	bool ok = require(PyTuple_Size(table) <= (Py_ssize_t)MKB_MAX_KEYS, "too many keys");

	for (Py_ssize_t i = 0; ok && i < PyTuple_Size(table); i++) {
		ok = PyArg_ParseTuple(PyTuple_GetItem(table, i), "O&I", to_key, &keys[i],
				      &images[i]);
	}
	return ok;
}

/* As the application does for stock MCUboot. */
static mkb_result verify_appendix(const struct mkb_bootloader *boot, struct mkb_slot_id id,
				  const struct mkb_source *slot, const uint8_t *raw_header,
				  uint8_t *message, struct mkb_key_claims *claims)
{
	struct mkb_image_header header;
	struct mkb_joined_image joined;
	mkb_result result = mkb_image_parse_header(&header, raw_header, slot->size);

	if (result == MKB_OK) {
		result = mkb_appendix_join(&joined, slot, &header);
	}
	return result == MKB_OK
		       ? mkb_boot_verify(boot, id, &joined.source, raw_header, message, claims)
		       : result;
}

static PyObject *boot_verify(PyObject *self, PyObject *args)
{
	uint8_t message[MKB_MESSAGE_SIZE(MKB_IMAGE_SHA512)], revoked;
	struct mkb_image_state states[MAX_IMAGES] = {0};
	struct mkb_key keys[MKB_MAX_KEYS];
	uint32_t images[MKB_MAX_KEYS], room;
	struct mkb_bootloader boot = {
		.keys = keys, .key_images = images, .images = states, .image_count = MAX_IMAGES};
	struct memory memory;
	struct mkb_source slot, ram = {read_loaded, &memory, 0, 0};
	struct mkb_key_claims claims = {0, 0};
	struct mkb_slot_id id;
	struct bytes digest;
	PyObject *table;
	int decrypts, decompresses, is_stock;
	mkb_result result;

	if (!PyArg_ParseTuple(args, "(O!bpppI(II))(bb)y#y#", &PyTuple_Type, &table, &revoked,
			      &decrypts, &decompresses, &is_stock, &room, &ram.offset, &ram.size,
			      &id.image, &id.slot, BYTES(memory.image), BYTES(digest)) ||
	    !get_keys(keys, images, table) || !get_source(&slot, memory.image) ||
	    !find_hash(&boot.hash, digest) ||
	    !require(id.image < MAX_IMAGES && id.slot < MKB_SLOTS, "no such slot") ||
	    !require(slot.size >= MKB_IMAGE_HEADER_SIZE, "no header")) {
		return NULL;
	}
	boot.key_count = (size_t)PyTuple_Size(table);
	boot.decrypts = decrypts;
	boot.form = decompresses ? MKB_FORM_INSTALLED : MKB_FORM_PLAIN;
	states[id.image].revoked[id.slot] = revoked;
	memory.address = mkb_get_le32(memory.image.data + 4);
	mkb_copy(message, digest.data, (size_t)digest.size);

	if (is_stock) {
		result = verify_appendix(&boot, id, &slot, memory.image.data, message, &claims);
	} else if (ram.size != 0) {
		result = mkb_ram_verify(&boot, id, &ram, memory.image.data, message, &claims);
	} else if (decompresses && mkb_is_compressed_upgrade(id, memory.image.data)) {
		result = mkb_compressed_verify(&boot, id, &slot, memory.image.data, message, room,
					       &claims);
	} else {
		result = mkb_boot_verify(&boot, id, &slot, memory.image.data, message, &claims);
	}
	return Py_BuildValue("IBB", result, claims.signer, claims.revokes);
}

PyMethodDef boot_methods[] = {
	{"boot_verify", boot_verify, METH_VARARGS, NULL},
	{NULL, NULL, 0, NULL},
};

/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A PKCS #11 library with one token and one key pair, kept in the folder $TEST_TOKEN:
 *
 * - 1/ and 2/ hold the public and the private object, with a file for each attribute;
 * - `pin` holds the PIN, and `logins` grows by a byte at each attempt;
 * - `mechanism` and `size` hold the one mechanism that signs, and its signatures' size;
 * - the program `sign` turns `message` into `signature`, or leaves a return value in `error`.
 */

#include <p11-kit/pkcs11.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	PUBLIC = 1,
	PRIVATE = 2
};

static CK_FLAGS session_flags;
static CK_BBOOL is_logged_in, is_signing;
static CK_ULONG matches[2], match_count;

static CK_ULONG load(const char *name, void *data, CK_ULONG size)
{
	FILE *file = fopen(name, "rb");

	if (file == NULL) {
		return CK_UNAVAILABLE_INFORMATION;
	}
	size = fread(data, 1, size, file);
	fclose(file);
	return size;
}

static CK_ULONG load_number(const char *name)
{
	CK_ULONG number = 0;

	load(name, &number, sizeof(number));
	return number;
}

static void store(const char *name, const char *mode, const void *data, CK_ULONG size)
{
	FILE *file = fopen(name, mode);

	if (file == NULL || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
		abort();
	}
}

static CK_ULONG load_attribute(CK_OBJECT_HANDLE object, CK_ULONG type, CK_BYTE value[256])
{
	char name[40];

	snprintf(name, sizeof(name), "%lu/%lx", object, type);
	return load(name, value, 256);
}

static CK_RV initialize(void *arguments)
{
	const char *folder = getenv("TEST_TOKEN");

	puts("libraries print things");
	return folder != NULL && chdir(folder) == 0 ? CKR_OK : CKR_GENERAL_ERROR;
}

static CK_RV finalize(void *reserved)
{
	return CKR_OK;
}

static CK_RV get_info(CK_INFO *info)
{
	memset(info, ' ', sizeof(*info));
	return CKR_OK;
}

static CK_RV get_slot_list(CK_BBOOL is_present, CK_SLOT_ID *slots, CK_ULONG *count)
{
	if (slots != NULL) {
		slots[0] = 7;
	}
	*count = 1;
	return CKR_OK;
}

static CK_RV get_slot_info(CK_SLOT_ID slot, CK_SLOT_INFO *info)
{
	memset(info, ' ', sizeof(*info));
	info->flags = CKF_TOKEN_PRESENT;
	return CKR_OK;
}

static CK_RV get_token_info(CK_SLOT_ID slot, CK_TOKEN_INFO *info)
{
	memset(info, ' ', sizeof(*info));
	memcpy(info->label, "small", 5);
	info->flags = CKF_TOKEN_INITIALIZED | CKF_LOGIN_REQUIRED | load_number("flags");
	return CKR_OK;
}

static CK_RV open_session(CK_SLOT_ID slot, CK_FLAGS flags, void *application, CK_NOTIFY notify,
			  CK_SESSION_HANDLE *session)
{
	session_flags = flags;
	*session = 1;
	return CKR_OK;
}

static CK_RV end(CK_SESSION_HANDLE session)
{
	return CKR_OK;
}

static CK_RV login(CK_SESSION_HANDLE session, CK_USER_TYPE user, CK_BYTE *pin, CK_ULONG size)
{
	CK_BYTE right[64];

	store("logins", "ab", ".", 1);
	if (pin == NULL) {
		is_logged_in = (load_number("flags") & CKF_PROTECTED_AUTHENTICATION_PATH) != 0;
	} else {
		fprintf(stderr, "debug: C_Login(%.*s)\n", (int)size, (const char *)pin);
		is_logged_in =
			load("pin", right, sizeof(right)) == size && !memcmp(pin, right, size);
	}
	return is_logged_in ? CKR_OK : CKR_PIN_INCORRECT;
}

static CK_RV find_objects_init(CK_SESSION_HANDLE session, CK_ATTRIBUTE *wanted, CK_ULONG count)
{
	match_count = 0;
	for (CK_OBJECT_HANDLE object = PUBLIC; object <= PRIVATE; object++) {
		CK_BYTE value[256] = {0};
		int is_match;

		load_attribute(object, CKA_PRIVATE, value);
		is_match = is_logged_in || !value[0];
		for (CK_ULONG i = 0; i < count && is_match; i++) {
			CK_ULONG size = load_attribute(object, wanted[i].type, value);

			is_match = size == wanted[i].ulValueLen &&
				   !memcmp(value, wanted[i].pValue, size);
		}
		if (is_match) {
			matches[match_count++] = object;
		}
	}
	return CKR_OK;
}

static CK_RV find_objects(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE *found, CK_ULONG most,
			  CK_ULONG *count)
{
	for (*count = 0; *count < most && match_count > 0; ++*count) {
		found[*count] = matches[--match_count];
	}
	return CKR_OK;
}

static CK_RV get_attribute_value(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object,
				 CK_ATTRIBUTE *wanted, CK_ULONG count)
{
	CK_RV result = CKR_OK;

	for (CK_ULONG i = 0; i < count; i++) {
		CK_BYTE value[256];

		wanted[i].ulValueLen = load_attribute(object, wanted[i].type, value);
		if (wanted[i].ulValueLen == CK_UNAVAILABLE_INFORMATION) {
			result = CKR_ATTRIBUTE_TYPE_INVALID;
		} else if (wanted[i].pValue != NULL) {
			memcpy(wanted[i].pValue, value, wanted[i].ulValueLen);
		}
	}
	return result;
}

static CK_RV sign_init(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	if (!is_logged_in) {
		return CKR_USER_NOT_LOGGED_IN;
	}
	if (!(session_flags & CKF_RW_SESSION)) {
		return CKR_SESSION_READ_ONLY;
	}
	is_signing = key == PRIVATE && mechanism->mechanism == load_number("mechanism") &&
		     mechanism->pParameter == NULL;
	return is_signing ? CKR_OK : CKR_MECHANISM_INVALID;
}

static CK_RV sign(CK_SESSION_HANDLE session, CK_BYTE *message, CK_ULONG message_size,
		  CK_BYTE *signature, CK_ULONG *size)
{
	CK_ULONG room = *size;

	if (!is_signing) {
		return CKR_OPERATION_NOT_INITIALIZED;
	}
	*size = load_number("size");
	if (signature == NULL || room < *size) {
		return signature == NULL ? CKR_OK : CKR_BUFFER_TOO_SMALL;
	}
	is_signing = CK_FALSE;
	store("message", "wb", message, message_size);
	if (system("exec ./sign") != 0) {
		return load_number("error");
	}
	*size = load("signature", signature, room);
	return CKR_OK;
}

CK_RV C_GetFunctionList(CK_FUNCTION_LIST **list)
{
	static CK_FUNCTION_LIST functions = {
		.version = {2, 40},
		.C_Initialize = initialize,
		.C_Finalize = finalize,
		.C_GetInfo = get_info,
		.C_GetSlotList = get_slot_list,
		.C_GetSlotInfo = get_slot_info,
		.C_GetTokenInfo = get_token_info,
		.C_OpenSession = open_session,
		.C_CloseSession = end,
		.C_Login = login,
		.C_Logout = end,
		.C_FindObjectsInit = find_objects_init,
		.C_FindObjects = find_objects,
		.C_FindObjectsFinal = end,
		.C_GetAttributeValue = get_attribute_value,
		.C_SignInit = sign_init,
		.C_Sign = sign,
	};

	*list = &functions;
	return CKR_OK;
}

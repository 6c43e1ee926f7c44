/* SPDX-License-Identifier: Apache-2.0 */

/* Apart from mkb_result_text(), so that a bootloader does not carry these words. */

#include <merkleboot/sign.h>

const char *mkb_signer_result_text(mkb_result result)
{
	switch (result) {
	case MKB_OK:
		return "done";
	case MKB_ERR_KEY:
		return "unknown key type";
	case MKB_ERR_BLANK:
		return "no key in the partition";
	case MKB_ERR_STATE:
		return "key state is damaged, or is for another flash geometry or version";
	case MKB_ERR_FLASH:
		return "too few working flash sectors";
	case MKB_ERR_SPACE:
		return "unsupported flash geometry, or too little flash or memory for the key";
	case MKB_ERR_OCCUPIED:
		return "the partition already holds a key";
	case MKB_ERR_UNMOUNTED:
		return "no key is mounted";
	case MKB_ERR_UNFINISHED:
		return "key generation is not finished";
	case MKB_ERR_EXHAUSTED:
		return "no signatures left";
	case MKB_ERR_WRITE:
		return "could not write the signature";
	case MKB_ERR_COUNTER:
		return "key state is behind the hardware counter, or the counter failed";
	case MKB_ERR_FAULT:
		return "the signer's self-check failed";
	case MKB_ERR_LEAF:
		return "wrong upper leaf";
	case MKB_ERR_ENTROPY:
		return "no entropy from the system";
	case MKB_ERR_SEAL:
		return "the key is sealed to another secret or was altered, or the secret is "
		       "missing";
	case MKB_ERR_MEMORY:
		return "too little memory for the key";
	case MKB_ERR_PARTITION:
		return "wrong partition size: too small for the key, or not what it was written "
		       "for";
	case MKB_ERR_GEOMETRY:
		return "wrong flash geometry: unsupported, or not what the partition was written "
		       "for";
	default:
		return mkb_result_text(result);
	}
}

/* SPDX-License-Identifier: Apache-2.0 */

/* Counts what `merkleboot params` predicts. */

#include "rig.h"

/* Argument: the number of signatures. */
static void count(void)
{
	unsigned long online = 0, dearest_offline = 0, verify = 0, erases = 0;
	const long signatures = argument(0);
	struct mkb_signer_status found;

	generate();
	printf("keygen %lu\n", hashes);
	found = status();
	memset(nor.erases, 0, sizeof(nor.erases));
	for (long i = 0; i < signatures; i++) {
		const struct mkb_key key = {&mkb_hss, found.public_key, found.public_key_size};
		const struct mkb_source signature = {mkb_read_memory, released.bytes, 0,
						     sizes.signature};

		new_message();
		hashes = 0;
		CHECK(mkb_signer_sign(&signer, &message, &sink) == MKB_OK);
		online += hashes;
		hashes = 0;
		CHECK(mkb_signer_prepare(&signer) == MKB_OK);
		dearest_offline = hashes > dearest_offline ? hashes : dearest_offline;
		hashes = 0;
		CHECK(mkb_verify(&key, released.message, sizeof(released.message), &signature) ==
		      MKB_OK);
		verify += hashes;
	}
	for (uint32_t sector = 0; sector < nor.flash.sector_count; sector++) {
		erases = nor.erases[sector] > erases ? nor.erases[sector] : erases;
	}
	printf("sign %lu\nverify %lu\nerases %lu\n", online / signatures + dearest_offline,
	       verify / signatures, erases);
}

const struct scenario scenarios[] = {{"count", count}, {NULL, NULL}};

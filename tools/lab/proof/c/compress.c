/* SPDX-License-Identifier: Apache-2.0 */

/* The portable compression function and its shortcuts, given what hash_model.h demands. */

#include "any.h"
#include "hash/compress.h"

int main(void)
{
	uint32_t fresh[8], in[8], block[16];
	uint32_t *out = either() ? in : fresh;
	struct mkb_sha256_head head;

	fill(in, sizeof(in));
	fill(block, sizeof(block));
	mkb_sha256_compress(fresh, in, block);
	consume(fresh, sizeof(fresh));
	mkb_sha256_compress_bytes(out, in, (const uint8_t *)block);
	mkb_sha256_start(&head, in, block, (unsigned int)any_between(1, 7));
	mkb_sha256_resume(out, in, block, &head);
	mkb_sha256_end_96(out, in, block, either() ? &head : NULL);
	mkb_sha256_end_60(out, in);
	mkb_sha256_end_128(out, in);
	//@ assert the_end_is_reached: \true;
	return 0;
}

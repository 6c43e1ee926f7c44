/* SPDX-License-Identifier: Apache-2.0 */

#include "winternitz.h"

#include "../verify/scheme.h"

bool mkb_mss_is_valid(const struct mkb_mss_type *type)
{
	return (type->digest_size == 20 || type->digest_size == 32) && type->height <= 20 &&
	       type->k >= 2 && type->k <= type->height && (type->height - type->k) % 2 == 0 &&
	       type->width >= 2 && type->width <= 4;
}

static unsigned int message_chains(const struct mkb_mss_type *type)
{
	return (8U * type->digest_size + type->width - 1) / type->width;
}

/* t = t1 + t2 (Eisenbarth et al., section 2.2). */
unsigned int mkb_mss_chains(const struct mkb_mss_type *type)
{
	unsigned int chains = message_chains(type);

	for (unsigned int most = chains << type->width; most != 0; most >>= type->width) {
		chains++;
	}
	return chains;
}

uint32_t mkb_mss_signature_size(const struct mkb_mss_type *type)
{
	return MKB_MSS_INDEX_SIZE + MKB_AES_SIZE * mkb_mss_chains(type) +
	       (uint32_t)type->height * type->digest_size;
}

/* Of the digest as a big-endian number, from the least significant. */
static unsigned int digit(const struct mkb_mss_type *type, const uint8_t *digest,
			  unsigned int place)
{
	const unsigned int bit = place * type->width, byte = type->digest_size - 1U - bit / 8;
	const unsigned int above = byte > 0 ? digest[byte - 1] : 0;

	return (above << 8 | digest[byte]) >> bit % 8 & mkb_mss_last_position(type);
}

bool mkb_mss_encode(struct mkb_mss *mss, const struct mkb_source *message,
		    struct mkb_mss_digits *digits)
{
	const struct mkb_mss_type *type = &mss->type;
	unsigned int checksum = 0;
	struct mkb_mjh mjh;

	mkb_mjh_init(mss, &mjh, MKB_MJH_MESSAGE);
	while (mjh.size < message->size) {
		const uint32_t rest = message->size - mjh.size;
		const size_t size = rest < MKB_MJH_MAX_SIZE ? (size_t)rest : MKB_MJH_MAX_SIZE;

		if (!mkb_source_read(message, mjh.size, digits->digest, size)) {
			return false;
		}
		mkb_mjh_update(mss, &mjh, digits->digest, size);
	}
	mkb_mjh_final(mss, &mjh, digits->digest);
	for (unsigned int place = message_chains(type); place-- > 0;) {
		checksum += (1U << type->width) - digit(type, digits->digest, place);
	}
	digits->checksum = (uint16_t)checksum;
	return true;
}

unsigned int mkb_mss_position(const struct mkb_mss_type *type, const struct mkb_mss_digits *digits,
			      unsigned int chain)
{
	const unsigned int first_of_checksum = message_chains(type);

	if (chain < first_of_checksum) {
		return digit(type, digits->digest, first_of_checksum - 1 - chain);
	}
	return (unsigned int)digits->checksum >> type->width * (mkb_mss_chains(type) - 1 - chain) &
	       mkb_mss_last_position(type);
}

void mkb_mss_parent(struct mkb_mss *mss, uint8_t *out, const uint8_t *left, const uint8_t *right)
{
	struct mkb_mjh mjh;

	mkb_mjh_init(mss, &mjh, MKB_MJH_PARENT);
	mkb_mjh_update(mss, &mjh, left, mss->type.digest_size);
	mkb_mjh_update(mss, &mjh, right, mss->type.digest_size);
	mkb_mjh_final(mss, &mjh, out);
}

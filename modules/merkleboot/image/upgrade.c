/* SPDX-License-Identifier: Apache-2.0 */

#include "upgrade.h"

#define ALL_KEYS       UINT8_MAX
#define VERSION_OFFSET 20U

/* A slot as it looks before anything in it has been verified. */
struct preview {
	struct mkb_trailer trailer;
	bool has_image;
	/* The image stays unless an upgrade replaces it. */
	bool confirmed;
	/* Major, minor and revision, as one number that orders them. */
	uint32_t version;
	struct mkb_key_claims claims;
};

static bool runs_in_place(const struct mkb_slots *slots)
{
	return slots->mode == MKB_DIRECT_XIP || slots->mode == MKB_DIRECT_XIP_REVERT;
}

static struct mkb_slot describe(const struct mkb_slots *slots, size_t image, size_t number)
{
	const struct mkb_slot_id id = {(uint8_t)image, (uint8_t)number};
	struct mkb_slot slot = {.address = 0};

	if (number == MKB_PRIMARY || slots->mode != MKB_SINGLE_SLOT) {
		slots->describe(id, &slot);
	}
	return slot;
}

/* Of an image that MCUboot has chosen to run. One from the factory has no trailer. */
static bool can_revert(const struct mkb_slots *slots, const struct mkb_trailer *trailer)
{
	return (slots->mode == MKB_SWAP || slots->mode == MKB_DIRECT_XIP_REVERT) &&
	       trailer->magic != MKB_MAGIC_UNSET && !trailer->image_ok;
}

/* MCUboot finishes such a swap without checking the other slot again. */
static bool is_mid_swap(const struct mkb_slot *primary)
{
	const struct mkb_trailer *trailer = &primary->trailer;

	return primary->status_in_scratch ||
	       (trailer->magic == MKB_MAGIC_GOOD && trailer->has_swap_type && !trailer->copy_done);
}

static bool is_confirmed(const struct mkb_slots *slots, const struct mkb_slot *slot, size_t number)
{
	switch (slots->mode) {
	case MKB_DIRECT_XIP:
		return true;
	case MKB_DIRECT_XIP_REVERT:
		return slot->trailer.magic == MKB_MAGIC_GOOD && slot->trailer.image_ok;
	case MKB_SWAP:
		return number == MKB_PRIMARY && !can_revert(slots, &slot->trailer) &&
		       !is_mid_swap(slot);
	default:
		return number == MKB_PRIMARY;
	}
}

static struct preview preview(const struct mkb_bootloader *boot, const struct mkb_slots *slots,
			      size_t image, size_t number)
{
	const struct mkb_slot slot = describe(slots, image, number);
	const struct mkb_slot_id id = {(uint8_t)image, (uint8_t)number};
	struct preview found = {.trailer = slot.trailer};
	uint8_t raw[MKB_IMAGE_HEADER_SIZE];
	struct mkb_image_header header;

	if (!mkb_source_read(&slot.source, 0, raw, sizeof(raw)) ||
	    mkb_image_parse_header(&header, raw, slot.source.size) != MKB_OK ||
	    (runs_in_place(slots) && mkb_image_check_placement(&header, slot.address) != MKB_OK)) {
		return found;
	}
	found.has_image = true;
	found.version = (uint32_t)raw[VERSION_OFFSET] << 24 |
			(uint32_t)raw[VERSION_OFFSET + 1] << 16 |
			mkb_get_le16(raw + VERSION_OFFSET + 2);
	found.confirmed = is_confirmed(slots, &slot, number);
	if (found.confirmed) {
		found.claims = mkb_boot_unverified_claims(boot, id, &slot.source, &header);
	}
	return found;
}

/* An image's two slots. */
struct slot_pair {
	struct preview slot[MKB_SLOTS];
	/* The one that MCUboot tries first, as an upgrade or as the newer, and the other. */
	size_t first, second;
};

static struct slot_pair preview_pair(const struct mkb_bootloader *boot,
				     const struct mkb_slots *slots, size_t image)
{
	struct slot_pair pair = {{preview(boot, slots, image, MKB_PRIMARY),
				  preview(boot, slots, image, MKB_SECONDARY)},
				 MKB_SECONDARY,
				 MKB_PRIMARY};

	if (runs_in_place(slots) &&
	    pair.slot[MKB_PRIMARY].version >= pair.slot[MKB_SECONDARY].version) {
		pair.first = MKB_PRIMARY;
		pair.second = MKB_SECONDARY;
	}
	return pair;
}

/*
 * A revert by move or by offset marks the secondary slot as a permanent upgrade, and then erases
 * the primary's trailer. Cut there, the image on trial looks like one from the factory.
 */
static bool may_be_reverting(const struct mkb_slots *slots, const struct slot_pair *pair)
{
	const struct mkb_trailer *secondary = &pair->slot[MKB_SECONDARY].trailer;

	return slots->mode == MKB_SWAP && pair->slot[MKB_PRIMARY].trailer.magic != MKB_MAGIC_GOOD &&
	       secondary->magic == MKB_MAGIC_GOOD && (secondary->image_ok || secondary->copy_done);
}

static uint8_t unrecorded(const struct mkb_bootloader *boot, uint8_t keys)
{
	const struct mkb_revocations found = mkb_revocation_read(boot->record, boot->key_count);

	return keys & (uint8_t)~(found.revoked & ~found.unreadable);
}

/* Whether MCUboot may go on to run something that a confirmed image has not agreed to. */
static bool upgrade_waits(const struct mkb_bootloader *boot, const struct mkb_slots *slots,
			  size_t image)
{
	struct slot_pair pair;

	if (!runs_in_place(slots)) {
		return describe(slots, image, MKB_SECONDARY).trailer.magic == MKB_MAGIC_GOOD;
	}
	pair = preview_pair(boot, slots, image);
	return pair.slot[pair.first].has_image &&
	       (pair.slot[pair.first].claims.signer < pair.slot[pair.second].claims.signer ||
		unrecorded(boot, pair.slot[pair.second].claims.revokes) != 0);
}

static uint8_t confirmed_revocations(const struct mkb_bootloader *boot)
{
	uint8_t keys = 0;

	for (size_t image = 0; image < boot->image_count; image++) {
		for (size_t slot = 0; slot < MKB_SLOTS; slot++) {
			keys |= boot->images[image].confirmed[slot].revokes;
		}
	}
	return keys;
}

static void verify_confirmed_slots(const struct mkb_bootloader *boot, const struct mkb_slots *slots,
				   size_t image)
{
	const struct slot_pair pair = preview_pair(boot, slots, image);
	struct mkb_image_state *state = &boot->images[image];

	for (size_t slot = 0; slot < MKB_SLOTS; slot++) {
		const struct mkb_slot_id id = {(uint8_t)image, (uint8_t)slot};

		if (pair.slot[slot].confirmed && slots->validate(id)) {
			state->confirmed[slot] = state->claims;
		}
	}
	if (may_be_reverting(slots, &pair)) {
		state->confirmed[MKB_PRIMARY].revokes = 0;
	}
}

/*
 * Bars `revoked` from the image's upgrade, if there is a confirmed image to stay with. Returns the
 * keys that this boot may yet need for the image.
 */
static uint8_t bar_from_upgrade(const struct mkb_bootloader *boot, const struct mkb_slots *slots,
				size_t image, uint8_t revoked)
{
	const struct slot_pair pair = preview_pair(boot, slots, image);
	struct mkb_image_state *state = &boot->images[image];
	const uint8_t first = state->confirmed[pair.first].signer;
	const uint8_t second = state->confirmed[pair.second].signer;

	/* In place, an upgrade can arrive with a trailer that calls it confirmed. */
	if (second != 0 && (first == 0 || ((first & revoked) != 0 && second > first))) {
		state->revoked[pair.first] |= revoked;
		return second;
	}
	/* An unmet dependency sends MCUboot back to the older slot. */
	if (first != 0 && (boot->image_count == 1 || !pair.slot[pair.second].has_image)) {
		return first;
	}
	return ALL_KEYS;
}

/* They hold for this boot even if the flash does not take them. */
static uint8_t revoke(const struct mkb_bootloader *boot, uint8_t keys)
{
	const uint8_t before = mkb_revocation_read(boot->record, boot->key_count).revoked;

	for (size_t image = 0; image < boot->image_count; image++) {
		for (size_t slot = 0; slot < MKB_SLOTS; slot++) {
			boot->images[image].revoked[slot] |= keys;
		}
	}
	mkb_revocation_record(boot->record, keys);
	return keys & (uint8_t)~before;
}

uint8_t mkb_revoke_before_recovery(const struct mkb_bootloader *boot, const struct mkb_slots *slots)
{
	uint8_t revoked = 0, needed = 0;

	for (size_t image = 0; image < boot->image_count; image++) {
		for (size_t slot = 0; slot < MKB_SLOTS; slot++) {
			revoked |= preview(boot, slots, image, slot).claims.revokes;
		}
	}
	if (unrecorded(boot, revoked) == 0) {
		return 0;
	}
	for (size_t image = 0; image < boot->image_count; image++) {
		verify_confirmed_slots(boot, slots, image);
	}
	revoked = confirmed_revocations(boot);
	for (size_t image = 0; image < boot->image_count; image++) {
		needed |= bar_from_upgrade(boot, slots, image, revoked);
	}
	return revoke(boot, revoked & (uint8_t)~needed);
}

uint8_t mkb_revoke_before_upgrade(const struct mkb_bootloader *boot, const struct mkb_slots *slots)
{
	for (size_t image = 0; image < boot->image_count; image++) {
		if (upgrade_waits(boot, slots, image)) {
			return mkb_revoke_before_recovery(boot, slots);
		}
	}
	return 0;
}

uint8_t mkb_revoke_before_start(const struct mkb_bootloader *boot, const struct mkb_slots *slots)
{
	/* Those of images that this boot has replaced count too. */
	uint8_t revoked = confirmed_revocations(boot), needed = 0;

	for (size_t image = 0; image < boot->image_count; image++) {
		const struct mkb_image_state *state = &boot->images[image];
		const struct mkb_slot slot = describe(slots, image, state->slot);

		if (can_revert(slots, &slot.trailer)) {
			return 0;
		}
		revoked |= state->claims.revokes;
		needed |= state->claims.signer;
	}
	revoked &= (uint8_t)~needed;
	return revoked == 0 ? 0 : revoke(boot, revoked);
}

bool mkb_refusal_erases_last_image(const struct mkb_bootloader *boot, const struct mkb_slots *slots,
				   struct mkb_slot_id id)
{
	/* A key that is truly revoked has left a confirmed image by another key behind. */
	return runs_in_place(slots) &&
	       preview(boot, slots, id.image, 1U - id.slot).claims.signer == 0;
}

/* SPDX-License-Identifier: Apache-2.0 */

/* Each rule of when a revocation takes effect. tests/glue has whole upgrades, with MCUboot. */

#include "rig.h"

#define TRAILER(...) ((struct mkb_trailer){__VA_ARGS__})
#define NONE         TRAILER(.magic = MKB_MAGIC_UNSET)
#define PENDING      TRAILER(.magic = MKB_MAGIC_GOOD)
#define PERMANENT    TRAILER(.magic = MKB_MAGIC_GOOD, .image_ok = true)
#define ON_TRIAL     TRAILER(MKB_MAGIC_GOOD, .copy_done = true, .has_swap_type = true)
#define CONFIRMED    TRAILER(MKB_MAGIC_GOOD, true, true, true)
#define ADDRESS      0x8000U

static struct mkb_trailer trailers[IMAGES][MKB_SLOTS];
static bool status_in_scratch;
static unsigned int validations;
static struct mkb_slots slots;

static void describe(struct mkb_slot_id id, struct mkb_slot *slot)
{
	CHECK(id.image < boot.image_count && (id.slot == 0 || slots.mode != MKB_SINGLE_SLOT));
	CHECK(slot->address == 0 && slot->source.size == 0);
	*slot = (struct mkb_slot){areas[id.image][id.slot].source, ADDRESS,
				  trailers[id.image][id.slot], status_in_scratch};
}

static struct mkb_candidate candidate_of(struct mkb_slot_id id)
{
	return (struct mkb_candidate){id, areas[id.image][id.slot].source, .max_size = AREA_SIZE};
}

static bool validate(struct mkb_slot_id id)
{
	const struct mkb_candidate candidate = candidate_of(id);

	validations++;
	return mkb_slot_verify(&boot, &candidate) == MKB_OK;
}

static void set_up(enum mkb_upgrade_mode mode, size_t image_count)
{
	reset();
	slots = (struct mkb_slots){mode, describe, validate};
	boot.image_count = image_count;
	status_in_scratch = false;
	validations = 0;
	for (unsigned int i = 0; i < IMAGES * MKB_SLOTS; i++) {
		trailers[i / MKB_SLOTS][i % MKB_SLOTS] = NONE;
	}
}

/* Slots are numbered through all images. Returns the signature. */
static uint8_t *put(unsigned int slot, uint32_t version, unsigned int key, unsigned int revokes,
		    struct mkb_trailer trailer)
{
	trailers[slot / 2][slot % 2] = trailer;
	return make(&areas[slot / 2][slot % 2], (struct shape){.version = version}, key, revokes);
}

static unsigned int recorded(uint8_t keys)
{
	CHECK((mkb_revocation_read(&record, MKB_MAX_KEYS).revoked & keys) == keys);
	return keys;
}

#define BEFORE_UPGRADE  recorded(mkb_revoke_before_upgrade(&boot, &slots))
#define BEFORE_RECOVERY recorded(mkb_revoke_before_recovery(&boot, &slots))
#define BEFORE_START    recorded(mkb_revoke_before_start(&boot, &slots))

static bool accept(uint8_t image, uint8_t slot)
{
	return validate((struct mkb_slot_id){image, slot});
}

static struct mkb_trailer any_trailer(unsigned int number)
{
	return TRAILER((enum mkb_trailer_magic)(number / 8), number & 1, number & 2, number & 4);
}

TEST(a_revocation_is_recorded_once_its_image_is_there_to_stay)
{
	for (enum mkb_upgrade_mode mode = MKB_SINGLE_SLOT; mode <= MKB_DIRECT_XIP_REVERT; mode++) {
		for (unsigned int number = 0; number < 32; number++) {
			const struct mkb_trailer t = any_trailer(number);
			const bool is_good = t.magic == MKB_MAGIC_GOOD;
			const bool stays = (mode != MKB_SWAP && mode != MKB_DIRECT_XIP_REVERT) ||
					   t.magic == MKB_MAGIC_UNSET || t.image_ok;
			bool is_confirmed = stays;

			if (mode == MKB_SWAP && is_good && t.has_swap_type && !t.copy_done) {
				is_confirmed = false;
			} else if (mode == MKB_DIRECT_XIP_REVERT) {
				is_confirmed = is_good && t.image_ok;
			}
			set_up(mode, 1);
			put(0, 1, 3, KEY(0), t);
			CHECK(BEFORE_UPGRADE == 0 && validations == 0);
			CHECK(accept(0, 0) && BEFORE_START == stays && BEFORE_START == 0);
			set_up(mode, 1);
			put(0, 1, 3, KEY(0), t);
			CHECK(BEFORE_RECOVERY == is_confirmed && validations == is_confirmed);
		}
	}
}

TEST(nothing_is_hashed_or_read_for_a_revocation_that_is_recorded_or_absent)
{
	set_up(MKB_OVERWRITE, 1);
	put(0, 1, 3, KEY(1), NONE);
	put(1, 2, 4, KEY(0), PENDING);
	mkb_revocation_record(&record, KEY(1));
	CHECK(BEFORE_UPGRADE == 0 && validations == 0);
	failed_read.calls = 0;
	CHECK(mkb_revoke_before_start(&boot, &slots) == 0 && failed_read.calls == 0);
}

static int fail(const void *context, mkb_offset offset, void *buffer, size_t size)
{
	return offset < record_area.source.offset + 64
		       ? -1
		       : record_area.source.read(context, offset, buffer, size);
}

TEST(a_revocation_holds_for_this_boot_though_its_cells_cannot_be_read)
{
	set_up(MKB_OVERWRITE, 2);
	put(0, 1, 3, KEY(0), NONE);
	put(2, 1, 3, 0, NONE);
	states[0].revoked[0] = KEY(6);
	record.source.read = fail;
	CHECK(BEFORE_RECOVERY == 0 && states[0].revoked[0] == (KEY(6) | KEY(0)));
	CHECK(states[0].revoked[1] == KEY(0) && states[1].revoked[0] == KEY(0));
	CHECK(states[2].revoked[0] == 0);
}

TEST(a_waiting_upgrade_of_any_image_meets_the_revocations_of_all)
{
	for (enum mkb_upgrade_mode mode = MKB_OVERWRITE; mode <= MKB_SWAP; mode++) {
		for (unsigned int slot = 1; slot < 4; slot += 2) {
			set_up(mode, 2);
			put(0, 1, 3, KEY(0), CONFIRMED);
			put(2, 1, 4, KEY(1), CONFIRMED);
			put(slot, 2, 5, KEY(2), NONE);
			CHECK(BEFORE_UPGRADE == 0);
			put(slot, 2, 5, KEY(2), PERMANENT);
			/* These are past the bootloader's images. */
			states[2].confirmed[0].revokes = states[2].claims.revokes = KEY(6);
			CHECK(BEFORE_UPGRADE == (KEY(0) | KEY(1)) && validations == 2);
		}
	}
}

TEST(a_forged_unreadable_or_half_swapped_image_revokes_nothing)
{
	set_up(MKB_SWAP, 1);
	put(0, 1, 3, KEY(0), CONFIRMED)[0] ^= 1;
	states[0].claims = (struct mkb_key_claims){KEY(3), KEY(0)};
	CHECK(BEFORE_RECOVERY == 0 && validations == 1);
	put(0, 1, 3, KEY(0), CONFIRMED);
	status_in_scratch = true;
	CHECK(BEFORE_RECOVERY == 0);
	status_in_scratch = false;
	failed_read = (struct fault){1, 0};
	CHECK(BEFORE_RECOVERY == 0);
	draft.bytes[0] ^= 1;
	CHECK(BEFORE_RECOVERY == 0);
	PRIMARY->source.size = 0;
	CHECK(BEFORE_RECOVERY == 0 && validations == 1);
}

TEST(an_image_that_a_cut_revert_has_stripped_of_its_trailer_revokes_nothing)
{
	for (unsigned int number = 0; number < 4 * 32; number++) {
		const struct mkb_trailer t = any_trailer(number % 32);
		const bool is_swap = number & 32, is_stripped = number & 64;

		set_up(is_swap ? MKB_SWAP : MKB_OVERWRITE, 1);
		put(0, 2, 3, KEY(0), is_stripped ? NONE : CONFIRMED);
		put(1, 1, 0, 0, t);
		CHECK(BEFORE_RECOVERY == !(is_swap && is_stripped && t.magic == MKB_MAGIC_GOOD &&
					   (t.image_ok || t.copy_done)));
	}
}

TEST(a_key_that_another_image_needs_is_barred_from_upgrades_but_not_recorded)
{
	for (unsigned int needy = 0; needy < 2; needy++) {
		set_up(MKB_SWAP, 2);
		put(2 * needy, 1, 0, 0, CONFIRMED);
		put(2 - 2 * needy, 1, 3, KEY(0) | KEY(1), CONFIRMED);
		states[needy].revoked[1] = KEY(6);
		CHECK(BEFORE_RECOVERY == KEY(1));
		CHECK(states[needy].revoked[0] == KEY(1));
		CHECK(states[needy].revoked[1] == (KEY(6) | KEY(0) | KEY(1)));
		CHECK(BEFORE_START == 0);
		/* The upgrades replace both the needy image and the one that revoked. */
		put(2 * needy, 2, 4, 0, CONFIRMED);
		put(2 - 2 * needy, 2, 4, 0, ON_TRIAL);
		CHECK(accept(0, 0) && accept(1, 0) && BEFORE_START == 0);
		trailers[1 - needy][0] = CONFIRMED;
		CHECK(BEFORE_START == KEY(0));
	}
}

TEST(an_image_with_nothing_confirmed_may_need_any_key)
{
	set_up(MKB_SWAP, 2);
	put(0, 1, 3, KEY(0), CONFIRMED);
	put(2, 1, 4, 0, ON_TRIAL);
	CHECK(BEFORE_RECOVERY == 0 && states[1].revoked[1] == 0);
	areas[1][0].bytes[0] ^= 1;
	CHECK(BEFORE_RECOVERY == 0);
}

TEST(in_place_the_newer_slot_is_the_upgrade)
{
	static const uint32_t versions[] = {0, 0xFF, 0x100, 0xFFFF, 0x10000, 0xFFFFFF, 0x1000000};

	for (unsigned int i = 0; i < 7 * 7; i++) {
		for (unsigned int old = 0; old < 2; old++) {
			const unsigned int first = i / 7 < i % 7;

			set_up(i % 2 ? MKB_DIRECT_XIP : MKB_DIRECT_XIP_REVERT, 1);
			put(0, versions[i / 7], old ? 3 : 0, old ? KEY(0) : 0, CONFIRMED);
			put(1, versions[i % 7], old ? 0 : 3, old ? 0 : KEY(0), CONFIRMED);
			/* The revoked key's image is tried first, or else nothing waits. */
			CHECK(BEFORE_UPGRADE == (first == old) &&
			      validations == 2 * (first == old));
			CHECK(BEFORE_RECOVERY == (first != old));
		}
	}
}

TEST(in_place_an_upgrade_waits_if_it_has_an_earlier_key_or_a_revocation_is_due)
{
	set_up(MKB_DIRECT_XIP, 1);
	put(0, 1, 3, KEY(0), NONE);
	put(1, 2, 3, 0, NONE);
	CHECK(BEFORE_UPGRADE == KEY(0));
	set_up(MKB_DIRECT_XIP, 1);
	put(0, 1, 3, 0, NONE);
	put(1, 2, 3, KEY(0), NONE);
	CHECK(BEFORE_UPGRADE == 0);
	put(1, 2, 1, KEY(0), NONE);
	CHECK(BEFORE_UPGRADE == KEY(0));
	set_up(MKB_DIRECT_XIP, 1);
	put(1, 0, 3, KEY(0), NONE);
	CHECK(BEFORE_UPGRADE == 0 && validations == 0);
}

TEST(in_place_a_confirmed_upgrade_keeps_its_key_unless_a_later_one_revokes_it)
{
	set_up(MKB_DIRECT_XIP, 1);
	put(0, 1, 3, KEY(0), NONE);
	put(1, 2, 1, 0, NONE);
	CHECK(BEFORE_UPGRADE == KEY(0) && states[0].revoked[1] == KEY(0));
	/* Another image revokes the key of both slots, or of the newer and later one. */
	for (unsigned int older = 0; older < 3; older++) {
		set_up(MKB_DIRECT_XIP, 2);
		put(0, 1, older, 0, NONE);
		put(1, 2, 1, 0, NONE);
		put(2, 1, 4, KEY(1) | KEY(3), NONE);
		CHECK(BEFORE_RECOVERY == (older == 2 ? KEY(1) | KEY(3) : 0));
	}
	set_up(MKB_DIRECT_XIP, 2);
	put(0, 1, 2, 0, NONE);
	put(1, 2, 1, 0, NONE);
	put(2, 1, 4, KEY(3), NONE);
	CHECK(BEFORE_RECOVERY == 0);
}

TEST(in_place_the_first_key_yields_to_the_second)
{
	set_up(MKB_DIRECT_XIP, 2);
	put(0, 1, 1, 0, NONE);
	put(1, 2, 0, 0, NONE);
	put(2, 1, 4, KEY(0), NONE);
	CHECK(BEFORE_UPGRADE == KEY(0));
}

TEST(in_place_an_image_for_another_address_does_not_count)
{
	for (unsigned int way = 0; way < 4; way++) {
		set_up(way / 2 ? MKB_OVERWRITE : MKB_DIRECT_XIP, 1);
		make(PRIMARY, (struct shape){.flags = 0x100, .load_address = ADDRESS + way % 2}, 3,
		     1);
		CHECK(BEFORE_RECOVERY == (way != 1));
	}
}

TEST(a_refusal_erases_the_last_image_only_in_place_and_without_another)
{
	for (uint8_t slot = 0; slot < 2; slot++) {
		const struct mkb_slot_id id = {0, slot};

		set_up(MKB_SWAP, 1);
		CHECK(!mkb_refusal_erases_last_image(&boot, &slots, id));
		set_up(MKB_DIRECT_XIP, 1);
		put(slot, 1, 0, 0, NONE);
		CHECK(mkb_refusal_erases_last_image(&boot, &slots, id));
		put(1 - slot, 1, 0, 0, NONE);
		CHECK(!mkb_refusal_erases_last_image(&boot, &slots, id));
	}
}

TEST(an_application_foresees_revocations_and_records_none)
{
	struct mkb_candidate upgrade;

	set_up(MKB_SWAP, 2);
	upgrade = candidate_of((struct mkb_slot_id){0, MKB_SECONDARY});
	put(0, 1, 3, KEY(0), CONFIRMED);
	put(1, 2, 0, 0, NONE);
	put(2, 1, 3, 0, CONFIRMED);
	states[1].revoked[0] = KEY(3);
	CHECK(mkb_foresee_revocations(&boot, &slots) == KEY(0));
	memset(states, 0, sizeof(states));
	CHECK(mkb_slot_foresee(&boot, &slots, &upgrade) == MKB_ERR_REVOKED);
	CHECK(mkb_revocation_read(&record, MKB_MAX_KEYS).revoked == 0);
	boot.record = NULL;
	CHECK(mkb_foresee_revocations(&boot, &slots) == 0);
	CHECK(mkb_slot_foresee(&boot, &slots, &upgrade) == MKB_OK);
}

TEST(the_image_to_revert_to_lies_at_the_start_of_its_slot)
{
	for (unsigned int number = 0; number < 2 * 32; number++) {
		const struct mkb_trailer t = any_trailer(number % 32);
		struct mkb_candidate old;

		set_up(MKB_SWAP, 1);
		old = candidate_of((struct mkb_slot_id){0, MKB_SECONDARY});
		old.start = 1;
		put(0, 2, 1, 0, t);
		put(1, 1, 1, 0, number < 32 ? NONE : PENDING);
		CHECK(mkb_slot_foresee(&boot, &slots, &old) ==
		      (number < 32 && t.magic == MKB_MAGIC_GOOD && t.copy_done && !t.image_ok
			       ? MKB_OK
			       : MKB_ERR_PLACEMENT));
	}
}

# SPDX-License-Identifier: Apache-2.0
"""The device signer under power cuts and on failing flash.

The rig fails if a leaf of any layer signs two things, if a released signature does not verify, or
if a block is programmed twice. The long campaigns run without sanitizers.
"""

import pytest

from signer_rig import geometry
from support import FIXTURES

pytest_plugins = ["signer_rig"]

TINY = "gmss-m24-h2w4-h2w4"
SMALL = "gmss-m24-h4w2-h2w2"
# Room for two checkpoints of TINY and no more, and for four of SMALL.
TIGHT = geometry(2048, 6)
ROOMY = geometry(4096, 8)
DEFAULT = "gmss-m32-h10w4-h5w4"
DEFAULT_FLASH = geometry(4096, 16)
EVERY_READ = -1


@pytest.mark.slow
@pytest.mark.parametrize("flash", [TIGHT, geometry(2048, 6, 8, ecc=True)])
def test_a_cut_at_every_moment_of_a_life_and_of_each_recovery(fast_rig, flash):
    assert fast_rig.run("power_cuts/every-pair-of-cuts", TINY, flash, 5)["cuts"] > 40_000


@pytest.mark.parametrize("erased", [0xFF, 0x00])
@pytest.mark.parametrize("write_size", [1, 2, 4, 8, 16, 32])
def test_a_cut_at_every_moment_with_each_write_size(fast_rig, write_size, erased):
    flash = geometry(2048, 7, write_size, erased, ecc=write_size >= 8 and erased == 0xFF)
    assert fast_rig.run("power_cuts/every-cut", TINY, flash, 5)["cuts"] > 500


def test_a_cut_at_every_moment_on_small_pages(rig):
    assert rig.run("power_cuts/every-cut", TINY, geometry(256, 50, 2), 1)["cuts"] > 500


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key_type", "following"), [("gmss-m24-h2w2-h2w2-h2w2", 5), ("gmss-m24-h6w2", 17)]
)
def test_a_cut_at_every_moment_of_other_shapes(fast_rig, key_type, following):
    assert fast_rig.run("power_cuts/every-cut", key_type, ROOMY, following)["cuts"] > 300


@pytest.mark.parametrize("flash", [TIGHT, geometry(2048, 9, 16, ecc=True)])
def test_300_cuts_in_a_row_cost_one_index(rig, flash):
    assert rig.run("power_cuts/storm", TINY, flash)["cuts"] == 300


@pytest.mark.parametrize("scenario", ["cuts-in-key-generation", "cuts-in-erasing"])
@pytest.mark.parametrize("ecc", [False, True])
def test_cuts_at_the_start_and_the_end(fast_rig, scenario, ecc):
    assert fast_rig.run(f"power_cuts/{scenario}", TINY, geometry(2048, 9, 8, ecc=ecc))["cuts"] > 200


def test_cuts_in_the_recovery_from_damage(fast_rig):
    assert fast_rig.run("power_cuts/cuts-after-damage", SMALL, ROOMY, 4)["cuts"] > 300


@pytest.mark.slow
def test_every_flipped_bit_is_survived(fast_rig):
    """At index 5 the newest checkpoint alone has the link, so its loss burns upper leaves."""
    report = fast_rig.run("damage/every-bit", "gmss-m24-h3w4-h2w2", geometry(2304, 6), 5)
    assert report["went_on"] == report["bits"] == 8 * 2304 * 6
    assert report["burned"] > 8 * 4000


@pytest.mark.parametrize(("key_type", "indices"), [(SMALL, 10), ("gmss-m24-h3w2-h5w2", 35)])
def test_the_loss_of_any_sector_is_survived(fast_rig, key_type, indices):
    report = fast_rig.run("damage/every-sector", key_type, geometry(4096, 9), indices)
    assert report["losses"] == 3 * 9 * indices


@pytest.mark.parametrize(
    "scenario",
    [
        "link-is-never-remade",
        "blank-or-ruined",
        "newest-checkpoint-vanishes",
        "half-erased-sector",
        "state-looks-like-records",
        "impossible-index",
        "failing-sector",
        "failing-part",
    ],
)
def test_damage(rig, scenario):
    rig.run(f"damage/{scenario}", SMALL, ROOMY)


def test_retired_sectors_are_tried_again_before_the_key_is_given_up(rig):
    rig.run("damage/passing-faults", "gmss-m24-h6w2-h2w2", ROOMY)


@pytest.mark.parametrize(
    "scenario",
    [
        "closed-mark-fails",
        "closed-mark-has-a-flipped-bit",
        "unclosed-sector-cannot-be-erased",
        "cut-before-closed-mark",
        "successors-vanish",
        "unopened-checkpoint-comes-back",
        "stored-unclosed-checkpoint",
    ],
)
def test_unreadable_checkpoints_never_lower_the_count(fast_rig, scenario):
    fast_rig.run(f"pairs/{scenario}", DEFAULT, DEFAULT_FLASH)


@pytest.mark.parametrize("reads", [1, 2, EVERY_READ])
def test_a_set_mark_that_reads_blank_at_mounting_stays_spent(fast_rig, reads):
    fast_rig.run("pairs/last-mark-reads-blank", DEFAULT, DEFAULT_FLASH, reads)


def test_a_set_mark_that_reads_blank_stays_spent_in_the_next_checkpoint(fast_rig):
    fast_rig.run("pairs/last-mark-reads-blank-before-a-save", DEFAULT, DEFAULT_FLASH)


@pytest.mark.parametrize(("index", "resumed"), [(21, 32), (37, 96)])
@pytest.mark.parametrize("size", [(4096, 6), (4096, 7), (4096, 8), (131072, 4), (131072, 5)])
def test_room_for_two_checkpoints_is_enough_to_recover(fast_rig, size, index, resumed):
    """At index 37 the older state is in the first tree, so two upper leaves go."""
    fast_rig.run("pairs/damaged-state-in-a-small-ring", DEFAULT, geometry(*size), index, resumed)


@pytest.mark.parametrize(("index", "resumed"), [(1, 4), (5, 12)])
@pytest.mark.parametrize("sectors", [4, 5])
def test_cuts_in_that_recovery_cost_nothing(fast_rig, sectors, index, resumed):
    flash = geometry(4096, sectors, ecc=sectors == 5)
    report = fast_rig.run("pairs/cuts-in-a-small-rings-recovery", SMALL, flash, index, resumed)
    assert report["cuts"] > 300


@pytest.mark.parametrize("unreadable", [0, 1])
@pytest.mark.parametrize("size", [(4096, 7), (131072, 4), (131072, 5)])
def test_that_recovery_never_leaves_a_state_without_its_marks(fast_rig, size, unreadable):
    fast_rig.run("pairs/cut-erase-clears-the-marks", DEFAULT, geometry(*size), unreadable)


def test_a_version_1_partition_with_room_for_two_recovers(rig):
    """Its newest checkpoint has indices 16 to 23, and the one before it is in another tree."""
    stored = bytearray((FIXTURES / "gmss-partition.bin").read_bytes())
    newest = max(range(0, len(stored), 2048), key=lambda start: stored[start + 4 : start + 8])
    stored[stored[newest + 2] * 2048 + 500] ^= 1
    report = rig.run("use/resume", "gmss-m24-h6w4-h3w2", geometry(2048, 8), 20, stdin=stored)
    upper_leaves = [int.from_bytes(signature[4:8], "big") for _, signature in report.signed()]
    assert upper_leaves == [4] * 8 + [5] * 8 + [6] * 4


@pytest.mark.parametrize(("reads", "used"), [(1, 5), (EVERY_READ, 10)])
def test_an_unreadable_mark_does_not_put_the_witness_ahead(fast_rig, reads, used):
    report = fast_rig.run("pairs/witness-and-unreadable-mark", DEFAULT, DEFAULT_FLASH, reads)
    assert report["used"] == used


@pytest.mark.parametrize(
    "scenario", ["witness-and-weak-mark", "counter-is-ahead", "checkpoint-and-closed-mark-vanish"]
)
def test_witness(fast_rig, scenario):
    fast_rig.run(f"pairs/{scenario}", DEFAULT, DEFAULT_FLASH)


SPEND_THEN_RELEASE = """\
	result = if_mounted(signer, mkb_index_spend);
	return result == MKB_OK ? release(signer->memory, digest, sink, whole) : result;
"""
RELEASE_THEN_SPEND = """\
	result = release(signer->memory, digest, sink, whole);
	return result == MKB_OK ? if_mounted(signer, mkb_index_spend) : result;
"""
MUTANTS = {
    "spend after release": (
        ("sign/signer.c", SPEND_THEN_RELEASE, RELEASE_THEN_SPEND),
        ("power_cuts/every-cut", TINY, TIGHT, 5),
        "!leaf_signed_twice",
    ),
    "a torn mark is free": (
        ("store/checkpoint.c", "MKB_MARK_SET : MKB_MARK_PARTIAL", "MKB_MARK_SET : MKB_MARK_BLANK"),
        ("power_cuts/every-cut", TINY, TIGHT, 5),
        "!programmed_twice",
    ),
    "an older checkpoint will do": (
        ("store/journal.c", "may_be_closed(&sectors, &found, &run, intact)", "false"),
        ("damage/newest-checkpoint-vanishes", SMALL, ROOMY),
        "mkb_signer_mount(&signer) == expected",
    ),
    "unreadable sectors hide nothing": (
        ("store/journal.c", "return has_several(found->unreadable);", "return false;"),
        ("rules/closing", SMALL, ROOMY),
        "load() == MKB_ERR_STATE",
    ),
    "the fallback is overwritten": (
        ("store/journal.c", " && (run->mask & journal->needed) == 0", ""),
        ("rules/recovering", SMALL, ROOMY),
        "erased() ==",
    ),
    "a lost link is made again": (
        ("store/index.c", "outdated && index->ops->skip", "false"),
        ("damage/link-is-never-remade", SMALL, ROOMY),
        "tree_of(used()) == leaf",
    ),
    "a checkpoint that could not be erased mounts": (
        ("store/journal.c", " || may_hide_successors(sectors, found, run, intact)", ""),
        ("pairs/unclosed-sector-cannot-be-erased", DEFAULT, DEFAULT_FLASH),
        "!older_one_mounted",
    ),
    "a failed closed mark is passed over": (
        ("store/journal.c", "if (closed) {", "if (previous != 0) { older_are_closed = true;"),
        ("pairs/closed-mark-fails", DEFAULT, DEFAULT_FLASH),
        "!older_one_mounted",
    ),
    "an unclosed checkpoint stays": (
        ("store/journal.c", "if (!older_are_closed) {", "if (false) {"),
        ("pairs/successors-vanish", DEFAULT, DEFAULT_FLASH),
        "mkb_signer_mount(&signer) == MKB_ERR_STATE",
    ),
    "an unopened checkpoint has the last word": (
        ("store/journal.c", "count_predecessor(journal, &sectors, &found, &run)", "true"),
        ("pairs/unopened-checkpoint-comes-back", DEFAULT, DEFAULT_FLASH),
        "used() == 9",
    ),
    "a mark that spending finds set is a failed write": (
        ("store/index.c", "mkb_journal_recount(index->journal, index->flash);", ""),
        ("pairs/last-mark-reads-blank", DEFAULT, DEFAULT_FLASH, EVERY_READ),
        "!leaf_signed_twice",
    ),
    "a damaged checkpoint is overwritten without a placeholder": (
        ("store/journal.c", "placeholder.header = &found.header;", ""),
        ("pairs/cuts-in-a-small-rings-recovery", SMALL, geometry(4096, 4), 1, 4),
        "mkb_signer_mount(&signer) == MKB_OK",
    ),
    "the witness is told of a doubtful mark": (
        ("store/journal.c", "(journal->used == 0 ||", "(true ||"),
        ("pairs/witness-and-unreadable-mark", DEFAULT, DEFAULT_FLASH, EVERY_READ),
        "mkb_signer_mount(&signer) == MKB_OK",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", MUTANTS)
def test_the_rig_catches_a_signer_with_this_fault(fast_rig, tmp_path, name):
    change, scenario, failed_check = MUTANTS[name]
    assert failed_check in fast_rig.mutant(tmp_path, *change).attempt(*scenario).stderr.decode()

# SPDX-License-Identifier: Apache-2.0
"""Which indices `advance` gives up, and which `split` gives away."""

import shutil
from pathlib import Path

import pytest

import merkleboot
from faults import forget_records
from merkleboot import ExhaustedKeyError, StaleKeyError, UsageError
from merkleboot.keystore import ranges
from small_keys import GMSS, LMS, SLH_DSA, XMSSMT, load, make, refused, sign
from support import RAW_OPTIONS


def advance(name="k", to=0, after=()):
    ranges.advance(load(name), to, [Path(each) for each in after])
    return load(name).row.next_index


def split(count, target="part", name="k"):
    ranges.split(load(name), Path(target), count)
    row = load(target).row
    return row.next_index, row.end_index


def release(name):
    Path("app.bin").write_bytes(bytes(100))
    merkleboot.sign_image(name, "app.bin", "release", imgtool_options=RAW_OPTIONS, effort=0)


def test_advance_never_goes_back_and_logs_only_a_move():
    make()
    assert [advance(to=to) for to in (0, 1, 5, 5, 2, 32)] == [0, 1, 5, 5, 5, 32]
    steps = [(entry["kind"], entry["count"]) for entry in load().log()]
    assert steps == [("advance", 1), ("advance", 4), ("advance", 27)]


@pytest.mark.parametrize("to", [-1, 33])
def test_advance_stays_in_the_range(to):
    make()
    with refused(f"index {to} is outside its range, which ends at 32"):
        advance(to=to)


@pytest.mark.parametrize("key_type", [LMS, GMSS])
def test_older_copy_advances_past_the_record(key_type):
    make(key_type)
    shutil.copy("k", "old")
    sign(), sign()
    assert (advance("old", 1), sign("old")) == (2, 2)


def test_advance_that_moves_nothing_still_makes_the_index_known():
    make()
    shutil.copy("k", "old")
    sign()
    forget_records()
    assert (advance(), load("old").is_stale()) == (1, True)


@pytest.mark.parametrize(("to", "restart"), [(0, 4), (9, 9)])
def test_advance_past_a_released_image(to, restart):
    make()
    shutil.copy("k", "old")
    advance(to=3), release("k"), forget_records()
    assert advance("old", to, ["release"]) == restart


def test_image_from_the_next_range_is_no_guide():
    make()
    split(4), release("k")
    with refused("release: signed from another file of this key than part"):
        advance("part", after=["release"])


def test_encrypted_key_with_fixed_seeds_moves_without_its_passphrase():
    make(passphrase="words")
    assert (advance(to=2), split(3), sign("part", "words")) == (2, (2, 5), 2)


def test_split_divides_the_indices_and_the_counts():
    make(images_only=True)
    sign()
    assert (split(8), split(3, "site", "part"), split(1, "next")) == ((1, 9), (1, 4), (9, 10))
    names = ("site", "part", "next", "k")
    assert [sign(name) for name in names] == [1, 4, 9, 10]
    rows = [load(name).row for name in names]
    assert [(row.used, row.remaining) for row in rows] == [(1, 2), (1, 4), (1, 0), (2, 21)]
    assert all(row.images_only for row in rows)
    assert [(entry["kind"], entry["subject"]) for entry in load().log()][1] == ("split", "part")


def test_copy_from_before_a_split_is_stale_where_only_the_part_has_signed():
    make()
    shutil.copy("k", "old")
    split(4), forget_records(), sign("part")
    with refused("has seen it reach 4", StaleKeyError):
        sign("old")


@pytest.mark.parametrize(("key_type", "most"), [(LMS, 31), (XMSSMT, 31 << 15)])
def test_split_leaves_something_behind(key_type, most):
    make(key_type)
    with refused(f"^k: can give away {most} signatures, and no more$"):
        split(most + 1)
    assert split(most) == (0, most)


def test_split_of_a_key_near_its_end():
    make(XMSSMT)
    split(31 << 15, "most")
    with refused("can give away 0 signatures"):
        split(1)
    assert advance(to=1 << 20) == 1 << 20
    with refused("exhausted", ExhaustedKeyError):
        split(1)


def test_split_of_nothing():
    make()
    with refused("at least one signature", UsageError):
        split(0)


def test_gmss_key_is_not_split():
    make(GMSS)
    with refused("a gmss key cannot be split"):
        split(1)


@pytest.mark.parametrize("use", [advance, lambda: split(1)], ids=["advance", "split"])
def test_stateless_key_has_nothing_to_move(use):
    make(SLH_DSA)
    with refused("a stateless key has no indices"):
        use()

# SPDX-License-Identifier: Apache-2.0
"""Spending indices: the commit, the log, and copies that must not sign."""

import os
import shutil
import sqlite3
from datetime import datetime, timezone
from pathlib import Path

import pytest

from faults import forget_records
from merkleboot import ExhaustedKeyError, MerklebootError, StaleKeyError
from merkleboot.keystore import ranges, record
from merkleboot.keystore.keyfile import Purpose
from merkleboot.plumbing import journal
from small_keys import (
    BLOB,
    SLH_DSA,
    Killed,
    after_commit,
    engine_of,
    load,
    make,
    raising,
    refused,
    sign,
    unwritable,
    waits,
)
from support import record_of, used


def spend(key, purpose=BLOB, count=1):
    with key.locked() as update:
        update.commit(purpose, key.row.next_index + count)


def recorded(key):
    return record.floor(key.public, key.row.end_index)


def test_two_users_of_one_file_take_turns_to_its_last_index():
    first, second = make(), load()
    spend(first, count=28)
    assert [engine_of(key).sign(BLOB, b"")[0] for key in (first, second) * 2] == [28, 29, 30, 31]
    assert (second.used, second.row.remaining, recorded(second)) == (32, 0, 32)
    with refused("k: key exhausted: all 32 signatures are spent", ExhaustedKeyError):
        sign()


@pytest.mark.parametrize("count", [-1, 0, 32])
def test_index_moves_only_forward_and_within_the_range(count):
    key = make()
    spend(key)
    with refused(f"index {1 + count} is not ahead in its range"):
        spend(key, count=count)


def test_crash_between_the_two_commits_leaves_a_sound_file():
    key = make()
    with pytest.raises(Killed), after_commit(0, raising(Killed)):
        sign()
    assert (used("k"), recorded(key), key.is_stale(), sign()) == (1, 0, False, 1)


@pytest.mark.parametrize("role", ["key file", "state record"])
def test_nothing_moves_unless_both_files_can_be_written(role):
    key = make()
    spend(key)
    with unwritable("k" if role == "key file" else record_of("k")):
        with refused("cannot use the"), key.locked() as update:
            update.check_can_write()
        with refused("cannot use the"):
            spend(key)
    assert (recorded(key), sign()) == (1, 1)


def test_record_has_all_its_room_before_the_key_file_moves():
    key = make()
    spend(key)
    with key.locked() as update:
        update.check_can_write()
        with journal.beside(record_of("k")).open("rb") as live:
            size = os.fstat(live.fileno()).st_size
            update.commit(BLOB, 2)
            assert os.fstat(live.fileno()).st_size == size


def test_older_copy_is_refused_on_the_machine_that_saw_the_newer():
    make()
    sign()
    shutil.copy("k", "old")
    assert not load("old").is_stale()
    sign()
    assert load("old").is_stale() and not load().is_stale()
    with refused("its next index is 1, but this machine has seen it reach 2;", StaleKeyError):
        sign("old")


def test_copies_of_a_stateless_key_all_sign_and_leave_no_record():
    make(SLH_DSA)
    shutil.copy("k", "copy")
    assert (sign(), sign("copy"), Path("state").exists()) == (0, 0, False)


@pytest.mark.parametrize(
    ("successor", "cause", "kind"),
    [
        ("old", "an older copy", StaleKeyError),
        ("part", "another key", MerklebootError),
        ("other", "another key", MerklebootError),
    ],
)
def test_file_that_is_replaced_after_it_was_opened(successor, cause, kind):
    key = make()
    make(name="other")
    ranges.split(key, Path("part"), 4)
    shutil.copy("k", "old")
    spend(key)
    forget_records()
    Path(successor).replace("k")
    with refused(f"replaced by {cause} while in use", kind):
        spend(key)


def test_whole_file_is_read_once_however_often_it_is_locked(monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(statements.append)
        return db

    key = make()
    monkeypatch.setattr(sqlite3, "connect", traced)
    spend(key), spend(key)
    assert sum("integrity_check" in statement for statement in statements) == 1


def test_log():
    key = make()
    start = datetime.now(timezone.utc).replace(microsecond=0)
    image = Purpose("image", os.fsdecode(b"caf\xe9.bin"), b"\xab\xcd", 7)
    spend(key, Purpose("advance"), 3), spend(key, image)
    key.log_signature(3, image, b"signature")
    entries = load().log()
    for entry in entries:
        assert start <= datetime.fromisoformat(entry.pop("time")) <= datetime.now(timezone.utc)
    fields = ("index", "count", "kind", "subject", "digest", "effort", "signed")
    assert entries == [
        dict(zip(fields, (0, 3, "advance", "", None, None, False), strict=True)),
        dict(zip(fields, (3, 1, "image", "caf\ufffd.bin", "abcd", 7, True), strict=True)),
    ]


def test_logged_signature_is_found_by_its_input_and_by_its_index():
    key, image = make(), Purpose("image", "app.bin", BLOB.digest, 7)
    spend(key, image), spend(key, image)
    assert key.find_signature(image) is None
    key.log_signature(1, image, b"signature")
    assert key.find_signature(image._replace(subject="", effort=0)) == (b"signature", 7)
    assert key.find_signature(BLOB) is None
    assert [key.signature_at(index) for index in range(3)] == [None, b"signature", None]


@pytest.mark.parametrize(("index", "digest"), [(0, BLOB.digest), (1, b"other"), (2, BLOB.digest)])
def test_signature_is_logged_only_where_its_leaf_awaits_it(index, digest):
    key = make()
    spend(key), spend(key)
    key.log_signature(0, BLOB, b"first")
    with refused("replaced by a copy while in use"):
        key.log_signature(index, BLOB._replace(digest=digest), b"second")


def test_log_of_a_file_with_a_hard_link_is_searched_but_not_written():
    key = make()
    spend(key)
    os.link("k", "twin")
    assert (key.find_signature(BLOB), len(key.log())) == (None, 1)
    with refused("it has a hard link"):
        key.log_signature(0, BLOB, b"signature")


def test_only_signers_of_the_same_input_wait_for_each_other():
    key = make()
    with key.claim(BLOB):
        for other in (Purpose("blob", digest=b"other"), Purpose("image", digest=BLOB.digest)):
            with key.claim(other), key.claim(Purpose("advance")):
                pass
        with waits(), load().claim(BLOB._replace(subject="copy.txt", effort=3)):
            pass

# SPDX-License-Identifier: Apache-2.0
"""The state folder: how far each key file has got, and what outside signers have answered."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from merkleboot.keystore import record
from merkleboot.keystore.answers import Answers
from small_keys import load, make, refused, sign, waits
from support import FIXTURES, record_of, sql

KEYHASH = bytes(range(32))


def raise_to(public, end, index):
    with record.locked(public) as spent:
        spent.raise_to(end, index)
        spent.commit()


def test_record_is_as_documented():
    make()
    sign()
    path = record_of("k")
    assert sql(path, "SELECT * FROM spent") == [(f"{32:025}", f"{1:025}")]
    assert sql(path, "SELECT * FROM pragma_application_id, pragma_user_version") == [
        (0x4D4B4252, 1)
    ]
    assert path.parent.stat().st_mode & 0o777 == 0o700


def test_floor_is_the_files_own_mark_or_the_end_of_a_range_below_it():
    public = make().public
    raise_to(public, 8, 3), raise_to(public, 32, 20)
    assert [record.floor(public, end) for end in (4, 8, 16, 32)] == [0, 3, 8, 20]


def test_mark_never_falls():
    public = make().public
    raise_to(public, 32, 20), raise_to(public, 32, 5)
    assert record.floor(public, 32) == 20


def test_signer_waits_for_the_record_before_it_reads_it():
    public = make().public
    sign()
    with closing(sqlite3.connect(record_of("k"))) as other:
        other.execute("BEGIN IMMEDIATE")
        with waits(), record.locked(public):
            pass


def test_looking_creates_nothing():
    answers = Answers(KEYHASH)
    assert (record.floor(make().public, 32), answers.floor(), answers.count()) == (0, 0, 0)
    assert not Path("state").exists()


def test_empty_record_that_a_crash_left():
    key = make()
    record.folder().mkdir(parents=True)
    record_of("k").touch()
    assert (key.is_stale(), sign()) == (False, 0)


def test_record_of_release_0_1_0():
    shutil.copy(FIXTURES / "lms.key", "k")
    record.folder().mkdir(parents=True)
    shutil.copy(FIXTURES / "lms.record", record_of("k"))
    ((end, mark),) = sql(record_of("k"), "SELECT * FROM spent")
    assert record.floor(load().public, int(end)) == int(mark) > 0


def test_record_of_a_later_release_is_refused():
    key, answers = make(), Answers(KEYHASH)
    sign(), answers.ask(b"a")
    for path in (record_of("k"), answers.path):
        sql(path, "PRAGMA user_version = 2")
    for use in (sign, key.is_stale, answers.floor):
        with refused("state record format 2, but this release reads 1$"):
            use()


def test_nothing_is_signed_without_a_place_for_the_record():
    make()
    Path(os.environ["XDG_STATE_HOME"]).touch()
    with refused("cannot keep the state record there: Not a directory; set XDG_STATE_HOME"):
        sign()


def test_answers_are_as_documented():
    answers, index = Answers(KEYHASH), (1 << 200) - 1
    answers.ask(b"a"), answers.keep(b"b", index, b"signature")
    path = Path("state/merkleboot", f"{KEYHASH.hex()}.answers.db")
    leaf = index.to_bytes(32, "big")
    assert sql(path, "SELECT * FROM answer") == [
        (b"a", bytes(32), None, None),
        (b"b", leaf, leaf, b"signature"),
    ]
    assert sql(path, "PRAGMA application_id") == [(0x4D4B4241,)]


def test_request_keeps_the_floor_of_its_first_attempt():
    answers = Answers(KEYHASH)
    assert answers.ask(b"lost") == 0
    assert answers.keep(b"a", 256, b"first") and answers.keep(b"b", 255, b"second")
    assert (answers.ask(b"lost"), answers.ask(b"new")) == (0, 257)
    assert (answers.floor(), answers.count()) == (257, 2)
    assert [answers.find(each) for each in (b"a", b"lost", b"never")] == [b"first", None, None]


@pytest.mark.parametrize("index", [0, 5])
def test_index_that_gives_a_second_signature_is_caught(index):
    answers = Answers(KEYHASH)
    assert answers.keep(b"a", index, b"first") and answers.keep(b"a", index, b"first")
    assert not answers.keep(b"b", index, b"second")
    assert (answers.find(b"a"), answers.find(b"b"), answers.floor()) == (b"first", None, index + 1)


def test_answers_of_a_stateless_key_set_no_floor():
    answers = Answers(KEYHASH)
    assert answers.keep(b"a", None, b"first") and answers.keep(b"b", None, b"second")
    assert (answers.floor(), answers.count(), answers.ask(b"a")) == (0, 2, 0)


def test_only_the_same_request_to_the_same_signer_waits():
    answers = Answers(KEYHASH)
    answers.find(b"a")
    with answers.claim(b"a", "token"):
        with answers.claim(b"b", "token"), answers.claim(b"a", "command"):
            pass
        with waits(), answers.claim(b"a", "token"):
            pass

# SPDX-License-Identifier: Apache-2.0
"""Transactions: what they wait for, what they refuse, and how they reach the disk."""

import os
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from merkleboot import DamagedKeyError, MerklebootError
from merkleboot.keystore import database
from merkleboot.plumbing import journal, locks
from small_keys import crash_in, load, make, meanwhile, refused
from support import sql

PATH = Path("numbers")
# As some builds of SQLite, or some programs' settings, would have it.
CARELESS = {"synchronous": 0, "fullfsync": 0, "secure_delete": 0, "mmap_size": 1 << 20}
CAREFUL = {"synchronous": 3, "fullfsync": 1, "secure_delete": 1, "mmap_size": 0}


@pytest.fixture(autouse=True)
def numbers(folder):
    sql(PATH, "CREATE TABLE t AS SELECT 1 AS n")


def transaction(path=PATH, **options):
    return database.transaction(path, "table", **options)


def read():
    with transaction() as db:
        return db.execute("SELECT n FROM t").fetchone()[0]


def write(number):
    with transaction(write=True) as db:
        db.execute("UPDATE t SET n = ?", (number,))
        db.commit()


def pragma(db, name):
    return db.execute(f"PRAGMA {name}").fetchone()[0]


def mark_of(path):
    return int.from_bytes(Path(path).read_bytes()[48:52], "big")


@pytest.fixture
def other(monkeypatch):
    """Holds what is put on it, until somebody has waited `patience` times, for 1/4 s each."""
    with ExitStack() as holder:
        holder.now, holder.patience = 0, 1

        def pause(tries):
            holder.now += 0.25
            if tries + 1 == holder.patience:
                holder.close()
            assert tries < holder.patience

        monkeypatch.setattr(locks, "pause", pause)
        monkeypatch.setattr(database, "time", SimpleNamespace(monotonic=lambda: holder.now))
        yield holder


@pytest.fixture
def connections(monkeypatch):
    """Start each connection with careless settings, and list those of the closed ones."""
    seen, connect = [], sqlite3.connect

    def careless(name, factory=sqlite3.Connection, **options):
        if name == ":memory:":
            return connect(name, **options)

        class Watched(factory):
            def close(self):
                seen.append({key: pragma(self, key) for key in [*CAREFUL, "journal_mode"]})
                super().close()

        db = connect(name, factory=Watched, **options)
        # SQLite's own waiting could meet a journal that nobody has checked.
        assert pragma(db, "busy_timeout") == 0
        for key, value in CARELESS.items():
            db.execute(f"PRAGMA {key} = {value}")
        return db

    monkeypatch.setattr(sqlite3, "connect", careless)
    return seen


def test_only_what_is_committed_lasts():
    with transaction(write=True) as db:
        db.execute("UPDATE t SET n = 2")
    assert read() == 1
    write(3)
    assert read() == 3


def test_every_write_is_synced_and_leaves_no_old_data(connections):
    write(2)
    make()
    transaction_settings, draft_settings, _ = connections
    assert transaction_settings == CAREFUL | {"journal_mode": "delete"}
    # A journal beside a draft would outlast a crash, and take room on a full disk.
    assert draft_settings == CAREFUL | {"journal_mode": "off"}


def test_each_new_key_and_each_commit_has_its_own_mark():
    make(name="a"), make(name="b"), write(2)
    marks = [mark_of("a"), mark_of("b"), mark_of(PATH)]
    write(3)
    assert len({*marks, mark_of(PATH)}) == 4
    assert {mark >> 29 for mark in marks} == {1}


def test_mark_is_not_taken_for_a_cache_size():
    write(2)
    with transaction(write=True) as db:
        assert pragma(db, "cache_size") == -2000
        db.mark()
        assert pragma(db, "cache_size") == -2000


def test_unmarked_file_is_rolled_back_after_a_crash():
    crash_in(PATH, "UPDATE t SET n = 2")
    assert read() == 1


def test_journal_of_an_earlier_state_is_refused():
    crash_in(PATH, "UPDATE t SET n = 2")
    journal.beside(PATH).rename("aside")
    write(3)
    Path("aside").rename(journal.beside(PATH))
    with refused("numbers-journal is the journal of another file"):
        read()


def test_journal_that_a_running_writer_is_changing_is_looked_at_again(other, monkeypatch):
    name = journal.beside(PATH)
    other.callback(name.unlink)
    with meanwhile(journal, "stray", lambda: name.write_bytes(b"half a header")):
        assert read() == 1
    assert other.now


@pytest.mark.parametrize(
    ("held", "use"), [("EXCLUSIVE", read), ("IMMEDIATE", lambda: write(2))], ids=["read", "write"]
)
def test_waits_for_another_program(other, held, use):
    other.enter_context(closing(sqlite3.connect(PATH))).execute(f"BEGIN {held}")
    use()
    assert other.now


def test_waits_for_a_reader_that_arrives_before_the_commit():
    with transaction(write=True) as db:
        assert pragma(db, "busy_timeout") == 60_000


def test_reads_beside_another_programs_unfinished_write():
    with closing(sqlite3.connect(PATH)) as db:
        db.execute("UPDATE t SET n = 2")
        assert read() == 1


def test_reader_sees_one_state_from_the_start():
    refusal = pytest.raises(sqlite3.OperationalError, match="locked")
    with transaction(), closing(sqlite3.connect(PATH, timeout=0)) as db, refusal:
        db.execute("BEGIN EXCLUSIVE")


def test_gives_up_on_a_lock_after_a_minute(other):
    other.patience = 1000
    # Every release must take the same lock.
    other.enter_context(locks.try_lock(other.enter_context(locks.opened(PATH)), 0))
    with refused("numbers: cannot use the table: database is locked"):
        read()
    assert 60 <= other.now < 61


def test_claims_block_neither_each_other_nor_a_transaction():
    with ExitStack() as stack:
        for start in (0, 1, 2, (1 << 56) - 1):
            stack.enter_context(database.claim(PATH, start.to_bytes(7, "big") + bytes(25), "k"))
        write(2)
    assert read() == 2


@pytest.mark.parametrize(("patience", "warnings"), [(10, 0), (200, 1)])
def test_long_wait_for_a_claim_is_announced_once(other, caplog, patience, warnings):
    other.patience = patience
    other.enter_context(database.claim(PATH, b"digest", "first"))
    with database.claim(PATH, b"digest", "second"):
        assert other.now == patience / 4
    assert caplog.messages == ["second: waiting for another signer of the same input"] * warnings


def test_file_is_made_only_on_request_and_never_touched():
    with refused("new: cannot use the table: No such file"), transaction(Path("new")):
        pass
    os.utime(PATH, (1, 1))
    for path in (Path("new"), PATH):
        with transaction(path, create=True):
            assert path.is_file()
    assert PATH.stat().st_mtime == 1


def test_only_a_regular_file_is_opened():
    with refused("not a regular file"), transaction(Path()):
        pass


def test_messages_use_the_name_that_the_user_gave():
    Path("link").symlink_to("gone")
    with refused("^link: cannot use the key file"):
        load("link")


def test_file_that_is_replaced_while_it_is_being_opened():
    sql("next", "CREATE TABLE t AS SELECT 2 AS n")
    replaced = meanwhile(journal, "stray", lambda: Path("next").replace(PATH))
    with replaced, pytest.raises(MerklebootError, match="moved or replaced"):
        read()


def test_file_that_has_lost_its_name_is_not_committed():
    refusal = pytest.raises(MerklebootError, match="moved or replaced")
    with refusal, transaction(write=True) as db:
        db.execute("UPDATE t SET n = 2")
        PATH.rename("moved")
        db.commit()
    assert sql("moved", "SELECT n FROM t") == [(1,)]


def test_file_of_another_kind_is_damaged():
    PATH.write_bytes(b"text" * 100)
    with refused("the table is damaged: file is not a database$", DamagedKeyError):
        read()


def test_database_in_memory_does_not_outlive_its_use():
    with database.in_memory() as db:
        db.execute("CREATE TABLE secret (seed)")
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        db.execute("SELECT * FROM secret")

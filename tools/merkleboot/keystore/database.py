# SPDX-License-Identifier: Apache-2.0
"""The only way into a key file, a state record or an attestation history."""

import itertools
import logging
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ..errors import DamagedKeyError, MerklebootError
from ..plumbing import files, journal, locks

Connection = TypeVar("Connection", bound=sqlite3.Connection)

LOCK_WAIT_SECONDS = 60
# Enough for 2^80.
INDEX_DIGITS = 25
# Of locks.try_lock(). The other numbers are free.
TRANSACTION_LOCK = 0
# SQLite's default, which a mark would replace.
_CACHE_SIZE = "PRAGMA cache_size = -2000"

logger = logging.getLogger(__name__)


def index_text(index: int) -> str:
    """An index can pass SQLite's 64 bits, so it is stored as text that sorts as numbers do."""
    return f"{index:0{INDEX_DIGITS}d}"


def index_from(text: object) -> int:
    if not (isinstance(text, str) and len(text) == INDEX_DIGITS and text.isdecimal()):
        raise sqlite3.DatabaseError("an index is malformed")
    return int(text)


class Transaction(sqlite3.Connection):
    """A connection that lasts for one transaction. Closing it rolls back what was not committed."""

    path: Path
    identity: os.stat_result

    def mark(self) -> None:
        """Bind the file to this transaction's journal, which has all its pages after this."""
        set_mark(self, journal.current_mark(self.path))

    def commit(self) -> None:
        self.mark()
        self.check_name()
        self.execute("COMMIT")

    def check_name(self) -> None:
        """A journal is found by the file's name, so that must be the file's still."""
        with suppress(FileNotFoundError):
            if os.path.samestat(self.identity, self.path.stat()):
                return
        raise sqlite3.OperationalError("it was moved or replaced while in use")


def set_mark(db: sqlite3.Connection, mark: int) -> None:
    """Use the one field of the header that means nothing to any release, or to SQLite's safety."""
    db.execute(f"PRAGMA default_cache_size = {mark:d}")
    db.execute(_CACHE_SIZE)


@contextmanager
def transaction(
    path: Path,
    role: str,
    *,
    write: bool = False,
    create: bool = False,
    name: Path | None = None,
    recognize: journal.Recognizer = lambda _change: True,
) -> Iterator[Transaction]:
    """Wait for the file's locks. Messages call it `name`."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with reporting(name or path, role):
        # SQLite's own waiting would look for a journal again, without our checks.
        for tries in itertools.count():
            with locks.turn(), ExitStack() as stack:
                try:
                    db = _begin(stack, Path(os.path.realpath(path)), write, create, recognize)
                except OSError as error:
                    raise sqlite3.OperationalError(error.strerror) from error
                except sqlite3.OperationalError as error:
                    if "database is locked" not in str(error) or time.monotonic() > deadline:
                        raise
                else:
                    yield db
                    return
            locks.pause(tries)


@contextmanager
def claim(path: Path, digest: bytes, signer: str) -> Iterator[None]:
    """Wait until no other thread or process claims this digest in the file. It blocks no reader."""
    number = TRANSACTION_LOCK + 1 + int.from_bytes(digest[:7], "big")
    with locks.opened(path) as file:
        for tries in itertools.count():
            with locks.try_lock(file, number) as is_ours:
                if is_ours:
                    yield
                    return
            if tries == 50:
                logger.warning("%s: waiting for another signer of the same input", signer)
            locks.pause(tries)


def _begin(
    stack: ExitStack, path: Path, write: bool, create: bool, recognize: journal.Recognizer
) -> Transaction:
    if create:
        with suppress(FileExistsError):
            path.touch(0o644, exist_ok=False)
    if path.exists() and not path.is_file():
        raise sqlite3.OperationalError("not a regular file")
    file = stack.enter_context(locks.opened(path))
    if not stack.enter_context(locks.try_lock(file, TRANSACTION_LOCK)):
        raise sqlite3.OperationalError("database is locked")
    if write and files.count_names(path) > 1:
        raise sqlite3.OperationalError(
            "it has a hard link, under which a crash could not be undone; remove all names but one"
        )
    before = journal.header(path)
    if stray := journal.stray(path, file, recognize):
        if journal.header(path) != before:
            raise sqlite3.OperationalError("database is locked")
        raise sqlite3.OperationalError(
            f"{stray.name} is the journal of another file, or of an earlier state of this one;"
            " if a file that had this name is refused as damaged, give it this journal, and"
            " otherwise delete the journal"
        )

    db = stack.enter_context(closing(_connect(path, Transaction)))
    db.path, db.identity = path, os.fstat(file.fileno())
    db.check_name()
    _configure(db)
    if write:
        # Another program may have left the file in WAL mode.
        db.execute("PRAGMA journal_mode = DELETE")
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    db.execute("PRAGMA schema_version").fetchall()
    db.execute(f"PRAGMA busy_timeout = {1000 * LOCK_WAIT_SECONDS}")
    return db


def _connect(path: Path, factory: type[Connection]) -> Connection:
    uri = f"{path.absolute().as_uri()}?mode=rw"
    return sqlite3.connect(uri, timeout=0, isolation_level=None, uri=True, factory=factory)


def _configure(db: sqlite3.Connection) -> None:
    # A commit is the journal's deletion, which only EXTRA syncs; macOS needs fullfsync.
    db.execute("PRAGMA synchronous = EXTRA")
    db.execute("PRAGMA fullfsync = ON")
    # A forward-secure key's old seeds must not linger in free pages.
    db.execute("PRAGMA secure_delete = ON")
    db.execute("PRAGMA mmap_size = 0")
    db.execute(_CACHE_SIZE)


@contextmanager
def in_memory() -> Iterator[sqlite3.Connection]:
    """Each use of this connection needs a locks.turn()."""
    with locks.turn():
        db = sqlite3.connect(":memory:", isolation_level=None)
    try:
        yield db
    finally:
        with locks.turn():
            db.close()


def save(db: sqlite3.Connection, draft: Path) -> None:
    """Copy a database into an empty file that nobody else knows of, with a mark of its own."""
    with locks.turn(), closing(_connect(draft, sqlite3.Connection)) as copy:
        set_mark(db, journal.mark_for(secrets.randbits(32)))
        _configure(copy)
        # A draft that is not whole is thrown away.
        copy.execute("PRAGMA journal_mode = OFF")
        db.backup(copy)


@contextmanager
def reporting(path: Path, role: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise MerklebootError(f"{path}: cannot use the {role}: {error}") from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        cause = str(error)
        if "disk image is malformed" in cause:
            cause += "; if it was moved after a crash, its -journal must move with it"
        raise DamagedKeyError(f"{path}: the {role} is damaged: {cause}") from error


def stamp(application_id: bytes, version: int) -> list[str]:
    """Return the statements that say what a database is."""
    number = int.from_bytes(application_id, "big")
    return [f"PRAGMA application_id = {number}", f"PRAGMA user_version = {version}"]


def check_stamp(
    db: sqlite3.Connection, path: Path, role: str, application_id: bytes, newest: int
) -> int:
    """Return the format's version."""
    if db.execute("PRAGMA application_id").fetchone()[0] != int.from_bytes(application_id, "big"):
        raise MerklebootError(f"{path}: a database, but not a merkleboot {role}")
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if not 1 <= found <= newest:
        known = " and ".join(map(str, range(1, newest + 1)))
        raise MerklebootError(f"{path}: {role} format {found}, but this release reads {known}")
    return found

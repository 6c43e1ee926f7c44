# SPDX-License-Identifier: Apache-2.0
"""The state record: how far each file of a key has got, kept apart from the files themselves.

The files of one key hold ranges that do not overlap and whose ends never move. So a range's end
names its file, and every copy of that file.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from ..errors import MerklebootError
from ..schemes.publickey import PublicKey
from . import database
from .database import index_from, index_text

ROLE = "state record"
STAMP = (b"MKBR", 1)
TABLE = "CREATE TABLE spent (end_index TEXT PRIMARY KEY, next_index TEXT NOT NULL)"


def folder() -> Path:
    return platformdirs.user_state_path("merkleboot", appauthor=False)


def path_of(key: PublicKey) -> Path:
    return folder() / f"{key.hash.hex()}.db"


def _is_new(db: database.Transaction) -> bool:
    return not db.execute("SELECT 1 FROM sqlite_master").fetchone()


class Record:
    """Without a database it is empty, and keeps nothing."""

    def __init__(self, db: database.Transaction | None, path: Path) -> None:
        self._db = db
        self._path = path
        self._marks: dict[int, int] = {}
        if db and not _is_new(db):
            database.check_stamp(db, path, ROLE, *STAMP)
            rows = db.execute("SELECT end_index, next_index FROM spent")
            self._marks = {index_from(end): index_from(mark) for end, mark in rows}

    def floor(self, end: int) -> int:
        """Return the lowest index that the file whose range has this end may still use."""
        lower_ranges = (other for other in self._marks if other < end)
        return max([self._marks.get(end, 0), *lower_ranges])

    def raise_to(self, end: int, next_index: int) -> None:
        """A full disk shows here, before the key file moves, rather than in commit()."""
        row = (index_text(end), index_text(max(next_index, self.floor(end))))
        if self._db:
            with database.reporting(self._path, ROLE):
                self._db.execute("REPLACE INTO spent VALUES (?, ?)", row)
                self._db.mark()

    def commit(self) -> None:
        if self._db:
            with database.reporting(self._path, ROLE):
                self._db.commit()


@contextmanager
def locked(key: PublicKey) -> Iterator[Record]:
    path = path_of(key)
    if key.type.scheme.is_stateless:
        # No copy of such a key is stale.
        yield Record(None, path)
        return
    with transaction(path, STAMP, [TABLE]) as db:
        yield Record(db, path)


@contextmanager
def transaction(
    path: Path, stamp: tuple[bytes, int], schema: Sequence[str]
) -> Iterator[database.Transaction]:
    """Lock a database of the state folder, which is made if it is not there."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise MerklebootError(
            f"{path.parent}: cannot keep the {ROLE} there: {error.strerror}; set XDG_STATE_HOME"
        ) from error
    while True:
        with database.transaction(path, ROLE, write=True, create=True) as db:
            if not _is_new(db):
                database.check_stamp(db, path, ROLE, *stamp)
                yield db
                return
            for statement in [*database.stamp(*stamp), *schema]:
                db.execute(statement)
            db.commit()


def floor(key: PublicKey, end: int) -> int:
    """Record.floor(), without creating or locking anything."""
    path = path_of(key)
    if not path.exists():
        return 0
    with database.transaction(path, ROLE) as db:
        return Record(db, path).floor(end)

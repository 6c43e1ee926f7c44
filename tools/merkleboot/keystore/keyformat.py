# SPDX-License-Identifier: Apache-2.0
"""The tables of a key file, and writing a new one. See docs/reference/key-file.md."""

import hashlib
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import MerklebootError
from ..plumbing import journal, locks
from ..schemes import keytypes
from ..schemes.publickey import PublicKey
from . import database, treestore
from .database import index_from, index_text

ROLE = "key file"
APPLICATION_ID = b"MKBK"
APPLICATION_ID_OFFSET = 68
# Version 2 is for keys that sign only images, so that a release which ignores that refuses them.
NEWEST_VERSION = 2
IMAGES_ONLY = "images"
# `key` is the first table, and has one row.
KEY_PAGE = 2

SCHEMA = f"""
CREATE TABLE key (
    type TEXT NOT NULL, public BLOB NOT NULL, salt BLOB NOT NULL, secret BLOB NOT NULL,
    first_index TEXT NOT NULL, next_index TEXT NOT NULL, end_index TEXT NOT NULL,
    moved TEXT NOT NULL, checksum BLOB NOT NULL
);
CREATE TABLE log (
    leaf TEXT PRIMARY KEY, next_index TEXT NOT NULL, time TEXT NOT NULL, kind TEXT NOT NULL,
    subject TEXT NOT NULL, digest BLOB, effort INTEGER, signature BLOB
);
CREATE INDEX log_by_digest ON log (digest);
{treestore.SCHEMA}
"""
# Made when it is first needed, in a file of either version.
HANDOVER_TABLE = """
CREATE TABLE IF NOT EXISTS handover (
    draft TEXT PRIMARY KEY, target BLOB NOT NULL, command TEXT NOT NULL,
    end_index TEXT NOT NULL, position INTEGER NOT NULL, missing BLOB NOT NULL
)
"""


@dataclass(frozen=True, repr=False)
class KeyRow:
    public: PublicKey
    salt: bytes
    # Encrypted, if there is a salt.
    secret: bytes
    first_index: int
    next_index: int
    end_index: int
    # How many indices below next_index went to another file, or to a device.
    moved: int
    images_only: bool

    @property
    def used(self) -> int:
        return self.next_index - self.first_index - self.moved

    @property
    def remaining(self) -> int:
        return self.end_index - self.next_index

    def write(self, db: sqlite3.Connection) -> None:
        numbers = map(index_text, self._numbers())
        fields = (self.public.type.name, self.public.raw, self.salt, self.secret, *numbers)
        values = (*fields, self._checksum(), *self._limits())
        db.execute("DELETE FROM key")
        db.execute(f"INSERT INTO key VALUES ({', '.join('?' * len(values))})", values)

    @classmethod
    def read(cls, db: sqlite3.Connection, path: Path) -> "KeyRow":
        """Damage raises sqlite3.DatabaseError."""
        images_only = database.check_stamp(db, path, ROLE, APPLICATION_ID, NEWEST_VERSION) == 2
        rows = db.execute("SELECT * FROM key").fetchall()
        if images_only:
            rows = [row[:-1] if row[-1] == IMAGES_ONLY else () for row in rows]
        match rows:
            case [(str(name), bytes(raw), bytes(salt), bytes(secret), *numbers, checksum)] if (
                len(numbers) == 4
            ):
                key_type = keytypes.find(name)
            case _:
                raise sqlite3.DatabaseError("its key record is malformed")
        if key_type is None:
            raise MerklebootError(f"{path}: this release does not know key type {name!r}")
        first, following, end, moved = map(index_from, numbers)
        row = cls(PublicKey(key_type, raw), salt, secret, first, following, end, moved, images_only)
        if not row.first_index <= row.next_index <= row.end_index <= key_type.capacity:
            raise sqlite3.DatabaseError(f"its next index, {row.next_index}, is outside its range")
        if checksum != row._checksum():
            raise sqlite3.DatabaseError("its seeds and indices do not match their checksum")
        last = db.execute("SELECT next_index FROM log ORDER BY leaf DESC LIMIT 1").fetchone()
        if last and index_from(last[0]) > row.next_index:
            raise sqlite3.DatabaseError("its next index is behind its signing log")
        return row

    def _numbers(self) -> tuple[int, ...]:
        return self.first_index, self.next_index, self.end_index, self.moved

    def _limits(self) -> tuple[str, ...]:
        return (IMAGES_ONLY,) if self.images_only else ()

    def _checksum(self) -> bytes:
        words = (self.public.type.name, *self._numbers(), len(self.salt), *self._limits())
        text = "".join(f"{word} " for word in words)
        return hashlib.sha256(text.encode() + self.public.raw + self.salt + self.secret).digest()


@contextmanager
def in_memory(name: Path, images_only: bool) -> Iterator[sqlite3.Connection]:
    """Yield the empty tables of a key that is not on disk yet."""
    with database.reporting(name, ROLE), database.in_memory() as db:
        with locks.turn():
            db.executescript(SCHEMA)
            if images_only:
                db.execute("ALTER TABLE key ADD COLUMN signs TEXT")
            for statement in database.stamp(APPLICATION_ID, 2 if images_only else 1):
                db.execute(statement)
        yield db


def save(db: sqlite3.Connection, row: KeyRow, draft: Path, is_usable: bool = True) -> None:
    """Write a new key file. Unless it is usable, it lacks its APPLICATION_ID."""
    with locks.turn():
        row.write(db)
        if not is_usable:
            db.execute("PRAGMA application_id = 0")
        database.save(db, draft)


def recognize(change: journal.Change) -> bool:
    """Tell by its contents whether a journal belongs to a key file that has no mark."""
    if KEY_PAGE in change.old:
        # The type, the public key and the range's end. That reads as empty if the secret runs over
        # the page, but only a GMSS key's does, and such a key has one range.
        old, new = (journal.first_row(pages[KEY_PAGE]) for pages in (change.old, change.new))
        return old[:2] == new[:2] and old[6:7] == new[6:7]
    # It was logging a signature, or storing a large tree. A log row starts with its two indices and
    # its time, and may have been on its way to a page that was never written.
    rows = re.findall(rb"\d{54}-\d\d-\d\dT[\d:+]{14}", b"".join(change.old.values()))
    present = b"".join(change.new.values())
    return 1 in change.old and (
        not rows or change.is_cut_short or any(row in present for row in rows)
    )

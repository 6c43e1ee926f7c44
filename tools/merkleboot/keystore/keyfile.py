# SPDX-License-Identifier: Apache-2.0
"""A private key file in use. Every change to its index goes through Update.commit()."""

import dataclasses
import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from ..errors import DamagedKeyError, ExhaustedKeyError, MerklebootError, StaleKeyError
from ..plumbing.passphrase import Passphrase
from . import database, keyformat, record
from .database import index_from, index_text
from .keyformat import KeyRow
from .treestore import TreeStore
from .vault import Vault

Kind = Literal["image", "blob", "advance", "split", "provision"]


class Purpose(NamedTuple):
    """What the log says of a step."""

    kind: Kind
    subject: str = ""
    digest: bytes | None = None
    effort: int | None = None


class LogEntry(TypedDict):
    index: int
    count: int
    time: str
    kind: str
    subject: str
    digest: str | None
    effort: int | None
    signed: bool


class Handover(NamedTuple):
    """Indices that have left the file, for a draft that may not have its name yet."""

    # The draft's name, in the target's folder.
    draft: str
    target: Path
    # The words of the command that finishes it.
    command: str
    end: int
    # What the draft still lacks to be of any use, and where that goes.
    position: int
    missing: bytes


class KeyFile:
    """Each method is one transaction, so any number of processes may share the file."""

    def __init__(self, path: Path, passphrase: Passphrase = None) -> None:
        self.path = path
        self._passphrase = passphrase
        # A symbolic link may be pointed elsewhere, and the current folder changed, while we work.
        self._real_path = Path(os.path.realpath(path))
        self._is_checked = False
        with self._open(write=False) as db:
            # As last seen. Only within locked() is it sure to be current.
            self.row = KeyRow.read(db, path)
        self.public = self.row.public

    @cached_property
    def vault(self) -> Vault:
        return Vault(self.path, self.row.salt, self._passphrase)

    @property
    def secret(self) -> bytes:
        """The first use may ask for the passphrase, so it should come before locked()."""
        return self.vault.unseal(self.row.secret, self.public)

    @property
    def used(self) -> int:
        return self.row.used

    def damaged(self, cause: str) -> DamagedKeyError:
        return DamagedKeyError(f"{self.path}: the key file is damaged: {cause}")

    def stale(self, cause: str, options: str = "") -> StaleKeyError:
        return StaleKeyError(
            f"{self.path}: an older copy of its key: its next index is {self.row.next_index}, but"
            f" {cause}; use the newer file, or if that is lost, 'merkleboot advance{options}'"
        )

    def is_stale(self) -> bool:
        # In this order, because the file moves before its record.
        floor = record.floor(self.public, self.row.end_index)
        with self._transaction() as db:
            self._check_whole(db)
        return self.row.next_index < floor

    @contextmanager
    def claim(self, purpose: Purpose) -> Iterator[None]:
        """Wait until no other thread or process is signing the same input with this file."""
        name = hashlib.sha256(purpose.kind.encode() + (purpose.digest or b"")).digest()
        with database.claim(self._real_path, name, str(self.path)):
            yield

    def find_signature(self, purpose: Purpose) -> tuple[bytes, int] | None:
        """Return the logged signature of this digest and the effort that it was given."""
        with self._transaction() as db:
            row = db.execute(
                "SELECT CAST(signature AS BLOB), effort FROM log"
                " WHERE digest = ? AND kind = ? AND signature IS NOT NULL ORDER BY leaf",
                (purpose.digest, purpose.kind),
            ).fetchone()
        return None if row is None else (row[0], row[1])

    def signature_at(self, index: int) -> bytes | None:
        with self._transaction() as db:
            query = "SELECT CAST(signature AS BLOB) FROM log WHERE leaf = ?"
            row = db.execute(query, (index_text(index),)).fetchone()
        return None if row is None else row[0]

    def log_signature(self, index: int, purpose: Purpose, signature: bytes) -> None:
        with self._transaction(write=True) as db:
            update = db.execute(
                "UPDATE log SET signature = ? WHERE leaf = ? AND digest = ? AND signature IS NULL",
                (signature, index_text(index), purpose.digest),
            )
            if update.rowcount != 1:
                raise MerklebootError(f"{self.path}: replaced by a copy while in use")
            db.commit()

    def handovers(self) -> list[Handover]:
        with self._transaction() as db:
            return _handovers(db)

    def log(self) -> list[LogEntry]:
        with self._transaction() as db:
            rows = db.execute(
                "SELECT leaf, next_index, CAST(time AS TEXT), CAST(kind AS TEXT),"
                " CAST(subject AS TEXT), nullif(lower(hex(digest)), ''), CAST(effort AS INTEGER),"
                " signature IS NOT NULL FROM log ORDER BY leaf"
            )
            return [
                LogEntry(
                    index=index_from(leaf),
                    count=index_from(after) - index_from(leaf),
                    time=time,
                    kind=kind,
                    subject=subject,
                    digest=digest,
                    effort=effort,
                    signed=bool(signed),
                )
                for leaf, after, time, kind, subject, digest, effort, signed in rows
            ]

    @contextmanager
    def locked(self, may_be_stale: bool = False) -> Iterator["Update"]:
        """Lock the key's record, which shuts out this file's copies too, and then the file."""
        with record.locked(self.public) as spent, self._transaction(write=True) as db:
            self._check_whole(db)
            update = Update(self, db, spent)
            if self.row.next_index < update.floor and not may_be_stale:
                raise self.stale(f"this machine has seen it reach {update.floor}")
            yield update

    def _open(self, write: bool) -> AbstractContextManager[database.Transaction]:
        return database.transaction(
            self._real_path,
            keyformat.ROLE,
            write=write,
            name=self.path,
            recognize=keyformat.recognize,
        )

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[database.Transaction]:
        with self._open(write) as db:
            row = KeyRow.read(db, self.path)
            if (row.public, row.end_index) != (self.public, self.row.end_index):
                raise MerklebootError(f"{self.path}: replaced by another key while in use")
            if row.next_index < self.row.next_index:
                raise StaleKeyError(f"{self.path}: replaced by an older copy while in use")
            self.row = row
            yield db

    def _check_whole(self, db: sqlite3.Connection) -> None:
        """Never build on half a commit, which is what a file without its journal may hold."""
        if not self._is_checked:
            if db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError("database disk image is malformed")
            self._is_checked = True


def _handovers(db: sqlite3.Connection) -> list[Handover]:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'handover'").fetchone():
        return []
    rows = db.execute(
        "SELECT CAST(draft AS TEXT), CAST(target AS BLOB), CAST(command AS TEXT),"
        " end_index, CAST(position AS INTEGER), CAST(missing AS BLOB) FROM handover"
    )
    return [
        Handover(draft, Path(os.fsdecode(target)), command, index_from(end), position, missing)
        for draft, target, command, end, position, missing in rows
    ]


class Update:
    """A key file under its lock. Nothing lasts without one of the two commits."""

    def __init__(self, key: KeyFile, db: database.Transaction, spent: record.Record) -> None:
        self._key = key
        self._db = db
        self._spent = spent
        self.trees = TreeStore(db, key.public.type)
        self.floor = spent.floor(key.row.end_index)

    def has_spent_from(self, index: int) -> bool:
        """Whether this file, or the one that it was split from, went past this index."""
        query = self._db.execute("SELECT 1 FROM log WHERE leaf >= ?", (index_text(index),))
        return index < self._key.row.first_index or query.fetchone() is not None

    def handovers(self) -> list[Handover]:
        return _handovers(self._db)

    def put_handover(self, handover: Handover) -> None:
        self._db.execute(keyformat.HANDOVER_TABLE)
        draft, target, command, end, position, missing = handover
        row = (draft, os.fsencode(target), command, index_text(end), position, missing)
        self._db.execute("REPLACE INTO handover VALUES (?, ?, ?, ?, ?, ?)", row)

    def drop_handover(self, handover: Handover) -> None:
        self._db.execute("DELETE FROM handover WHERE draft = ?", (handover.draft,))

    def check_can_spend(self) -> None:
        key, row = self._key, self._key.row
        if not row.remaining:
            match self._db.execute("SELECT kind FROM log ORDER BY leaf DESC LIMIT 1").fetchone():
                case ("provision",):
                    cause = "this key has moved to a device, and signs only there"
                case _:
                    cause = f"key exhausted: all {row.used} signatures are spent"
            raise ExhaustedKeyError(f"{key.path}: {cause}")

    def check_can_write(self) -> None:
        """SQLite finds out that a file is read-only when it first writes."""
        self._key.row.write(self._db)
        self._spent.raise_to(self._key.row.end_index, self._key.row.next_index)

    def commit(self, purpose: Purpose, next_index: int, secret: bytes | None = None) -> None:
        """Durably give up every index below `next_index`."""
        key, row = self._key, self._key.row
        if not row.next_index < next_index <= row.end_index:
            raise MerklebootError(f"{key.path}: index {next_index} is not ahead in its range")
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        subject = os.fsencode(purpose.subject).decode(errors="replace")
        span = index_text(row.next_index), index_text(next_index)
        self._db.execute(
            "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            (*span, now, purpose.kind, subject, purpose.digest, purpose.effort),
        )
        moved = next_index - row.next_index if purpose.kind in ("split", "provision") else 0
        self._commit(
            dataclasses.replace(row, next_index=next_index, moved=row.moved + moved), secret
        )

    def commit_in_place(self, secret: bytes | None = None) -> None:
        """Keep new trees, a handover's progress, or a new secret for the same index."""
        self._commit(self._key.row, secret)

    def _commit(self, row: KeyRow, secret: bytes | None) -> None:
        key = self._key
        if secret is not None:
            row = dataclasses.replace(row, secret=key.vault.seal(secret, key.public))
        self._spent.raise_to(row.end_index, row.next_index)
        row.write(self._db)
        # A crash between the two commits leaves the record behind, but only by indices that
        # nobody has used. The other order would make a sound file look stale.
        self._db.commit()
        key.row = row
        self._spent.commit()

# SPDX-License-Identifier: Apache-2.0
"""The highest index that each device's key has shown, and whether it has ever repeated one."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from ..errors import MerklebootError
from ..keystore import database
from ..keystore.database import index_from, index_text
from ..schemes.publickey import PublicKey

ROLE = "attestation history"
STAMP = (b"MKBA", 1)
TABLE = "CREATE TABLE seen (keyhash BLOB PRIMARY KEY, highest TEXT NOT NULL, repeated TEXT)"
# Made when it is first needed. A release that knows no tokens passes over it.
TOKENS = "CREATE TABLE IF NOT EXISTS tokens (digest BLOB PRIMARY KEY) WITHOUT ROWID"


class History:
    def __init__(self, path: Path | None, key: PublicKey) -> None:
        if path is None:
            folder = platformdirs.user_state_path("merkleboot", appauthor=False)
            folder.mkdir(0o700, parents=True, exist_ok=True)
            path = folder / "attest.db"
        self._path = path
        self._keyhash = key.hash

    def highest(self) -> int:
        """Return -1 for a new key. Raise if the key has ever repeated an index."""
        with self._locked() as db:
            return self._highest(db)

    def add(self, index: int, token: bytes | None = None) -> None:
        """Remember the index of a valid signature. Raise, now and ever after, if it is not new.

        Given what a token signs, refuse a second copy without that alarm: anyone can make one.
        """
        with self._locked() as db:
            highest = self._highest(db)
            if token is not None:
                db.execute(TOKENS)
                digest = hashlib.sha256(index_text(index).encode() + token).digest()
                if not db.execute("INSERT OR IGNORE INTO tokens VALUES (?)", [digest]).rowcount:
                    raise MerklebootError(f"the token of index {index} has been checked before")
            repeated = index_text(index) if index <= highest else None
            row = (self._keyhash, index_text(max(index, highest)), repeated)
            db.execute("REPLACE INTO seen VALUES (?, ?, ?)", row)
        if repeated:
            # Raises the alarm, now that it is stored.
            self.highest()

    def _highest(self, db: sqlite3.Connection) -> int:
        query = "SELECT highest, repeated FROM seen WHERE keyhash = ?"
        row = db.execute(query, [self._keyhash]).fetchone()
        if row is None:
            return -1
        highest = index_from(row[0])
        if row[1] is not None:
            raise MerklebootError(
                f"ALARM: this key has signed with index {index_from(row[1])} after index {highest};"
                " it can no longer be trusted, so replace it"
            )
        return highest

    @contextmanager
    def _locked(self) -> Iterator[sqlite3.Connection]:
        with database.transaction(self._path, ROLE, write=True, create=True) as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in [*database.stamp(*STAMP), TABLE]:
                    db.execute(statement)
            database.check_stamp(db, self._path, ROLE, *STAMP)
            yield db
            if db.total_changes:
                db.commit()

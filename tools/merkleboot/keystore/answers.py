# SPDX-License-Identifier: Apache-2.0
"""The state record of a key that a command or a token holds: what it was asked, and answered.

No transaction lasts while the signer works: it may be this tool, with the same state folder.
"""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from . import database, record

STAMP = (b"MKBA", 1)
SCHEMA = (
    "CREATE TABLE answer"
    " (request BLOB PRIMARY KEY, floor BLOB NOT NULL, leaf BLOB UNIQUE, signature BLOB)",
)
# An HSS index has up to 200 bits. Big-endian blobs of one size sort as numbers do.
INDEX_SIZE = 32


def _blob(index: int) -> bytes:
    return index.to_bytes(INDEX_SIZE, "big")


def _floor(db: database.Transaction) -> int:
    (highest,) = db.execute("SELECT CAST(max(leaf) AS BLOB) FROM answer").fetchone()
    return 0 if highest is None else int.from_bytes(highest, "big") + 1


class Answers:
    """A request is named by the SHA-256 of the message to sign."""

    def __init__(self, keyhash: bytes) -> None:
        self.path = record.folder() / f"{keyhash.hex()}.answers.db"

    def _locked(self) -> AbstractContextManager[database.Transaction]:
        return record.transaction(self.path, STAMP, SCHEMA)

    def floor(self) -> int:
        """Return the index after the highest that the key has been seen to use."""
        if not self.path.exists():
            return 0
        with self._locked() as db:
            return _floor(db)

    def count(self) -> int:
        if not self.path.exists():
            return 0
        with self._locked() as db:
            return int(db.execute("SELECT count(signature) FROM answer").fetchone()[0])

    def find(self, request: bytes) -> bytes | None:
        with self._locked() as db:
            query = "SELECT CAST(signature AS BLOB) FROM answer WHERE request = ?"
            row = db.execute(query, (request,)).fetchone()
        return None if row is None else row[0]

    @contextmanager
    def claim(self, request: bytes, signer: str) -> Iterator[None]:
        """Wait until nobody else is asking this signer for the same. Call find() first."""
        name = hashlib.sha256(request + signer.encode(errors="replace")).digest()
        with database.claim(self.path, name, signer):
            yield

    def ask(self, request: bytes) -> int:
        """Note a request before it is made, and return the lowest index that may answer it.

        That is the floor at the first attempt. A signer that has a log answers a later one with
        the signature that got lost, whatever it has signed since.
        """
        with self._locked() as db:
            row = (request, _blob(_floor(db)))
            db.execute("INSERT OR IGNORE INTO answer VALUES (?, ?, NULL, NULL)", row)
            query = "SELECT CAST(floor AS BLOB) FROM answer WHERE request = ?"
            (floor,) = db.execute(query, (request,)).fetchone()
            db.commit()
        return int.from_bytes(floor, "big")

    def keep(self, request: bytes, index: int | None, signature: bytes) -> bool:
        """Return False, and keep nothing, if that index has given another signature."""
        leaf = None if index is None else _blob(index)
        with self._locked() as db:
            query = "SELECT 1 FROM answer WHERE leaf = ? AND signature != ?"
            if db.execute(query, (leaf, signature)).fetchone():
                return False
            db.execute(
                "REPLACE INTO answer VALUES (?, ?, ?, ?)",
                (request, _blob(index or 0), leaf, signature),
            )
            db.commit()
        return True

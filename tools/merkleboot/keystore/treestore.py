# SPDX-License-Identifier: Apache-2.0
"""A key file's cached trees, and the links by which each tree is signed from the layer above."""

import hashlib
import sqlite3
from collections.abc import Sequence

from ..plumbing import locks
from ..schemes.scheme import KeyType
from ..schemes.trees import Tree

NODES_PER_CHUNK = 512

SCHEMA = """
CREATE TABLE tree (
    layer INTEGER NOT NULL, number INTEGER NOT NULL, height INTEGER NOT NULL,
    chunk INTEGER NOT NULL, nodes BLOB NOT NULL,
    PRIMARY KEY (layer, number, height, chunk)
);
CREATE TABLE link (
    layer INTEGER NOT NULL, number INTEGER NOT NULL, signature BLOB NOT NULL,
    checksum BLOB NOT NULL,
    PRIMARY KEY (layer, number)
);
"""


def _checksum(tree: Tree, signature: bytes) -> bytes:
    return hashlib.sha256(f"{tree.layer} {tree.number} ".encode() + signature).digest()


class TreeStore:
    """Works within its caller's transaction. Damage raises sqlite3.DatabaseError."""

    def __init__(self, db: sqlite3.Connection, key_type: KeyType) -> None:
        self._db = db
        self._type = key_type

    @locks.turn()
    def has(self, tree: Tree) -> bool:
        query = "SELECT 1 FROM tree WHERE layer = ? AND number = ?"
        return self._db.execute(query, tree).fetchone() is not None

    @locks.turn()
    def add(self, tree: Tree, rows: Sequence[bytes]) -> None:
        """Store a tree in place of the spent ones before it on its layer."""
        step = NODES_PER_CHUNK * self._type.n
        self._db.execute("DELETE FROM tree WHERE layer = ? AND number < ?", tree)
        self._db.executemany(
            "INSERT INTO tree VALUES (?, ?, ?, ?, ?)",
            (
                (*tree, height, start // step, row[start : start + step])
                for height, row in enumerate(rows)
                for start in range(0, len(row), step)
            ),
        )

    def root(self, tree: Tree) -> bytes:
        return self._node(tree, self._type.height, 0)

    def path(self, tree: Tree, leaf: int) -> bytes:
        heights = range(self._type.height)
        return b"".join(self._node(tree, height, (leaf >> height) ^ 1) for height in heights)

    def rows(self, tree: Tree) -> list[bytes]:
        """Return the whole of a small tree."""
        top = self._type.height
        return [
            b"".join(self._node(tree, height, number) for number in range(1 << top - height))
            for height in range(top + 1)
        ]

    @locks.turn()
    def link(self, tree: Tree) -> bytes | None:
        """Return the one-time signature of a tree's root, followed by that leaf's path."""
        query = "SELECT signature, checksum FROM link WHERE layer = ? AND number = ?"
        match self._db.execute(query, tree).fetchone():
            case None:
                return None
            case (bytes(signature), checksum) if checksum == _checksum(tree, signature):
                return signature
        raise sqlite3.DatabaseError("an upper signature does not match its checksum")

    @locks.turn()
    def add_link(self, tree: Tree, signature: bytes) -> None:
        row = (*tree, signature, _checksum(tree, signature))
        self._db.execute("INSERT INTO link VALUES (?, ?, ?, ?)", row)

    @locks.turn()
    def copy_to(self, db: sqlite3.Connection) -> None:
        """Copy the cached trees, and their links, into a new key file."""
        db.executemany(
            "INSERT INTO tree VALUES (?, ?, ?, ?, ?)", self._db.execute("SELECT * FROM tree")
        )
        query = "SELECT * FROM link WHERE (layer, number) IN (SELECT layer, number FROM tree)"
        db.executemany("INSERT INTO link VALUES (?, ?, ?, ?)", self._db.execute(query))

    @locks.turn()
    def _node(self, tree: Tree, height: int, number: int) -> bytes:
        n = self._type.n
        chunk, place = divmod(number, NODES_PER_CHUNK)
        match self._db.execute(
            "SELECT substr(nodes, ?, ?) FROM tree"
            " WHERE layer = ? AND number = ? AND height = ? AND chunk = ?",
            (1 + place * n, n, *tree, height, chunk),
        ).fetchone():
            case (bytes(node),) if len(node) == n:
                return node
        raise sqlite3.DatabaseError("its tree cache lacks a node")

# SPDX-License-Identifier: Apache-2.0
"""Whether a rollback journal belongs to the database beside it.

SQLite pairs the two by name alone, and plays a journal into whatever file has that name. So each
commit marks the database's header with its journal's nonce. A journal holds the header as it was
before, and belongs to a file that has either mark. The layouts are those of SQLite's "Database File
Format": the database header, the rollback journal, b-tree pages and records.
"""

import os
import struct
from collections.abc import Callable
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

from . import locks

# The files that SQLite keeps beside a database.
SUFFIXES = ("-journal", "-wal", "-shm")

_MAGIC = bytes.fromhex("d9d505f920a163d7")
_JOURNAL_HEADER = struct.Struct(">8s5I")
# The write version, the change counter, the size in pages, and the suggested cache size.
_DATABASE_HEADER = struct.Struct(">18xB5xII16xI")
_WAL_VERSION = 2


@dataclass(frozen=True)
class Change:
    """What playing a journal would do."""

    # By page number: the journal's pages, and the file's at those numbers or past its former end.
    old: dict[int, bytes]
    new: dict[int, bytes]
    # The file is shorter than its header says.
    is_cut_short: bool


# Whether a journal belongs to a file without a mark, which only release 0.1.0 has written.
Recognizer = Callable[[Change], bool]


def beside(path: Path, suffix: str = "-journal") -> Path:
    return path.with_name(path.name + suffix)


def mark_for(nonce: int) -> int:
    """A mark is never 0, and is a valid cache size."""
    return 1 << 29 | nonce % (1 << 29)


def header(path: Path) -> bytes:
    """Return the header of a database's journal, or zeros."""
    try:
        with locks.opened(beside(path)) as file:
            return file.read(_JOURNAL_HEADER.size).ljust(_JOURNAL_HEADER.size, b"\0")
    except FileNotFoundError:
        return bytes(_JOURNAL_HEADER.size)


def current_mark(path: Path) -> int:
    """Return the mark for the transaction that is writing to this database."""
    return mark_for(_JOURNAL_HEADER.unpack(header(path))[2])


def _read(file: FileIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size).ljust(size, b"\0")


def stray(path: Path, database: FileIO, recognize: Recognizer) -> Path | None:
    """Return a file that SQLite would play into this database, and should not."""
    if not os.fstat(database.fileno()).st_size:
        return None
    version = _DATABASE_HEADER.unpack(_read(database, 0, _DATABASE_HEADER.size))[0]
    if version != _WAL_VERSION and beside(path, "-wal").exists():
        return beside(path, "-wal")
    try:
        with locks.opened(beside(path)) as journal:
            return None if _is_harmless(journal, database, recognize) else beside(path)
    except FileNotFoundError:
        return None


def _is_harmless(journal: FileIO, database: FileIO, recognize: Recognizer) -> bool:
    start = _read(journal, 0, _JOURNAL_HEADER.size)
    magic, count, nonce, old_pages, sector_size, page_size = _JOURNAL_HEADER.unpack(start)
    if not magic[0]:
        # Its commit had not begun, and SQLite ignores it.
        return True
    if magic != _MAGIC or not 512 <= page_size <= 1 << 16:
        return False

    old = {}
    record_size = 4 + page_size + 4
    for place in range(min(count, os.fstat(journal.fileno()).st_size // record_size)):
        record = _read(journal, sector_size + place * record_size, record_size)
        old[int.from_bytes(record[:4], "big")] = record[4:-4]
    old.pop(0, None)
    _, old_counter, _, old_mark = _DATABASE_HEADER.unpack_from(old.get(1, bytes(page_size)))
    _, counter, pages, mark = _DATABASE_HEADER.unpack_from(_read(database, 0, page_size))
    if (counter - old_counter) % (1 << 32) > 1:
        return False
    if mark or old_mark:
        return mark in (old_mark, mark_for(nonce))

    present = os.fstat(database.fileno()).st_size // page_size
    numbers = {*old, *range(old_pages + 1, present + 1)}
    new = {number: _read(database, (number - 1) * page_size, page_size) for number in numbers}
    return recognize(Change(old, new, present < pages))


def first_row(page: bytes) -> list[bytes]:
    """Return the text and blob columns of a leaf page's first row, as far as the page has them."""
    at = int.from_bytes(page[8:10], "big")

    def varint() -> int:
        nonlocal at
        value = 0
        for byte in page[at : at + 8]:
            at, value = at + 1, value << 7 | byte & 0x7F
            if byte < 0x80:
                break
        return value

    _payload_size, _rowid = varint(), varint()
    start = at
    end = min(start + varint(), len(page))
    columns, offset = [], end
    while at < end:
        size = max(varint() - 12, 0) // 2
        columns.append(page[offset : offset + size])
        offset += size
    return columns

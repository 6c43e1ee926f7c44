# SPDX-License-Identifier: Apache-2.0
"""Firmware files: binary, or Intel HEX."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from intelhex import IntelHex, IntelHexError

from ..errors import MerklebootError
from ..plumbing import files

END_RECORD = ":00000001FF"
# HEX takes nearly three times the room, and a file that is written must be one that can be read.
MAX_HEX_DATA_SIZE = 64 * files.MIB
# The HEX library needs about a hundred bytes of memory for each byte, so it gets a block at a time.
BLOCK_SIZE = 1 << 16
BASE_RECORDS = (":02000002", ":02000004")
HEX_SUFFIXES = (".hex", ".ihex", ".ihx")
# A record on a line of its own, with only text before it. UTF-16 counts, to be refused by name.
HEX_START = re.compile(
    rb"(\xef\xbb\xbf)?([\s -~]*[\r\n])?[ \t]*:[0-9A-Fa-f]{10,}[ \t]*([\r\n]|$)|\xff\xfe:\x00"
)
SNIFF_SIZE = 4096

Segment = tuple[int, bytes]


@dataclass(frozen=True)
class Firmware:
    name: Path
    # In rising order, and at least one. A binary file has one, at address 0.
    segments: list[Segment]
    is_hex: bool

    @property
    def address(self) -> int | None:
        """Of the first byte. A binary file has none."""
        return self.segments[0][0] if self.is_hex else None

    @property
    def size(self) -> int:
        return _end(self.segments[-1]) - self.segments[0][0]

    def check_within(self, size: int, room: str) -> None:
        """Refuse data that lies past `size` bytes and apart from the rest, and say where."""
        first = self.segments[0][0]
        gaps = [(_end(before), start) for before, (start, _) in pairwise(self.segments)]
        if far := [(stop, start) for stop, start in gaps if start > stop and start >= first + size]:
            stop, start = max(far, key=lambda gap: gap[1] - gap[0])
            raise MerklebootError(
                f"{self.name}: its data spans {first:#x} to {first + self.size:#x},"
                f" more than {room}: it stops at {stop:#x} and goes on at {start:#x}"
            )

    def data(self, size: int | None = None, gap: bytes = b"\xff") -> bytes:
        """Return up to `size` bytes from the start, or all, with the gaps filled."""
        first = self.segments[0][0]
        size = self.size if size is None else min(size, self.size)
        if size > files.MAX_FILE_SIZE:
            limit = f"the limit of {files.MAX_FILE_SIZE // files.MIB} MiB"
            self.check_within(files.MAX_FILE_SIZE, limit)
            raise MerklebootError(f"{self.name}: its data spans more than {limit}")
        pieces, end = [], first
        for start, segment in self.segments:
            pieces += [
                gap * (min(start, first + size) - end),
                segment[: max(first + size - start, 0)],
            ]
            end = start + len(segment)
        return b"".join(filter(None, pieces))

    def at(self, address: int, size: int) -> bytes:
        """Return what erased flash would hold there, once this file is written to it."""
        data = bytearray(b"\xff" * size)
        index = bisect_right(self.segments, address, key=_end)
        while index < len(self.segments) and self.segments[index][0] < address + size:
            start, segment = self.segments[index]
            piece = segment[max(address - start, 0) : address + size - start]
            offset = max(start - address, 0)
            data[offset : offset + len(piece)] = piece
            index += 1
        return bytes(data)


def _end(segment: Segment) -> int:
    return segment[0] + len(segment[1])


def is_hex(path: Path) -> bool:
    """Whether an output of this name is written as HEX."""
    return path.suffix.lower() in HEX_SUFFIXES


def looks_like_hex(content: bytes) -> bool:
    return bool(HEX_START.match(content[:SNIFF_SIZE]))


def holds_hex(path: Path, content: bytes) -> bool:
    """HEX may have any name. As in imgtool, a name that ends in .hex can be nothing else."""
    return path.suffix.lower() == ".hex" or looks_like_hex(content)


def read(path: Path) -> Firmware:
    content = files.read(path)
    return decode(content, path, holds_hex(path, content))


def decode(content: bytes, name: Path, as_hex: bool) -> Firmware:
    segments = _parse_hex(content, name) if as_hex else [(0, content)]
    if not any(data for _, data in segments):
        raise MerklebootError(f"{name}: holds no data")
    return Firmware(name, segments, as_hex)


def _segments(records: list[str], path: Path) -> Iterator[Segment]:
    starts = [line for line, record in enumerate(records) if record.startswith(BASE_RECORDS)]
    for first, end in pairwise([0, *starts, len(records)]):
        try:
            memory = IntelHex(io.StringIO("\n".join(records[first:end])))
        except (IntelHexError, ValueError) as error:
            if hasattr(error, "line"):
                error.line += first
            raise MerklebootError(f"{path}: not Intel HEX: {error}") from error
        for start, stop in memory.segments():
            yield start, memory.tobinstr(start, stop - 1)


def _parse_hex(content: bytes, path: Path) -> list[Segment]:
    try:
        records = [line.strip().upper() for line in content.decode("utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise MerklebootError(f"{path}: not Intel HEX in UTF-8") from error
    if not any(records):
        return []
    segments = sorted(_segments(records, path))
    # The library stops at an end record and does not miss one, so either way data could be lost.
    if END_RECORD not in records or any(records[records.index(END_RECORD) + 1 :]):
        raise MerklebootError(f"{path}: truncated or joined: HEX must end with its one end record")
    for before, (start, _) in pairwise(segments):
        if start < _end(before):
            raise MerklebootError(f"{path}: two records give data for address {start:#x}")
    return segments


def to_hex(pieces: Iterable[Segment]) -> bytes:
    """Encode (address, bytes) pairs, given in rising order."""
    blocks = []
    for address, data in pieces:
        borders = range(-address % BLOCK_SIZE, len(data), BLOCK_SIZE)
        for start, stop in pairwise([0, *borders, len(data)]):
            memory, text = IntelHex(), io.StringIO()
            memory.frombytes(data[start:stop], address + start)
            memory.write_hex_file(text)
            blocks.append(text.getvalue().removesuffix(f"{END_RECORD}\n").encode())
    return b"".join([*blocks, f"{END_RECORD}\n".encode()])

# SPDX-License-Identifier: Apache-2.0
"""A device's identity, and the list of a fleet's public keys. See docs/reference/formats.md."""

import codecs
import csv
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import MerklebootError
from ..plumbing import files
from ..schemes import gmss, key_parsing
from ..schemes.publickey import PublicKey
from ..signers import keys

COLUMNS = ["device", "type", "ueid", "public_key"]
# RFC 9711, 4.2.1.1.
UEID_RAND = b"\1"


def hss_key_of(key: PublicKey) -> bytes:
    return (b"\0\0\0\1" if key.type.scheme.framed_as_hss else b"") + key.raw


def ueid_of(hss_key: bytes) -> bytes:
    return UEID_RAND + hashlib.sha256(hss_key).digest()


class Device(NamedTuple):
    # None unless it is from a list.
    name: str | None
    key: PublicKey

    @property
    def hss_key(self) -> bytes:
        return hss_key_of(self.key)

    @property
    def ueid(self) -> bytes:
        return ueid_of(self.hss_key)

    @property
    def line(self) -> str:
        return f"{self.name},{self.key.type.name},{self.ueid.hex()},{self.hss_key.hex()}\n"


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], skipinitialspace=True), [])]


def _is_header(line: str) -> bool:
    return line.lower().replace('"', "").replace(" ", "").split(",")[: len(COLUMNS)] == COLUMNS


def parse_line(line: str) -> Device | None:
    """Return None for a line that is cut short or damaged."""
    try:
        name, _type, ueid, hss_key, *_ = _cells(line)
        key = key_parsing.from_raw(bytes.fromhex(hss_key))
        if key and name.isprintable() and Device(name, key).ueid == bytes.fromhex(ueid):
            return Device(name, key)
    except (ValueError, csv.Error):
        pass
    return None


def entries(path: Path, lines: list[str], containing: str = "") -> Iterator[Device]:
    """Yield the devices of a list's lines, or of those lines that have this text."""
    rows = ((number, line) for number, line in enumerate(lines, 1) if line)
    rows = ((number, line) for number, line in rows if containing in line.lower())
    for number, line in rows:
        if device := parse_line(line):
            yield device
        elif not _is_header(line):
            raise MerklebootError(f"{path}: line {number} is not a device with its UEID and key")


def read_lines(path: Path) -> list[str]:
    return files.read_lines(path, "a list of public keys", files.MAX_FILE_SIZE)


class Known:
    """The devices that a verifier knows: the one of a public key, or those of a list."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.only: Device | None = None
        # A pipe can be read only once.
        start = files.read_start(path, 256) if path.is_file() else b""
        first = start.removeprefix(codecs.BOM_UTF8).decode("latin-1").strip().splitlines()[:1]
        if any(map(_is_header, first)):
            self._lines = read_lines(path)
            return
        key = keys.load_public(path)
        if not gmss.may_be_gmss(key):
            raise MerklebootError(f"{path}: {key.type.name} is not a GMSS key")
        self.only = Device(None, key)

    def find(self, ueid: bytes) -> Device | None:
        devices = [self.only] if self.only else entries(self.path, self._lines, ueid.hex())
        return next((device for device in devices if device.ueid == ueid), None)

    @property
    def mismatch(self) -> str:
        return "the device has another key" if self.only else f"the device is not in {self.path}"

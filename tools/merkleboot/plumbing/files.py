# SPDX-License-Identifier: Apache-2.0
"""Reading within a limit, and writing all or nothing.

Any file that a user names may be a key file in use, so it is opened here and nowhere else.
"""

import codecs
import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from asn1crypto import parser

from ..errors import MerklebootError
from . import journal, locks

MIB = 1 << 20
MAX_FILE_SIZE = 256 * MIB
DRAFT_NAME = ".merkleboot-*.tmp"

# The tags of the fields with which each form of private key starts.
_INTEGER, _OCTETS, _SEQUENCE = 2, 4, 16
_PRIVATE_KEY_FIELDS = (
    (_INTEGER, _SEQUENCE),  # PKCS #8 (RFC 5958, section 2) and PKCS #12
    (_SEQUENCE, _OCTETS),  # Encrypted PKCS #8 (RFC 5958, section 3)
    (_INTEGER, _INTEGER, _INTEGER),  # PKCS #1 (RFC 8017, appendix A.1.2)
    (_INTEGER, _OCTETS),  # SEC 1 (RFC 5915, section 3)
)


def _read_up_to(file: FileIO, size: int) -> bytes:
    # One read of a pipe may return less, and each first reserves all that it may return.
    step = max(os.fstat(file.fileno()).st_size, MIB)
    pieces = []
    while size and (piece := file.read(min(size, step))):
        pieces.append(piece)
        size, step = size - len(piece), MIB
    return b"".join(pieces)


def read_start(path: Path, size: int) -> bytes:
    """Return the first bytes of a file of any size."""
    with locks.opened(path) as file:
        return _read_up_to(file, size)


def read(path: Path, limit: int = MAX_FILE_SIZE) -> bytes:
    with locks.opened(path) as file:
        if os.fstat(file.fileno()).st_size <= limit:
            data = _read_up_to(file, limit + 1)
            if len(data) <= limit:
                return data
    raise MerklebootError(f"{path}: larger than the limit of {limit // MIB} MiB")


def read_lines(path: Path, what: str, limit: int = MIB) -> list[str]:
    """Return the lines of a text file, without the white space around them."""
    try:
        return [line.strip() for line in read(path, limit).decode("utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise MerklebootError(f"{path}: not {what} in UTF-8") from error


def is_database(path: Path) -> bool:
    """Tell a private key file, which is an SQLite database, from every other input."""
    magic = b"SQLite format 3\0"
    return read_start(path, len(magic)) == magic


def _is_private_key(data: bytes) -> bool:
    """Tell a private key of any algorithm, in PEM or DER, without decrypting or parsing it."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "latin-1", "replace")
    # Firmware that reads PEM holds the label too, but is not text.
    if "\0" not in text and re.search("BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY", text):
        return True
    try:
        _, _, outer, _, fields, _ = parser.parse(data, strict=True)
        tags: tuple[int, ...] = ()
        while fields and len(tags) < 3:
            tags += (parser.parse(fields)[2],)
            fields = fields[parser.peek(fields) :]
    except ValueError:
        return False
    return outer == _SEQUENCE and any(tags[: len(start)] == start for start in _PRIVATE_KEY_FIELDS)


def _check_replaceable(path: Path, keep: Iterable[Path] = ()) -> None:
    real = Path(os.path.realpath(path))
    for suffix in journal.SUFFIXES:
        if real.name.lower().endswith(suffix):
            owner = real.parent / real.name[: -len(suffix)]
            if owner.is_file() and is_database(owner):
                raise MerklebootError(f"{path}: that name is kept for the journal of {owner.name}")
    if path.exists():
        if not path.is_file():
            raise MerklebootError(f"{path}: not a regular file")
        if is_database(path) or any(path.samefile(other) for other in keep):
            raise MerklebootError(f"{path}: the output would overwrite a key or an input")
        if path.stat().st_size <= MIB and _is_private_key(read(path)):
            raise MerklebootError(f"{path}: the output would overwrite a private key")


def check_output(path: Path, keep: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or would destroy a key or `keep`."""
    _check_replaceable(path, keep)
    try:
        tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
    except OSError as error:
        raise MerklebootError(f"{path}: cannot be written: {error.strerror}") from error


def check_new(path: Path) -> None:
    if os.path.lexists(path):
        raise MerklebootError(f"{path}: exists already, and a new key never overwrites a file")
    for suffix in journal.SUFFIXES:
        if os.path.lexists(other := journal.beside(path, suffix)):
            raise MerklebootError(
                f"{path}: {other.name} would be taken for its journal; move that to the file"
                " that had this name, or delete it if that file is gone"
            )
    check_output(path)


def count_names(path: Path) -> int:
    """Count a file's hard links, after removing the one that an interrupted creating() leaves."""
    if path.stat().st_nlink > 1:
        for draft in path.parent.glob(DRAFT_NAME):
            with suppress(FileNotFoundError):
                if draft != path and draft.samefile(path):
                    draft.unlink()
    return path.stat().st_nlink


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _draft_beside(path: Path, mode: int) -> Iterator[Path]:
    """Yield a new, empty file in the folder of `path`, and remove that name afterwards."""
    draft = path.with_name(DRAFT_NAME.replace("*", secrets.token_hex(8)))
    draft.touch(mode, exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """Yield a private draft, which then appears under `path` unless that name has been taken."""
    try:
        with _draft_beside(path, 0o600) as draft:
            # Fail before the caller's work on a file system that has no links.
            with _draft_beside(path, 0o600) as probe:
                probe.unlink()
                os.link(draft, probe)
            yield draft
            # Unlike a rename, a link does not replace.
            os.link(draft, path)
        sync_folder(path.parent)
    except OSError as error:
        raise MerklebootError(f"{path}: cannot be created: {error.strerror}") from error


def fill(draft: Path, data: bytes, offset: int = 0) -> None:
    """Write over a part of a file, in the space that it has already."""
    with draft.open("r+b") as file:
        file.seek(offset)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def write(path: Path, data: bytes) -> None:
    target = path.resolve()
    try:
        with _draft_beside(target, 0o666) as draft:
            fill(draft, data)
            # A key may have taken the name since check_output().
            _check_replaceable(path)
            draft.replace(target)
    except OSError as error:
        raise MerklebootError(f"{path}: cannot be written: {error.strerror}") from error

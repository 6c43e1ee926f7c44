# SPDX-License-Identifier: Apache-2.0
"""A new key for each of many devices, made in memory and written only as its partition image.

An image is first a hidden draft. Its line in the list commits it, and then it gets its name. So a
rerun deletes a draft that has no line, delivers one that has, and leaves every other listed device
alone, whether or not its image has been flashed and deleted since.
"""

import os
import re
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .. import _native
from ..errors import MerklebootError, UsageError
from ..plumbing import files
from ..plumbing.parallel import progress
from ..schemes import gmss
from ..schemes.scheme import KeyType
from . import device_list
from .device_list import Device
from .provisioning import Firmware, Partition, Provisioned, check_fit

LIST_NAME = "public-keys.csv"
SETTINGS_NAME = ".merkleboot-batch"
DRAFT_PREFIX = ".merkleboot-draft-"
MAX_DEVICES = 500_000
# Safe as a file's name, and as a cell in a spreadsheet.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


class Batch(Provisioned):
    devices: int
    new: int
    public_keys: str


def numbered(count: int) -> list[str]:
    if not 1 <= count <= MAX_DEVICES:
        raise UsageError(f"a batch has 1 to {MAX_DEVICES} devices")
    return [f"device-{number:06}" for number in range(1, count + 1)]


def named_in(path: Path) -> list[str]:
    names = [*filter(None, files.read_lines(path, "a list of devices", 64 * files.MIB))]
    if not 1 <= len(names) <= MAX_DEVICES:
        raise MerklebootError(f"{path}: a batch has 1 to {MAX_DEVICES} devices")
    seen = set()
    for name in names:
        if not NAME.fullmatch(name):
            raise MerklebootError(
                f"{path}: {name[:80]!r} is no device's name: use up to 64 letters, digits, and"
                " after the first '.', '_' and '-'"
            )
        if name.lower() in seen:
            raise MerklebootError(f"{path}: {name} is there twice, letter case apart")
        seen.add(name.lower())
    return names


def _append(file: BinaryIO, text: str) -> None:
    file.write(text.encode())
    file.flush()
    os.fsync(file.fileno())


@contextmanager
def _locked(path: Path) -> Iterator[BinaryIO]:
    with path.open("a+b") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise MerklebootError(f"{path.parent}: another batch is running there") from None
        file.seek(0)
        yield file


def _recover(path: Path, file: BinaryIO) -> set[str]:
    """Return the names that the list has committed, and leave it ready for another line."""
    file.seek(0)
    data = file.read()
    end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    last = data[end:].decode("utf-8", "replace")
    # Only the header, or the line of a draft, can have been cut short.
    may_be_torn = not end or any(path.parent.glob(f"{DRAFT_PREFIX}*"))
    if last and may_be_torn and not device_list.parse_line(last):
        file.truncate(end)
        last = ""
    lines = device_list.read_lines(path)
    names = {str(device.name).lower() for device in device_list.entries(path, lines)}
    # This also syncs what a killed run had only written.
    _append(file, "\n" if last else "" if end else ",".join(device_list.COLUMNS) + "\n")
    return names


def _draft_of(target: Path) -> Path:
    return target.with_name(DRAFT_PREFIX + target.name)


def _deliver(target: Path) -> None:
    files.check_new(target)
    _draft_of(target).rename(target)
    files.sync_folder(target.parent)


def _add(target: Path, key_type: KeyType, partition: Partition, listing: BinaryIO) -> None:
    seed = secrets.token_bytes(gmss.SEED_SIZE)
    state = gmss.grow(key_type, _native.gmss_seed(key_type.name, seed))
    image, draft = partition.file_of(state, target), _draft_of(target)
    draft.touch(0o600, exist_ok=False)
    try:
        files.fill(draft, image)
        files.sync_folder(target.parent)
    except BaseException:
        draft.unlink()
        raise
    _append(listing, Device(target.stem, gmss.public_of(key_type, state)).line)
    _deliver(target)


def provision(
    key_type: KeyType,
    folder: Path,
    names: Sequence[str],
    partition: Partition,
    firmware: Firmware | None,
    as_hex: bool,
) -> Batch:
    if not key_type.gmss:
        raise UsageError(f"{key_type.name}: a device signs with gmss keys only")
    if as_hex and partition.address is None:
        raise UsageError("HEX output needs --hex-addr")
    needs = check_fit(key_type, partition, firmware)
    suffix = ".hex" if as_hex else ".bin"
    wanted = f"-t {key_type.name} {partition.options}{' --hex' * as_hex}"

    folder.mkdir(0o700, parents=True, exist_ok=True)
    path = folder / LIST_NAME
    with _locked(folder / SETTINGS_NAME) as settings:
        stored = settings.read().decode("utf-8", "replace")
        # The list is made before the settings are written.
        if stored.endswith("\n") and not path.exists():
            raise MerklebootError(f"{path}: is gone, so devices could get a second key; restore it")
        with path.open("a+b") as listing:
            listed = _recover(path, listing)
            if stored != f"1 {wanted}\n":
                if listed and stored:
                    other = stored.partition(" ")[2].strip()
                    raise MerklebootError(f"{folder}: holds a batch of other settings, {other}")
                files.sync_folder(folder)
                settings.truncate(0)
                _append(settings, f"1 {wanted}\n")
            for draft in folder.glob(f"{DRAFT_PREFIX}*"):
                target = folder / draft.name.removeprefix(DRAFT_PREFIX)
                if target.stem.lower() in listed:
                    _deliver(target)
                else:
                    draft.unlink()

            targets = [folder / (name + suffix) for name in names if name.lower() not in listed]
            for target in filter(os.path.lexists, targets):
                raise MerklebootError(f"{target}: exists already, but is not in {LIST_NAME}")
            with progress(len(targets), "devices") as count:
                for target in targets:
                    _add(target, key_type, partition, listing)
                    count(1)
    total = len(listed) + len(targets)
    return Batch(**needs, devices=total, new=len(targets), public_keys=str(path))

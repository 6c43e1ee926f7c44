# SPDX-License-Identifier: Apache-2.0
"""Finds the images in what a team ships: one image, a factory HEX, or a DFU zip."""

import io
import json
import logging
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InvalidSignatureError, MerklebootError
from ..image import firmware
from ..image.firmware import Firmware
from ..image.mcuboot import HEADER, MAGIC, MAX_TLV_AREA_SIZE, TLV_PREFIX_SIZE, Header, area
from ..plumbing import files
from .bootloader import PRIMARY, SECONDARY
from .build_record import MAX_IMAGES, BuildRecord, SlotRegion

ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError)
MANIFEST = "manifest.json"
ERASED = (b"\xff" * len(MAGIC), bytes(len(MAGIC)))

logger = logging.getLogger(__name__)


class Shipped(NamedTuple):
    # For messages.
    name: Path
    data: bytes
    number: int
    # None for an image alone, which may be bound for either.
    slot: int | None = None
    # The slot that a HEX file puts it in.
    region: SlotRegion | None = None


def images_in(path: Path, record: BuildRecord) -> list[Shipped]:
    """Return at least one. Raise InvalidSignatureError if the file as a whole would not boot."""
    data = files.read(path)
    if data.startswith(ZIP_STARTS):
        try:
            found = list(_in_zip(path, data, record))
        except ZIP_ERRORS as error:
            raise MerklebootError(f"{path}: not a usable zip file: {error}") from error
    elif (content := firmware.decode(data, path, firmware.holds_hex(path, data))).is_hex:
        found = list(_in_hex(content, record))
    else:
        if len(data) > (slot_size := record.options.get("slot_size") or len(data)):
            raise InvalidSignatureError(
                f"{path}: too large: the file has {len(data)} bytes, and its slot {slot_size}"
            )
        found = [Shipped(path, data, record.image)]
    if not found:
        raise InvalidSignatureError(f"{path}: holds no MCUboot image")
    return found


def _in_zip(path: Path, data: bytes, record: BuildRecord) -> Iterator[Shipped]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        names = package.namelist()
        if len({*names}) < len(names):
            raise zipfile.BadZipFile("two of its files have one name")
        if sum(member.file_size for member in package.infolist()) > files.MAX_FILE_SIZE:
            raise zipfile.BadZipFile(f"it unpacks to over {files.MAX_FILE_SIZE // files.MIB} MiB")

        def read(name: str) -> bytes:
            with package.open(name) as member:
                return member.read(package.getinfo(name).file_size + 1)

        listed = {(name, record.image): None for name in names if name.lower().endswith(".bin")}
        if MANIFEST in names:
            listed = dict.fromkeys(_listed(read(MANIFEST), record))
        for name, number in listed:
            if name not in names:
                raise zipfile.BadZipFile(f"it lacks {name}, which {MANIFEST} lists")
            yield Shipped(Path(f"{path}:{name}"), read(name), number, SECONDARY)


def _listed(manifest: bytes, record: BuildRecord) -> Iterator[tuple[str, int]]:
    """The nRF Connect SDK's, in which a number may be text."""
    try:
        for entry in json.loads(manifest)["files"]:
            name, number = str(entry["file"]), int(entry.get("image_index", record.image))
            if number not in range(MAX_IMAGES):
                raise ValueError(number)
            yield name, number
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise zipfile.BadZipFile(f"its {MANIFEST} does not list files and their images") from error


def _scan(content: Firmware) -> Iterator[tuple[int, bytes]]:
    """Yield what has a header and a TLV area. A bootloader holds the magic alone."""
    end = 0
    for start, segment in content.segments:
        for address in (start + match.start() for match in re.finditer(re.escape(MAGIC), segment)):
            size = Header(*HEADER.unpack(content.at(address, HEADER.size))).hashed_size
            prefix = content.at(address + size, TLV_PREFIX_SIZE)
            if address >= end and size <= files.MAX_FILE_SIZE and prefix[:2] == area([])[:2]:
                end = address + size + int.from_bytes(prefix[2:], "little")
                yield address, content.at(address, size + MAX_TLV_AREA_SIZE + TLV_PREFIX_SIZE)


def _in_hex(content: Firmware, record: BuildRecord) -> Iterator[Shipped]:
    found = dict(_scan(content))
    is_alone = [*found] == [content.address]
    if record.slots and found:
        _check_layout(content, record, found)
    for address, data in found.items():
        name = content.name if is_alone else Path(f"{content.name} at {address:#x}")
        if not record.slots:
            is_merged = len(found) == 1 and not is_alone
            yield Shipped(name, data, record.image, PRIMARY if is_merged else None)
        elif region := _slot_at(address, record):
            yield Shipped(name, data, region.image, None if is_alone else region.slot, region)
        else:
            logger.warning("%s: an image outside the bootloader's slots, which is not judged", name)


def _slot_at(address: int, record: BuildRecord) -> SlotRegion | None:
    for each in record.slots:
        if each.region.address + each.upgrade_offset == address or each.region.address == address:
            return each
    return None


def _check_layout(content: Firmware, record: BuildRecord, found: dict[int, bytes]) -> None:
    def refusal(reason: str) -> InvalidSignatureError:
        return InvalidSignatureError(f"{content.name}: {reason}")

    filled = {_slot_at(address, record) for address in found} - {None}
    if not filled:
        raise refusal(f"its image is at {min(found):#x}, where the bootloader has no slot")
    for each in {*record.slots} - filled:
        if each.slot == PRIMARY and content.at(each.region.address, len(MAGIC)) not in ERASED:
            raise refusal(f"the slot at {each.region.address:#x} holds no MCUboot image")

    region = record.bootloader
    code = content.at(region.address, min(region.size, files.MAX_FILE_SIZE)) if region else b""
    if code.strip(b"\xff"):
        own = [each for each in filled if each and each.image == record.image]
        # Alone in its secondary slot, an image runs only in Direct-XIP, or from RAM.
        if not any(each.slot == PRIMARY or each.rom_fixed or record.ram for each in own):
            raise refusal(f"it has a bootloader, and no image {record.image} in the primary slot")
        for place, key in enumerate(record.keys):
            if key.public.raw not in code:
                raise refusal(
                    f"its bootloader is another build's: it lacks {record.key_name(place)}"
                )

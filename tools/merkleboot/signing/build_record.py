# SPDX-License-Identifier: Apache-2.0
"""Reads merkleboot.json: what a build knows of its bootloader. See docs/reference/formats.md."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import MerklebootError
from ..image import imgtool_bridge
from ..image.classical import ClassicalKey
from ..image.imgtool_bridge import Options
from ..image.mcuboot import DIGEST_TLVS
from ..plumbing import files
from ..schemes.publickey import PublicKey
from ..signers import keys

FORMAT = 1
MAX_KEYS = 8
MAX_IMAGES = 32
# A record comes from the build machine, and must not steer the signer to files or to other work.
FORBIDDEN_OPTIONS = {"custom_tlv_file", "encrypt", "fix_sig", "fix_sig_pubkey", "vector_to_sign"}
JSON_TYPES = {
    int: "a number",
    str: "text",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
REQUIRED: Any = object()


class TrustedKey(NamedTuple):
    public: PublicKey
    images: frozenset[int]


class Region(NamedTuple):
    address: int
    size: int


class SlotRegion(NamedTuple):
    image: int
    # 0 for the primary slot, and 1 for the secondary.
    slot: int
    region: Region
    # How far into it an upgrade starts.
    upgrade_offset: int
    # In Direct-XIP, the load address that ROM_FIXED must state there.
    rom_fixed: int | None


@dataclasses.dataclass(frozen=True)
class BuildRecord:
    path: Path
    image: int
    max_size: int | None
    options: Options
    keys: list[TrustedKey]
    hash_name: str
    classical_keys: list[ClassicalKey]
    # None if the record does not say.
    decrypts: bool | None
    encryption_key: ClassicalKey | None
    aes_bits: int | None
    decompresses: bool
    revocation: bool
    security_counter: bool
    # The application checks our signature, in an appendix.
    stock_mcuboot: bool
    ram: Region | None
    bootloader: Region | None
    slots: list[SlotRegion]
    # Which of its image's slots the build is linked for.
    slot: int
    # The device signer's settings, if the image has one.
    signer: dict[str, int] | None = None

    def place_of(self, keyhash: bytes) -> int | None:
        return next((at for at, key in enumerate(self.keys) if key.public.hash == keyhash), None)

    def mask_of(self, keyhashes: Iterable[bytes]) -> int:
        return sum({1 << at for at in map(self.place_of, keyhashes) if at is not None})

    def key_name(self, place: int) -> str:
        """By its number in Kconfig."""
        return f"key {place + 1} ({self.keys[place].public.type.name})"

    @property
    def address(self) -> int | None:
        own = (self.image, self.slot)
        return next((s.region.address for s in self.slots if (s.image, s.slot) == own), None)


def read(path: Path) -> BuildRecord:
    try:
        fields = json.loads("\n".join(files.read_lines(path, "a build record")))
        if (version := _field(fields, "format", int)) != FORMAT:
            raise ValueError(f"its format is {version}, and this release reads only {FORMAT}")
        return _parse(fields, path)
    except (ValueError, RecursionError) as error:
        raise MerklebootError(f"{path}: not a usable build record: {error}") from error


def _checked(value: Any, name: str, kind: type) -> Any:
    if type(value) is not kind:
        raise ValueError(f"{name} must be {JSON_TYPES[kind]}")
    if isinstance(value, int) and not 0 <= value < 1 << 32:
        raise ValueError(f"{name} cannot be {value}")
    return value


def _field(fields: Any, name: str, kind: type, default: Any = REQUIRED) -> Any:
    """An optional field that is null counts as left out."""
    if _checked(fields, f'what holds "{name}"', dict).get(name) is not None:
        return _checked(fields[name], f'"{name}"', kind)
    if default is REQUIRED:
        raise ValueError(f'"{name}" is missing')
    return default


def _list(fields: Any, name: str, kind: type, default: Any = REQUIRED) -> list[Any]:
    return [
        _checked(item, f'each of "{name}"', kind) for item in _field(fields, name, list, default)
    ]


def _below(limit: int, number: int, what: str) -> int:
    if number >= limit:
        raise ValueError(f"there is no {what} {number}")
    return number


def _region(fields: Any) -> Region:
    return Region(_field(fields, "address", int), _field(fields, "size", int))


def _key(pem: str, name: str, kind: type) -> Any:
    try:
        key, *others = keys.decode(pem.encode(), Path(name))
        if others or not isinstance(key, kind):
            what = "hash-based" if kind is PublicKey else "classical"
            raise ValueError(f"{name} must be one {what} public key")
        if isinstance(key, ClassicalKey) and (key.is_private or not key.kind):
            raise ValueError(f"{name} is a private key")
    except MerklebootError as error:
        raise ValueError(error) from error
    return key


def _trusted_keys(fields: Mapping[str, Any]) -> list[TrustedKey]:
    listed = _list(fields, "keys", dict)
    if not 1 <= len(listed) <= MAX_KEYS:
        raise ValueError(f"a bootloader has 1 to {MAX_KEYS} keys, not {len(listed)}")
    trusted = [
        TrustedKey(
            _key(_field(key, "pem", str), f"key {number}", PublicKey),
            frozenset(_below(MAX_IMAGES, image, "image") for image in _list(key, "images", int)),
        )
        for number, key in enumerate(listed, 1)
    ]
    if len({key.public.hash for key in trusted}) < len(trusted):
        raise ValueError("it has one key twice")
    return trusted


def _options(fields: Mapping[str, Any]) -> Options:
    try:
        options = imgtool_bridge.parse_options(_list(fields, "imgtool", str))
    except MerklebootError as error:
        raise ValueError(f'in "imgtool": {error}') from error
    for name in sorted(options.keys() & FORBIDDEN_OPTIONS):
        raise ValueError(f'"imgtool" cannot have {imgtool_bridge.flag(name)}')
    return options


def _signer(fields: Mapping[str, Any]) -> dict[str, int] | None:
    if (signer := _field(fields, "signer", dict, None)) is None:
        return None
    optional = ("sector_size", "write_size", "erased_value", "address", "attest_buffer")
    names = ("memory", "size", *(name for name in optional if signer.get(name) is not None))
    return {name: _field(signer, name, int) for name in names}


def _parse(fields: Mapping[str, Any], path: Path) -> BuildRecord:
    options = _options(fields)
    hash_name = _field(fields, "hash", str, f"sha{options.get('user_sha', 'auto')}")
    if (hash_name := hash_name.replace("auto", "256")) not in DIGEST_TLVS.values():
        raise ValueError(f'"hash" must be one of {", ".join(DIGEST_TLVS.values())}')
    recipient = _field(fields, "encryption_key", str, None)
    ram, bootloader = (_field(fields, name, dict, None) for name in ("ram", "bootloader"))
    compresses = options.get("compression", "disabled") != "disabled"
    return BuildRecord(
        path=path,
        image=_below(MAX_IMAGES, _field(fields, "image", int), "image"),
        max_size=_field(fields, "max_size", int, None),
        options=options,
        keys=_trusted_keys(fields),
        hash_name=hash_name,
        classical_keys=[
            _key(pem, "a classical key", ClassicalKey)
            for pem in _list(fields, "classical_keys", str, [])
        ],
        decrypts=_field(fields, "decrypts", bool, True if recipient else None),
        encryption_key=_key(recipient, "the encryption key", ClassicalKey) if recipient else None,
        aes_bits=_field(fields, "aes_bits", int, None),
        decompresses=_field(fields, "decompresses", bool, compresses),
        revocation=_field(fields, "revocation", bool, True),
        security_counter=_field(fields, "security_counter", bool, False),
        stock_mcuboot=_field(fields, "stock_mcuboot", bool, False),
        ram=_region(ram) if ram else None,
        bootloader=_region(bootloader) if bootloader else None,
        slots=[
            SlotRegion(
                _below(MAX_IMAGES, _field(slot, "image", int), "image"),
                _below(2, _field(slot, "slot", int), "slot"),
                _region(slot),
                _field(slot, "upgrade_offset", int, 0),
                _field(slot, "rom_fixed", int, None),
            )
            for slot in _list(fields, "slots", dict, [])
        ],
        slot=_below(2, _field(fields, "slot", int, 0), "slot"),
        signer=_signer(fields),
    )

# SPDX-License-Identifier: Apache-2.0
"""An MCUboot image in memory. The C core checks its lengths."""

import dataclasses
import hashlib
import struct
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from .. import _native
from ..errors import InvalidSignatureError, MerklebootError
from ..schemes.keytypes import SCHEMES
from ..schemes.publickey import PublicKey
from . import firmware

MAGIC = struct.pack("<I", 0x96F3B83D)
BIG_ENDIAN_MAGIC = MAGIC[::-1]
HEADER = struct.Struct("<4xIHHIIBBHI")
TLV_PREFIX = struct.Struct("<HH")
TLV_PREFIX_SIZE = TLV_PREFIX.size
APPENDIX_MAGIC = 0x4DB2
MAX_TLV_AREA_SIZE = 0xFFFF

TLV_KEYHASH = 0x01
TLV_PUBKEY = 0x02
TLV_SHA256 = 0x10
# The hash function of each TLV that states a digest.
DIGEST_TLVS = {TLV_SHA256: "sha256", 0x11: "sha384", 0x12: "sha512"}
DIGEST_SIZES = tuple(hashlib.new(name).digest_size for name in DIGEST_TLVS.values())
TLVS_CLASSICAL = range(0x20, 0x25)
TLVS_OURS = {scheme.tlv for scheme in SCHEMES}
TLV_PURE = 0x25
TLVS_WRAPPED_KEY = range(0x30, 0x35)
TLV_SECURITY_COUNTER = 0x50
TLV_DECOMP_SHA = 0x71
TLV_REVOKE = 0x4DB0
TLV_COMPRESSED_SIGNATURE = 0x4DB1
HASH_SIZE = 32

FLAG_AES128 = 0x004
FLAG_AES256 = 0x008
FLAG_NON_BOOTABLE = 0x010
FLAG_ROM_FIXED = 0x100
FLAGS_COMPRESSED = 0x200 | 0x400 | 0x800

Tlv = tuple[int, bytes]


class Header(NamedTuple):
    load_address: int
    header_size: int
    protected_size: int
    body_size: int
    flags: int
    major: int
    minor: int
    revision: int
    build: int

    @property
    def hashed_size(self) -> int:
        return self.header_size + self.body_size + self.protected_size


@dataclasses.dataclass(frozen=True)
class Image:
    # The file that it came from, for messages.
    name: Path
    header: Header
    # Header, body and protected TLVs.
    hashed: bytes
    protected_tlvs: list[Tlv]
    tlvs: list[Tlv]
    # Whatever the file has after the TLVs.
    tail: bytes
    # Of `hashed`, by the image's own hash function; or of its plaintext, where that is known.
    digest: bytes
    # Whether `digest` is only what an encrypted image says of itself.
    is_taken_on_trust: bool = False
    # In an image for stock MCUboot, the first of `tlvs` that lies after the TLV area.
    appendix_start: int | None = None

    @classmethod
    def parse(cls, data: bytes, name: Path) -> "Image":
        if data.startswith(BIG_ENDIAN_MAGIC):
            raise MerklebootError(f"{name}: big-endian images are not supported")
        if not data.startswith(MAGIC):
            raise MerklebootError(f"{name}: not an MCUboot image")
        try:
            protected_tlvs = _native.list_tlvs(data, True)
            tlvs = _native.list_tlvs(data, False)
            header = Header(*HEADER.unpack_from(data))
            hashed, tail = data[: header.hashed_size], data[header.hashed_size + area_size(tlvs) :]
            appendix = _read_appendix(tail, tlvs)
        except ValueError as error:
            raise MerklebootError(f"{name}: truncated or malformed image: {error}") from error
        digest = hashlib.new(DIGEST_TLVS[_digest_tlv(tlvs)], hashed).digest()
        image = cls(name, header, hashed, protected_tlvs, tlvs, tail, digest)
        if not appendix:
            return image
        return dataclasses.replace(
            image, tlvs=tlvs + appendix, tail=tail[area_size(appendix) :], appendix_start=len(tlvs)
        )

    @classmethod
    def at_start_of(cls, content: firmware.Firmware) -> "Image":
        """Parse the image alone, without `tail`: HEX may have other data far beyond it."""
        start, size = content.data(HEADER.size), len(MAGIC)
        if start.startswith(MAGIC) and len(start) == HEADER.size:
            size = Header(*HEADER.unpack(start)).hashed_size + MAX_TLV_AREA_SIZE + TLV_PREFIX_SIZE
        return dataclasses.replace(cls.parse(content.data(size), content.name), tail=b"")

    @classmethod
    def read(cls, path: Path) -> "Image":
        return cls.at_start_of(firmware.read(path))

    @property
    def size(self) -> int:
        return len(self.hashed) + area_size(self.tlvs) + TLV_PREFIX_SIZE * bool(self.appendix)

    @property
    def appendix(self) -> list[Tlv]:
        return [] if self.appendix_start is None else self.tlvs[self.appendix_start :]

    @property
    def version(self) -> str:
        header = self.header
        return f"{header.major}.{header.minor}.{header.revision}+{header.build}"

    @property
    def digest_tlv(self) -> int:
        return _digest_tlv(self.tlvs)

    @property
    def hash_name(self) -> str:
        return DIGEST_TLVS[self.digest_tlv]

    @property
    def stated_digest(self) -> bytes | None:
        wanted = self.digest_tlv
        return next((value for kind, value in self.tlvs if kind == wanted), None)

    @property
    def is_compressed(self) -> bool:
        return bool(self.header.flags & FLAGS_COMPRESSED)

    @property
    def stated_digests(self) -> list[bytes]:
        """Its own, and the one that it will have once it is decompressed."""
        later = [value for kind, value in self.protected_tlvs if kind == TLV_DECOMP_SHA]
        return [self.stated_digest or b"", *later[:1]]

    @property
    def is_sha256(self) -> bool:
        return any(kind == TLV_SHA256 for kind, _ in self.tlvs)

    @property
    def pairs(self) -> list[tuple[bytes, Tlv]]:
        """The hash of each key that the image names, with the TLV after it: its signature."""
        return [
            (key if kind == TLV_KEYHASH else hashlib.sha256(key).digest(), signature)
            for (kind, key), signature in pairwise(self.tlvs)
            if kind in (TLV_KEYHASH, TLV_PUBKEY)
        ]

    @property
    def aes_key_size(self) -> int:
        """0 unless the image is made for encryption. Its body may still be in the clear."""
        return 32 if self.header.flags & FLAG_AES256 else 16 * bool(self.header.flags & FLAG_AES128)

    @property
    def is_opaque(self) -> bool:
        """Whether its digest is that of a plaintext which is not at hand."""
        return bool(self.aes_key_size) and self.stated_digest != self.digest

    @property
    def revokes(self) -> list[bytes]:
        hashes = b"".join(value for kind, value in self.protected_tlvs if kind == TLV_REVOKE)
        return [hashes[start : start + HASH_SIZE] for start in range(0, len(hashes), HASH_SIZE)]

    def to_bytes(self) -> bytes:
        """Return the image up to the end of its TLVs."""
        appendix = _area(APPENDIX_MAGIC, self.appendix) if self.appendix else b""
        return self.hashed + area(self.tlvs[: self.appendix_start]) + appendix

    def joined(self) -> bytes:
        """Likewise, with any appendix in the TLV area, which is where the boot policy looks."""
        return self.hashed + area(self.tlvs)

    def rebuilt(self, protected_tlvs: list[Tlv]) -> "Image":
        """Return the image with these protected TLVs, its new digest, and no other TLV."""
        if area_size(protected_tlvs) > MAX_TLV_AREA_SIZE:
            raise MerklebootError(f"{self.name}: no room is left in its protected TLVs")
        protected = area(protected_tlvs, is_protected=True) if protected_tlvs else b""
        header = self.header._replace(protected_size=len(protected))
        rest = self.hashed[HEADER.size : header.header_size + header.body_size]
        hashed = MAGIC + HEADER.pack(*header)[len(MAGIC) :] + rest + protected
        digest = hashlib.new(self.hash_name, hashed).digest()
        return Image.parse(hashed + area([(self.digest_tlv, digest)]), self.name)

    def check_supported(self) -> None:
        if self.is_compressed and self.aes_key_size:
            raise MerklebootError(f"{self.name}: a compressed image cannot be encrypted too")
        if any(kind == TLV_PURE for kind, _ in self.protected_tlvs + self.tlvs):
            raise MerklebootError(f"{self.name}: made with --pure, which is not supported")
        if self.stated_digest is None:
            raise MerklebootError(f"{self.name}: has no SHA-256, SHA-384 or SHA-512 TLV")

    def check(self) -> None:
        """Raise if a bootloader would object to more than a missing signature."""
        self.check_supported()
        for keyhash, _ in self.pairs:
            if len(keyhash) not in (HASH_SIZE, len(self.digest)):
                raise InvalidSignatureError(
                    f"{self.name}: a KEYHASH has {len(keyhash)} bytes,"
                    f" and the bootloader needs {HASH_SIZE}"
                )
        if self.is_opaque:
            raise MerklebootError(
                f"{self.name}: the body is encrypted, so its digest cannot be checked;"
                " 'sign --encrypt --clear' makes a twin with the same signature, to verify"
            )
        self._is_authentic(_native.authenticate(self.joined(), self.digest))

    def is_signed_by(self, key: PublicKey) -> bool:
        """Apply the bootloader's policy to an image that has passed check()."""
        return self._is_authentic(_native.authenticate(self.joined(), self.digest, key.handle))

    def _is_authentic(self, result: int) -> bool:
        if result not in (_native.OK, _native.UNSIGNED):
            text = _native.result_text(result).replace("256 TLV", f"{8 * len(self.digest)} TLV")
            raise InvalidSignatureError(f"{self.name}: {text}")
        return result == _native.OK


def _digest_tlv(tlvs: Iterable[Tlv]) -> int:
    return min((kind for kind, _ in tlvs if kind in DIGEST_TLVS), default=TLV_SHA256)


def _read_appendix(tail: bytes, before: list[Tlv]) -> list[Tlv]:
    if not tail.startswith(APPENDIX_MAGIC.to_bytes(2, "little")):
        return []
    # The C core reads it as the TLV area of an image that has nothing else.
    header = MAGIC + HEADER.pack(0, 32, 0, 0, 0, 0, 0, 0, 0)[len(MAGIC) :] + bytes(4)
    tlvs = _native.list_tlvs(header + area([])[:2] + tail[2:MAX_TLV_AREA_SIZE], False)
    kinds = {kind for kind, _ in tlvs} - {TLV_KEYHASH}
    if not kinds or kinds - TLVS_OURS or any(kind in TLVS_OURS for kind, _ in before):
        raise ValueError("an appendix must hold every hash-based signature, and nothing else")
    if area_size(before + tlvs) > MAX_TLV_AREA_SIZE:
        raise ValueError(f"its TLVs pass the limit of {MAX_TLV_AREA_SIZE} bytes")
    return tlvs


def area(tlvs: list[Tlv], is_protected: bool = False) -> bytes:
    return _area(0x6908 if is_protected else 0x6907, tlvs)


def _area(magic: int, tlvs: list[Tlv]) -> bytes:
    start = TLV_PREFIX.pack(magic, area_size(tlvs))
    return start + b"".join(TLV_PREFIX.pack(kind, len(value)) + value for kind, value in tlvs)


def area_size(tlvs: Iterable[Tlv]) -> int:
    return TLV_PREFIX_SIZE + sum(TLV_PREFIX_SIZE + len(value) for _, value in tlvs)

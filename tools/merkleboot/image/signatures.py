# SPDX-License-Identifier: Apache-2.0
"""What a signature in an image tells without its key: its type, its index, the leaves it spent."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InvalidSignatureError
from ..schemes.keytypes import SCHEMES
from ..schemes.publickey import PublicKey
from .mcuboot import TLV_COMPRESSED_SIGNATURE, TLV_KEYHASH, TLVS_OURS, Image


@dataclass(frozen=True)
class Signature:
    keyhash: bytes
    value: bytes
    # The rest are those of SignatureFields.
    type_name: str
    index: int
    counter: bytes
    layers: list[tuple[int, bytes]]


def of(image: Image) -> list[Signature]:
    """Return those of ours that are well formed. Nothing is verified."""
    found = []
    seconds = [
        (keyhash, (kind, value))
        for (first, keyhash), (kind, _), (third, value) in zip(
            image.tlvs, image.tlvs[1:], image.tlvs[2:], strict=False
        )
        if (first, third) == (TLV_KEYHASH, TLV_COMPRESSED_SIGNATURE)
    ]
    for keyhash, (kind, value) in image.pairs + seconds:
        parsed = (scheme.parse_signature(value) for scheme in SCHEMES if scheme.tlv == kind)
        if fields := next(filter(None, parsed), None):
            found.append(Signature(keyhash, value, *fields))
    return found


def without_ours(image: Image) -> Image:
    """Return the image without its hash-based signatures and their keys' hashes."""
    kept = image.tlvs[:0]
    for tlv in image.tlvs:
        if tlv[0] in TLVS_OURS:
            del kept[-1:]
        elif tlv[0] != TLV_COMPRESSED_SIGNATURE:
            kept.append(tlv)
    return replace(image, tlvs=kept)


def released(path: Path, keys: Mapping[PublicKey, str]) -> list[tuple[PublicKey, Signature]]:
    """Return the valid signatures that these named keys gave an image. There must be one."""
    image = Image.read(path)
    # The stated digest serves: a valid signature has spent its leaf, whatever the body holds.
    found = [
        (key, signature)
        for signature in of(image)
        for key in keys
        if signature.keyhash == key.hash
        and any(key.verifies_tlv(digest, signature.value) for digest in image.stated_digests)
    ]
    if not found:
        names = " or ".join(keys.values())
        raise InvalidSignatureError(f"{path}: not signed by {names}, so --after cannot use it")
    return found

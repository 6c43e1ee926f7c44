# SPDX-License-Identifier: Apache-2.0
"""What a signature in an image tells without its key: its type, its index, the leaves it spent."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import InvalidSignatureError
from ..schemes.keytypes import (
    COUNTER_SIZE,
    HSS,
    KEY_TYPES,
    MAX_LEVELS,
    ONE_TIME_TYPES,
    TREE_TYPES,
    KeyType,
)
from ..schemes.publickey import PublicKey
from .mcuboot import Image


@dataclass(frozen=True)
class Signature:
    keyhash: bytes
    value: bytes
    type_name: str
    # 0 for a stateless key, which has no layers here either.
    index: int
    counter: bytes
    # For each layer, from the bottom: the number of its leaf, counted across that layer's trees,
    # and that leaf's share of the signature.
    layers: list[tuple[int, bytes]]


def of(image: Image) -> list[Signature]:
    """Return those of ours that are well formed. Nothing is verified."""
    found = []
    for keyhash, (kind, value) in image.pairs:
        parse = _parse_hss if kind == HSS.tlv else _parse_sized
        if signature := parse(keyhash, kind, value):
            found.append(signature)
    return found


def released(path: Path, keys: Mapping[PublicKey, str]) -> list[tuple[PublicKey, Signature]]:
    """Return the valid signatures that these named keys gave an image. There must be one."""
    image = Image.read(path)
    # The stated digest serves: a valid signature has spent its leaf, whatever the body holds.
    found = [
        (key, signature)
        for signature in of(image)
        for key in keys
        if signature.keyhash == key.hash
        and key.verifies_tlv(image.stated_digest or b"", signature.value)
    ]
    if not found:
        names = " or ".join(keys.values())
        raise InvalidSignatureError(f"{path}: not signed by {names}, so --after cannot use it")
    return found


def _fits(key_type: KeyType, value: bytes) -> bool:
    extra = len(value) - key_type.signature_size
    if key_type.scheme.has_counter:
        return extra in (0, COUNTER_SIZE)
    return extra == 0 and value.startswith(key_type.code[4:], 4)


def _parse_sized(keyhash: bytes, kind: int, value: bytes) -> Signature | None:
    fitting = (t for t in KEY_TYPES.values() if t.scheme.tlv == kind and _fits(t, value))
    if (key_type := next(fitting, None)) is None:
        return None
    if key_type.scheme.is_stateless:
        return Signature(keyhash, value, key_type.name, 0, b"", [])
    index = int.from_bytes(value[: key_type.index_size], "big")
    size = key_type.signature_size
    step = (size - key_type.index_size - key_type.n) // key_type.layers
    starts = range(size - step * (key_type.layers - 1), size, step)
    upper = [
        (index >> key_type.height * layer, value[start : start + step])
        for layer, start in enumerate(starts, 1)
    ]
    return Signature(keyhash, value, key_type.name, index, value[size:], [(index, value), *upper])


def _parse_hss(keyhash: bytes, _kind: int, value: bytes) -> Signature | None:
    """RFC 8554, 6.2. An upper leaf's share includes the public key that it signed."""

    def word(at: int) -> int:
        return int.from_bytes(value[at : at + 4], "big")

    start, index, layers = 4, 0, []
    for below in reversed(range(min(word(0) + 1, MAX_LEVELS))):
        ots = ONE_TIME_TYPES.get(word(start + 4))
        tree = ots and TREE_TYPES.get(word(start + ots.signature_size(0) - 4))
        if ots is None or tree is None:
            return None
        _, height = tree
        end = start + ots.signature_size(height)
        if below:
            end += 24 + TREE_TYPES.get(word(end), (0, 0))[0]
        index = index << height | word(start)
        layers.append((index, value[start:end]))
        start = end
    if start != len(value):
        return None
    return Signature(keyhash, value, HSS.name, index, b"", layers[::-1])

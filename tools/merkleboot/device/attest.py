# SPDX-License-Identifier: Apache-2.0
"""The host's end of an attestation.

Its two rounds are those of Buchmann et al., "Merkle Signatures with Virtually Unlimited Signature
Capacity", section 3.2.
"""

import secrets
import struct
from dataclasses import dataclass
from pathlib import Path

from .. import _native
from ..errors import InvalidSignatureError, MerklebootError
from ..image.mcuboot import Image
from ..schemes import gmss
from ..schemes.lms import HSS, ONE_TIME_TYPES, TREE_TYPES, split_hss
from ..schemes.publickey import PublicKey
from ..signers import keys
from . import attest_link
from .attest_history import History
from .attest_link import Link

LABEL = b"merkleboot attestation 1\0"
NONCE_SIZE = DIGEST_SIZE = 32


@dataclass(frozen=True)
class Attestation:
    index: int
    digest: bytes


@dataclass(frozen=True)
class _Upper:
    """The layers above the bottom one, verified."""

    # That the last of them signed with.
    leaf: bytes
    bottom_key: bytes
    # Of the bottom tree's first signature.
    index: int


def _words(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}I", *numbers)


def _verifies(lms_key: bytes, message: bytes, signature: bytes) -> bool:
    key = (HSS.tlv, _words(1) + lms_key)
    return _native.verify(key, message, _words(0) + signature) == _native.OK


def _verify_upper(hss_key: bytes, data: bytes) -> _Upper | None:
    count, key = int.from_bytes(hss_key[:4], "big") - 1, hss_key[4:]
    parsed = split_hss(data) if data.startswith(_words(count)) else None
    if parsed is None or parsed[1]:
        return None
    index, leaf = 0, None
    for level in parsed[0]:
        below = level.signed_key
        if len(below) != len(key) or not _verifies(key, below, level.signature):
            return None
        index = index << level.height | level.leaf
        leaf, key = _native.gmss_upper_leaf(key, level.signature + below), below
    tree, one_time = struct.unpack_from(">II", key)
    if tree not in TREE_TYPES or one_time not in ONE_TIME_TYPES:
        return None
    n, height = TREE_TYPES[tree]
    # A key of one layer has no upper leaf, and takes any.
    return _Upper(leaf or bytes(n), key, index << height)


def _exchange(link: Link, key: PublicKey, history: History) -> Attestation:
    """Nothing is spent unless all that the device can show beforehand is in order."""
    hss_key = (_words(1) if key.type.scheme.framed_as_hss else b"") + key.raw
    highest = history.highest()

    offer = link.ask("offer", secrets.token_bytes(NONCE_SIZE))
    if offer["key"] != hss_key:
        raise link.fault("the device has another key")
    upper = _verify_upper(hss_key, offer["signature"])
    if upper is None:
        raise InvalidSignatureError("the upper part of the device's signature is invalid")
    if len(offer["digest"]) != DIGEST_SIZE or not offer["index"]:
        raise link.fault("the device's reply is garbled")
    if (offered := int.from_bytes(offer["index"], "big")) <= highest:
        raise MerklebootError(
            f"ALARM: the device is about to use index {offered}, but has shown index {highest}:"
            " its flash was restored or copied; it was not asked to sign"
        )

    nonce = secrets.token_bytes(NONCE_SIZE)
    lower = link.ask("sign", nonce, upper.leaf)["signature"]
    if not _verifies(upper.bottom_key, LABEL + nonce + offer["digest"], lower):
        raise InvalidSignatureError("the device's signature is invalid")
    index = upper.index + int.from_bytes(lower[:4], "big")
    history.add(index)
    return Attestation(index, offer["digest"])


def _digest_of(path: Path) -> bytes:
    image = Image.read(path)
    if not image.is_sha256 or image.stated_digest is None:
        raise MerklebootError(f"{path}: not a SHA-256 image")
    return image.stated_digest


def attest(
    key: Path, port: str, baud: int, timeout: int, image: Path | None, history: Path | None
) -> Attestation:
    public = keys.load_public(key)
    if not gmss.may_be_gmss(public):
        raise MerklebootError(f"{key}: {public.type.name} is not a GMSS key")
    expected = _digest_of(image) if image else None
    seen = History(history, public)
    with attest_link.opened(port, baud, timeout) as link:
        answer = _exchange(link, public, seen)
    if expected is not None and answer.digest != expected:
        raise MerklebootError(f"the device runs image {answer.digest.hex()}, not {image}")
    return answer

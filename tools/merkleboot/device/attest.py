# SPDX-License-Identifier: Apache-2.0
"""The host's end of an attestation, in the two rounds of the GMSS paper's section 3.2."""

import secrets
import struct
from dataclasses import dataclass

from .. import _native
from ..errors import InvalidSignatureError, MerklebootError
from ..schemes.keytypes import HSS, ONE_TIME_TYPES, TREE_TYPES
from ..schemes.publickey import PublicKey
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


def _shape(lms_key: bytes) -> tuple[int, int, int] | None:
    """Return n, the height and the size of a signature."""
    tree, one_time = struct.unpack_from(">II", lms_key)
    if tree not in TREE_TYPES or one_time not in ONE_TIME_TYPES:
        return None
    n, height = TREE_TYPES[tree]
    return n, height, ONE_TIME_TYPES[one_time].signature_size(height)


def _verify_upper(hss_key: bytes, data: bytes) -> _Upper | None:
    links, key = int.from_bytes(hss_key[:4], "big") - 1, hss_key[4:]
    if not data.startswith(_words(links)):
        return None
    data, index, leaf = data[4:], 0, None
    while shape := _shape(key):
        n, height, size = shape
        index <<= height
        if links == 0:
            # A key of one layer has no upper leaf, and takes any.
            return None if data else _Upper(leaf or bytes(n), key, index)
        link, data = data[: size + len(key)], data[size + len(key) :]
        if len(link) != size + len(key) or not _verifies(key, link[size:], link[:size]):
            break
        index += int.from_bytes(link[:4], "big")
        leaf, key, links = _native.gmss_upper_leaf(key, link), link[size:], links - 1
    return None


def attest(link: Link, key: PublicKey, history: History) -> Attestation:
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

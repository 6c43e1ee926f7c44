# SPDX-License-Identifier: Apache-2.0
"""The host's end of an attestation.

Its two rounds are those of Buchmann et al., "Merkle Signatures with Virtually Unlimited Signature
Capacity", section 3.2.
"""

import secrets
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from .. import _native
from ..errors import InvalidSignatureError, MerklebootError, UsageError
from ..image.mcuboot import Image
from ..plumbing import files
from ..schemes.lms import HSS, ONE_TIME_TYPES, TREE_TYPES, split_hss
from . import attest_link, attest_token
from .attest_history import History
from .attest_link import Link, Offer, Route
from .attest_token import MeasuredImage
from .device_list import Device, Known, ueid_of

if TYPE_CHECKING:
    from .attest_smp import SmpLink

LABEL = b"merkleboot attestation 1\0"
NONCE_SIZE = DIGEST_SIZE = 32


class _Answer(TypedDict):
    index: int
    digest: str


class Attestation(_Answer, total=False):
    # Given a list of public keys.
    device: str
    # From a token.
    ueid: str
    images: list[MeasuredImage]


@dataclass(frozen=True)
class _Upper:
    """The layers above the bottom one, verified."""

    # That the last of them signed with.
    leaf: bytes
    bottom_key: bytes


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
    leaf = None
    for level in parsed[0]:
        below = level.signed_key
        if len(below) != len(key) or not _verifies(key, below, level.signature):
            return None
        leaf, key = _native.gmss_upper_leaf(key, level.signature + below), below
    tree, one_time = struct.unpack_from(">II", key)
    if tree not in TREE_TYPES or one_time not in ONE_TIME_TYPES:
        return None
    n, _ = TREE_TYPES[tree]
    # A key of one layer has no upper leaf, and takes any.
    return _Upper(leaf or bytes(n), key)


def _index_of(hss_key: bytes, signature: bytes) -> int:
    """Of a signature that verifies."""
    levels, lower = split_hss(signature) or ([], b"")
    index = 0
    for level in levels:
        index = index << level.height | level.leaf
    bottom_key = levels[-1].signed_key if levels else hss_key[4:]
    _, height = TREE_TYPES[int.from_bytes(bottom_key[:4], "big")]
    return index << height | int.from_bytes(lower[:4], "big")


class Verifier:
    """Reads all its files at once, so that a bad one costs the device no signature."""

    def __init__(self, key: Path, images: Sequence[Path], history: Path | None) -> None:
        self._known = Known(key)
        self._images = {path: Image.read(path) for path in images}
        self._history = history
        if self._known.only:
            History(history, self._known.only.key).highest()

    def attest(self, route: Route, token_file: Path | None) -> Attestation:
        if route.kind == "port":
            return self._by_text(route, token_file)
        if token_file:
            files.check_output(token_file, keep=[self._known.path, *self._images])
        nonce = secrets.token_bytes(NONCE_SIZE)
        try:
            from . import attest_smp

            with attest_smp.opened(route) as link:
                offer = link.offer()
                device, upper = self._accept(link, offer)
                token = link.token(nonce, upper.leaf, offer.upper)
        except ImportError as error:
            extra = "ble" if route.kind == "ble" else "smp"
            raise MerklebootError(
                f"{route.address}: that needs the extra merkleboot[{extra}]; install it"
            ) from error
        answer = self.check(token, nonce, device)
        if token_file:
            files.write(token_file, token)
        return answer

    def check(self, data: bytes, nonce: bytes, asked: Device | None = None) -> Attestation:
        token = attest_token.parse(data)
        device = self._known.find(token.ueid)
        if device is None or asked not in (None, device):
            raise InvalidSignatureError(
                "the token is another device's" if device else self._known.mismatch
            )
        if _native.verify((HSS.tlv, device.hss_key), token.message, token.signature) != _native.OK:
            raise InvalidSignatureError("the device's signature is invalid")
        if token.nonce != nonce:
            raise InvalidSignatureError("the token answers another nonce")
        index = _index_of(device.hss_key, token.signature)
        History(self._history, device.key).add(index, token.message)
        answer = self._answer(device, index, [image["digest"] for image in token.images])
        return {**answer, "ueid": token.ueid.hex(), "images": token.images}

    def _by_text(self, route: Route, token_file: Path | None) -> Attestation:
        if token_file:
            raise UsageError("the text protocol of --port has no token")
        for path, image in self._images.items():
            if not image.is_sha256:
                raise MerklebootError(f"{path}: not a SHA-256 image")
        with attest_link.opened(route) as link:
            fields = link.ask("offer", secrets.token_bytes(NONCE_SIZE))
            if len(digest := fields["digest"]) != DIGEST_SIZE or not fields["index"]:
                raise link.fault("the device's reply is garbled")
            offered = int.from_bytes(fields["index"], "big")
            device, upper = self._accept(link, Offer(fields["key"], offered, fields["signature"]))
            nonce = secrets.token_bytes(NONCE_SIZE)
            lower = link.ask("sign", nonce, upper.leaf)["signature"]
        if not _verifies(upper.bottom_key, LABEL + nonce + digest, lower):
            raise InvalidSignatureError("the device's signature is invalid")
        index = _index_of(device.hss_key, fields["signature"] + lower)
        History(self._history, device.key).add(index)
        return self._answer(device, index, [digest.hex()])

    def _accept(self, link: "Link | SmpLink", offer: Offer) -> tuple[Device, _Upper]:
        """Nothing is spent unless all that the device can show beforehand is in order."""
        device = self._known.find(ueid_of(offer.hss_key))
        if device is None:
            raise link.fault(self._known.mismatch)
        upper = _verify_upper(device.hss_key, offer.upper)
        if upper is None and not offer.is_steady:
            raise link.fault("the device signed for someone else meanwhile; try again")
        if upper is None:
            raise InvalidSignatureError("the upper part of the device's signature is invalid")
        if offer.index <= (highest := History(self._history, device.key).highest()):
            raise MerklebootError(
                f"ALARM: the device is about to use index {offer.index}, but has shown index"
                f" {highest}: its flash was restored or copied; it was not asked to sign"
            )
        return device, upper

    def _answer(self, device: Device, index: int, digests: list[str]) -> Attestation:
        for path, image in self._images.items():
            if not any(digest.hex() in digests for digest in image.stated_digests):
                raise MerklebootError(f"the device runs image {' and '.join(digests)}, not {path}")
        answer = Attestation(index=index, digest=digests[0])
        if device.name is not None:
            answer["device"] = device.name
        return answer

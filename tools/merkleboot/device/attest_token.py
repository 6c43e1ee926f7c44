# SPDX-License-Identifier: Apache-2.0
"""Reads an attestation token, without verifying it. See docs/reference/formats.md."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

import cbor2

from ..errors import InvalidSignatureError

# The largest signature, of eight layers at width 1, has 71 KiB.
MAX_SIZE = 1 << 17
NONCE_SIZES = range(8, 65)

# RFC 9052, and RFC 8778.
SIGN1_TAG = 18
ALG, CRIT = 1, 2
HSS_LMS = -46
# RFC 9711.
NONCE, UEID, MEASUREMENTS = 10, 256, 273
# RFC 10013.
COMPONENT_FORMAT = 295
COMPONENT_ID, COMPONENT_DIGEST = 1, 2
DIGEST_SIZES = {"sha-256": 32, "sha-384": 48, "sha-512": 64}


class MeasuredImage(TypedDict):
    name: str
    version: str
    hash: str
    digest: str


@dataclass(frozen=True)
class Token:
    # What the signature is of: the Sig_structure.
    message: bytes
    signature: bytes
    nonce: bytes
    ueid: bytes
    images: list[MeasuredImage]


def decode(data: bytes) -> Any:
    """Return the one CBOR item that `data` is, or raise ValueError."""
    stream = io.BytesIO(data)
    try:
        item = cbor2.CBORDecoder(stream).decode()
    # What a tag's decoder raises depends on the tag, and on the release.
    except Exception as error:
        raise ValueError("it is not CBOR") from error
    if stream.tell() != len(data):
        raise ValueError("bytes follow its CBOR")
    return item


def _image(measurement: Any) -> MeasuredImage:
    match measurement:
        case [int(content_format), bytes(body)] if content_format == COMPONENT_FORMAT:
            fields = _map(body)
            match fields.get(COMPONENT_ID), fields.get(COMPONENT_DIGEST):
                case [str(name), [str(version), *_]], [str(kind), bytes(digest)] if (
                    len(digest) == DIGEST_SIZES.get(kind) and (name + version).isprintable()
                ):
                    hash_name = kind.replace("-", "")
                    return MeasuredImage(
                        name=name, version=version, hash=hash_name, digest=digest.hex()
                    )
    raise ValueError("a measurement is not an image's name, version and digest")


def _map(data: bytes) -> Mapping[Any, Any]:
    if not isinstance(item := decode(data), Mapping):
        raise ValueError("a map is missing")
    return item


def _parse(data: bytes) -> Token:
    if len(data) > MAX_SIZE:
        raise ValueError(f"it has more than {MAX_SIZE} bytes")
    item = decode(data)
    match item.value if isinstance(item, cbor2.CBORTag) and item.tag == SIGN1_TAG else item:
        case [bytes(protected), {}, bytes(payload), bytes(signature)]:
            header, claims = _map(protected), _map(payload)
        case _:
            raise ValueError("it is not a COSE_Sign1")
    if header.get(ALG) != HSS_LMS or CRIT in header:
        raise ValueError("its algorithm is not HSS-LMS, or it has critical parameters")
    match claims.get(NONCE), claims.get(UEID), claims.get(MEASUREMENTS):
        case bytes(nonce), bytes(ueid), [_, *_] as measurements:
            message = cbor2.dumps(["Signature1", protected, b"", payload])
            return Token(message, signature, nonce, ueid, [*map(_image, measurements)])
    raise ValueError("it lacks a nonce, a UEID or measurements")


def parse(data: bytes) -> Token:
    try:
        return _parse(data)
    except ValueError as error:
        raise InvalidSignatureError(f"not an attestation token: {error}") from error

# SPDX-License-Identifier: Apache-2.0
"""Completes a shortened KEYHASH, which stock MCUboot accepts and our bootloader does not.

Mynewt's signer writes four bytes. The TLV is not signed, and the whole hash suits both bootloaders.
"""

import dataclasses
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from ..errors import MerklebootError
from .classical import ClassicalKey
from .mcuboot import HASH_SIZE, TLV_KEYHASH, Image

TLV_ECDSA = 0x22
# P-256's field and order: SP 800-186, 3.2.1.3.
P = 2**256 - 2**224 + 2**192 + 2**96 - 1
N = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
CURVE = ec.SECP256R1()


def _point_at(x: bytes) -> ec.EllipticCurvePublicKey:
    return ec.EllipticCurvePublicKey.from_encoded_point(CURVE, b"\x02" + x)


def _p256_signers(digest: bytes, signature: bytes) -> Iterator[bytes]:
    """Yield the hashes of the two keys under which an ECDSA signature verifies: SEC 1, 4.1.6.

    They are ±(s/r)R - (e/r)G, for the point R whose x is r. The library multiplies but cannot add.
    """
    # --pad-sig leaves zeros after the DER.
    r, s = decode_dss_signature(signature[: signature[1] + 2])
    e, inverse = int.from_bytes(digest, "big"), pow(r, -1, N)
    factor = ec.derive_private_key(s * inverse % N, CURVE)
    a = _point_at(factor.exchange(ec.ECDH(), _point_at(r.to_bytes(32, "big")))).public_numbers()
    b = ec.derive_private_key(-e * inverse % N, CURVE).public_key().public_numbers()
    for y in (a.y, -a.y):
        slope = (y - b.y) * pow(a.x - b.x, -1, P)
        x = (slope * slope - a.x - b.x) % P
        key = ec.EllipticCurvePublicNumbers(x, (slope * (b.x - x) - b.y) % P, CURVE).public_key()
        info = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        yield hashlib.sha256(info).digest()


def complete(image: Image, keys: Sequence[ClassicalKey]) -> Image:
    """Take each hash from one of `keys`, or from a P-256 signature itself."""
    tlvs = list(image.tlvs)
    for at, ((before, start), (kind, signature)) in enumerate(pairwise(image.tlvs)):
        if before != TLV_KEYHASH or len(start) >= HASH_SIZE:
            continue
        hashes = [key.hash_in(image) for key in keys]
        if kind == TLV_ECDSA and image.is_sha256:
            with suppress(ValueError, IndexError, OverflowError):
                hashes += _p256_signers(image.digest, signature)
        matching = {each for each in hashes if each.startswith(start)}
        if len(matching) != 1:
            raise MerklebootError(
                f"{image.name}: a KEYHASH has {len(start)} bytes, and the bootloader needs"
                f" all {HASH_SIZE}; to complete it, add -k with the classical key that signed"
            )
        tlvs[at] = (TLV_KEYHASH, matching.pop())
    return dataclasses.replace(image, tlvs=tlvs)

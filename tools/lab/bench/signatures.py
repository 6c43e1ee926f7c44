# SPDX-License-Identifier: Apache-2.0
"""The signatures that the benchmark verifies, made once for every board and peer."""

import importlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyhsslms
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils

from merkleboot.keystore import keygen
from merkleboot.keystore.keyfile import KeyFile
from merkleboot.schemes import keytypes
from merkleboot.signers import key_file

from .. import cases

SIGNATURES = 8
HSS = "hss-l2-sha256_m32_h10_w4/effort0"


class Signed(NamedTuple):
    key: bytes
    message: bytes
    signature: bytes


@dataclass(frozen=True)
class Job:
    name: str
    scheme: str
    signed: list[Signed]

    def _case(self, signed: Signed) -> bytes:
        # A peer's firmware knows one scheme, and ignores the one that a case names.
        scheme = self.scheme if self.scheme in cases.SCHEMES else cases.SCHEMES[0]
        return cases.verify(*signed, cases.UNCHECKED, scheme)

    def good_cases(self) -> list[bytes]:
        return [self._case(signed) for signed in self.signed]

    def bad_cases(self) -> list[bytes]:
        """The first, with one bit changed in its message, and in its signature."""
        key, message, signature = self.signed[0]
        return [
            self._case(Signed(key, _changed(message), signature)),
            self._case(Signed(key, message, _changed(signature))),
        ]


def _changed(data: bytes) -> bytes:
    changed = bytearray(data)
    changed[len(data) // 2] ^= 1
    return bytes(changed)


def _p256(digest: bytes) -> Signed:
    key = ec.generate_private_key(ec.SECP256R1())
    point = key.public_key().public_numbers()
    signature = key.sign(digest, ec.ECDSA(utils.Prehashed(hashes.SHA256())))
    x, y, r, s = (
        number.to_bytes(32, "big")
        for number in (point.x, point.y, *utils.decode_dss_signature(signature))
    )
    return Signed(x + y, digest, r + s)


def _rsa2048(digest: bytes) -> Signed:
    key = rsa.generate_private_key(65537, 2048)
    pss = padding.PSS(padding.MGF1(hashes.SHA256()), salt_length=32)
    signature = key.sign(digest, pss, utils.Prehashed(hashes.SHA256()))
    return Signed(key.public_key().public_numbers().n.to_bytes(256, "big"), digest, signature)


def _ml_dsa_44(digest: bytes) -> Signed:
    ml_dsa = importlib.import_module("pqcrypto.sign.ml_dsa_44")
    public, secret = ml_dsa.keygen()
    return Signed(bytes(public), digest, ml_dsa.sign(secret, digest))


# Schemes that only a peer verifies. Each signature has a fresh key.
OTHER_SCHEMES = {"p256": _p256, "rsa2048": _rsa2048, "ml-dsa-44": _ml_dsa_44}


def _ours(key: KeyFile, digest: bytes, effort: int) -> Signed:
    value = key_file.Request(key, "image", digest, effort).sign()
    size = key.public.type.signature_size
    return Signed(key.public.raw, digest + value[size:], value[:size])


def _job(folder: Path, name: str) -> Job:
    digests = [os.urandom(32) for _ in range(SIGNATURES)]
    if name in OTHER_SCHEMES:
        return Job(name, name, list(map(OTHER_SCHEMES[name], digests)))
    if name == HSS:
        hss = pyhsslms.HssPrivateKey(2, pyhsslms.lms_sha256_m32_h10, pyhsslms.lmots_sha256_n32_w4)
        raw = hss.publicKey().serialize()
        return Job(name, "hss", [Signed(raw, digest, hss.sign(digest)) for digest in digests])
    type_name, effort = name.split("/effort")
    key_type, path = keytypes.by_name(type_name), folder / f"{type_name.replace('/', '_')}.key"
    if not path.exists():
        keygen.generate_key(path, key_type)
    signed = [_ours(KeyFile(path), digest, int(effort)) for digest in digests]
    return Job(name, key_type.scheme.name, signed)


def make(folder: Path, names: Iterable[str]) -> dict[str, Job]:
    """A name is TYPE/effortN, or one of OTHER_SCHEMES."""
    return {name: _job(folder, name) for name in dict.fromkeys(names)}

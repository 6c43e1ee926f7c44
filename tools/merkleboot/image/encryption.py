# SPDX-License-Identifier: Apache-2.0
"""Decrypting an image, as MCUboot's docs/encrypted_images.md describes."""

import dataclasses
import hmac

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ..errors import InvalidSignatureError, MerklebootError
from .classical import ClassicalKey
from .mcuboot import Image

TLV_X25519_SHA512 = 0x34
# For each kind of key, the TLVs that wrap an image's AES key for it.
WRAPPED_KEY_TLVS = {
    "RSA-2048": (0x30,),
    "RSA-3072": (0x30,),
    "secp256r1": (0x32,),
    "X25519": (0x33, TLV_X25519_SHA512),
}


def check_kind(key: ClassicalKey) -> None:
    if key.kind not in WRAPPED_KEY_TLVS:
        raise MerklebootError(f"{key.path}: MCUboot cannot encrypt with {key.kind}")


def decrypt(image: Image, key: ClassicalKey) -> Image:
    """Return an image that is made for encryption, with its body as the bootloader reads it."""
    try:
        aes_key = _unwrap(image, key)
    except ValueError as error:
        raise InvalidSignatureError(f"{image.name}: not encrypted for {key.path}") from error
    start, data = image.header.header_size, image.to_bytes()
    end = start + image.header.body_size
    plain = data[:start] + _aes_ctr(aes_key, data[start:end]) + data[end:]
    return dataclasses.replace(Image.parse(plain, image.name), tail=image.tail)


def _aes_ctr(key: bytes, data: bytes) -> bytes:
    return Cipher(algorithms.AES(key), modes.CTR(bytes(16))).decryptor().update(data)


def _unwrap(image: Image, key: ClassicalKey) -> bytes:
    size, private = image.aes_key_size, key.parsed
    # MCUboot takes the first.
    (kind, value), *_ = (
        tlv for tlv in image.protected_tlvs + image.tlvs if tlv[0] in WRAPPED_KEY_TLVS[key.kind]
    )
    if key.kind.startswith("RSA"):
        oaep = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), None)
        if len(aes_key := bytes(private.decrypt(value, oaep))) != size:
            raise ValueError("a key of another size")
        return aes_key

    # ECIES: an ephemeral public key, a MAC, and the AES key.
    algorithm = hashes.SHA512() if kind == TLV_X25519_SHA512 else hashes.SHA256()
    point, mac = value[: -size - algorithm.digest_size], value[:-size][-algorithm.digest_size :]
    if key.kind == "X25519":
        secret = private.exchange(x25519.X25519PublicKey.from_public_bytes(point))
    else:
        peer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        secret = private.exchange(ec.ECDH(), peer)
    derived = HKDF(algorithm, size + algorithm.digest_size, None, b"MCUBoot_ECIES_v1").derive(
        secret
    )
    if not hmac.compare_digest(mac, hmac.digest(derived[size:], value[-size:], algorithm.name)):
        raise ValueError("another key's MAC")
    return _aes_ctr(derived[:size], value[-size:])

# SPDX-License-Identifier: Apache-2.0
"""The keys of stock MCUboot: RSA, ECDSA and Ed25519, and X25519 for encryption."""

import getpass
import hashlib
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa, x25519
from imgtool import keys as imgtool_keys
from imgtool.image import TLV_VALUES

from ..errors import MerklebootError, PassphraseError
from ..plumbing.passphrase import Passphrase
from ..schemes.key_encodings import PEM_START, EncodedKey
from .mcuboot import TLV_KEYHASH, TLV_PUBKEY, Image, Tlv

# RSA, RSA-PSS, elliptic curves, X25519 and Ed25519.
OIDS = (
    "1.2.840.113549.1.1.1",
    "1.2.840.113549.1.1.10",
    "1.2.840.10045.2.1",
    "1.3.101.110",
    "1.3.101.112",
)
# For each kind, imgtool's classes of the public and the private key.
WRAPPERS = {
    "RSA-2048": (imgtool_keys.RSAPublic, imgtool_keys.RSA),
    "RSA-3072": (imgtool_keys.RSAPublic, imgtool_keys.RSA),
    "secp256r1": (imgtool_keys.ECDSA256P1Public, imgtool_keys.ECDSA256P1),
    "secp384r1": (imgtool_keys.ECDSA384P1Public, imgtool_keys.ECDSA384P1),
    "Ed25519": (imgtool_keys.Ed25519Public, imgtool_keys.Ed25519),
    "X25519": (imgtool_keys.X25519Public, imgtool_keys.X25519),
}


def _kind(public: Any) -> str:
    if isinstance(public, rsa.RSAPublicKey):
        return f"RSA-{public.key_size}"
    if isinstance(public, ec.EllipticCurvePublicKey):
        return public.curve.name
    if isinstance(public, ed25519.Ed25519PublicKey):
        return "Ed25519"
    return "X25519" if isinstance(public, x25519.X25519PublicKey) else "unknown"


class ClassicalKey:
    """It is parsed, and its passphrase asked for, on first use."""

    def __init__(self, path: Path, encoded: EncodedKey, passphrase: Passphrase) -> None:
        self.path = path
        self.is_private = encoded.is_private
        self._encoded = encoded
        self._passphrase = passphrase

    def _password(self) -> bytes:
        given = self._passphrase
        try:
            # As imgtool does, ask the terminal if the caller has no passphrase to offer.
            text = getpass.getpass(f"Passphrase for {self.path}: ") if given is None else given
        except EOFError:
            text = ""
        if not (text := text(self.path) if callable(text) else text):
            raise PassphraseError(f"{self.path}: needs a passphrase that is not empty")
        return text.encode(errors="surrogateescape")

    @cached_property
    def parsed(self) -> Any:
        """As the package `cryptography` has it."""
        data = self._encoded.data
        password = self._password() if self._encoded.is_encrypted else None
        try:
            if not self.is_private:
                return serialization.load_der_public_key(data)
            if data.startswith(PEM_START.encode()):
                return serialization.load_pem_private_key(data, password)
            return serialization.load_der_private_key(data, password)
        except (ValueError, UnsupportedAlgorithm) as error:
            if password and isinstance(error, ValueError):
                raise PassphraseError(
                    f"{self.path}: wrong passphrase, or a private key that imgtool cannot read"
                ) from error
            what = "private" if self.is_private else "public"
            raise MerklebootError(f"{self.path}: unusable {what} key: {error}") from error

    @cached_property
    def kind(self) -> str:
        kind = _kind(self.parsed.public_key() if self.is_private else self.parsed)
        if kind not in WRAPPERS:
            raise MerklebootError(
                f"{self.path}: its type is {kind}, but MCUboot has only {', '.join(WRAPPERS)}"
            )
        return kind

    @cached_property
    def _wrapped(self) -> Any:
        return WRAPPERS[self.kind][self.is_private](self.parsed)

    @property
    def hash(self) -> bytes:
        """The value of the KEYHASH TLV in a SHA-256 image."""
        return hashlib.sha256(self._wrapped.get_public_bytes()).digest()

    def hash_in(self, image: Image) -> bytes:
        """MCUboot names its keys by the image's hash function."""
        return hashlib.new(image.hash_name, self._wrapped.get_public_bytes()).digest()

    def to_pem(self) -> bytes:
        """Return the public key."""
        return bytes(self._wrapped.get_public_pem())

    @property
    def longest_signature(self) -> int:
        return int(self._wrapped.sig_len())

    def check_can_sign(self) -> None:
        if self.kind == "X25519":
            raise MerklebootError(f"{self.path}: an X25519 key encrypts, and cannot sign")

    @property
    def signature_tlv(self) -> int:
        self.check_can_sign()
        return int(TLV_VALUES[self._wrapped.sig_tlv()])

    def tlvs(self, image: Image, signature: bytes, is_full: bool) -> list[Tlv]:
        """Return a signature, after this key's hash or the full key."""
        public = self._wrapped.get_public_bytes()
        name = (TLV_PUBKEY, public) if is_full else (TLV_KEYHASH, self.hash_in(image))
        return [name, (self.signature_tlv, signature)]

    def sign(self, image: Image) -> bytes:
        if not self.is_private:
            raise MerklebootError(f"{self.path}: a public key, but signing needs the private one")
        if self.kind == "Ed25519":
            return bytes(self._wrapped.sign_digest(image.digest))
        return bytes(self._wrapped.sign(image.hashed))

    def verifies(self, image: Image, signature: bytes) -> bool:
        try:
            if self.kind == "Ed25519":
                self._wrapped.verify_digest(signature, image.digest)
            else:
                self._wrapped.verify(signature, image.hashed)
        except (InvalidSignature, IndexError):
            # imgtool reads an ECDSA signature's length without checking that it has one.
            return False
        return True

    def has_signed(self, image: Image) -> bool:
        """Like MCUboot, and unlike `imgtool verify`, insist that the image names the key."""
        wanted = self.signature_tlv
        return any(
            kind == wanted and self.verifies(image, value) for kind, value in self.named_in(image)
        )

    def named_in(self, image: Image) -> list[Tlv]:
        """Return the signatures that an image says are this key's."""
        public, keyhash = self._wrapped.get_public_bytes(), self.hash_in(image)
        return [
            signature
            for (kind, name), signature in pairwise(image.tlvs)
            if (kind == TLV_KEYHASH and keyhash.startswith(name))
            or (kind, name) == (TLV_PUBKEY, public)
        ]

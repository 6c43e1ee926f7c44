# SPDX-License-Identifier: Apache-2.0
"""MCUboot's classical signatures, made from an image's digest alone."""

from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, utils

from ..errors import MerklebootError
from ..image.classical import ClassicalKey
from ..image.mcuboot import Image
from ..keystore.answers import Answers
from ..schemes import key_encodings
from .delegate import Delegate, Inquiry

PSS_SALT_SIZE = 32


def _scheme(key: ClassicalKey, digest: bytes) -> tuple[Any, ...]:
    """Return what `cryptography` takes after the message, to sign or verify as MCUboot does."""
    key.check_can_sign()
    if key.kind == "Ed25519":
        return ()
    function = hashes.SHA384() if key.kind == "secp384r1" else hashes.SHA256()
    if len(digest) != function.digest_size:
        raise MerklebootError(
            f"{key.path}: signs only digests of {function.digest_size} bytes, not {len(digest)}"
        )
    if key.kind.startswith("RSA"):
        return padding.PSS(padding.MGF1(function), PSS_SALT_SIZE), utils.Prehashed(function)
    return (ec.ECDSA(utils.Prehashed(function)),)


def sign(key: ClassicalKey, digest: bytes) -> bytes:
    if isinstance(key, DelegatedClassicalKey):
        return key.sign_digest(digest)
    if not key.is_private:
        raise MerklebootError(f"{key.path}: a public key, but signing needs the private one")
    scheme = _scheme(key, digest)
    return bytes(key.parsed.sign(digest, *scheme))


class DelegatedClassicalKey(ClassicalKey):
    """A classical key that a command or a token holds."""

    def __init__(self, public: ClassicalKey, delegate: Delegate) -> None:
        (encoded,) = key_encodings.from_pem(public.to_pem().decode())
        super().__init__(public.path, encoded, None)
        self.delegate = delegate
        self.answers = Answers(self.hash)

    def sign(self, image: Image) -> bytes:
        return self.sign_digest(image.digest)

    def sign_digest(self, digest: bytes) -> bytes:
        request = _Request(self, digest)
        self.delegate.prepare()
        return request.sign()


class _Request(Inquiry):
    def __init__(self, key: DelegatedClassicalKey, digest: bytes) -> None:
        self._key = key
        self._scheme = _scheme(key, digest)
        super().__init__(key.delegate, key.answers, digest)

    def verified(self, answer: bytes) -> bytes | None:
        forms, half = [answer], len(self.message)
        # PKCS #11 and some services write ECDSA's two numbers side by side. MCUboot reads DER.
        if self._key.kind.startswith("secp") and len(answer) == 2 * half:
            r, s = (int.from_bytes(part, "big") for part in (answer[:half], answer[half:]))
            forms.append(utils.encode_dss_signature(r, s))
        return next(filter(self._verifies, forms), None)

    def _verifies(self, signature: bytes) -> bool:
        # OpenSSL takes an RSA signature without its leading zeros, and MCUboot does not.
        if self._key.kind.startswith("RSA") and len(signature) != self._key.longest_signature:
            return False
        try:
            self._key.parsed.verify(signature, self.message, *self._scheme)
        except InvalidSignature:
            return False
        return True

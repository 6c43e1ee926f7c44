# SPDX-License-Identifier: Apache-2.0
"""Encrypting a key's secret under a passphrase."""

import secrets
import unicodedata
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from ..errors import PassphraseError
from ..plumbing.passphrase import Passphrase
from ..schemes.publickey import PublicKey

SALT_SIZE = 16
NONCE_SIZE = 12


class Vault:
    """With an empty salt it leaves the secret as it is, and needs no passphrase."""

    def __init__(self, path: Path, salt: bytes, passphrase: Passphrase) -> None:
        self.salt = salt
        self._path = path
        self._cipher = None
        if salt:
            text = passphrase(path) if callable(passphrase) else passphrase
            if not text:
                raise PassphraseError(f"{path}: needs a passphrase that is not empty")
            # Systems differ in how they spell an accented letter.
            material = unicodedata.normalize("NFC", text).encode(errors="surrogateescape")
            self._cipher = ChaCha20Poly1305(Scrypt(salt, 32, n=1 << 17, r=8, p=1).derive(material))

    @classmethod
    def fresh(cls, path: Path, passphrase: Passphrase) -> "Vault":
        return cls(path, b"" if passphrase is None else secrets.token_bytes(SALT_SIZE), passphrase)

    def seal(self, secret: bytes, key: PublicKey) -> bytes:
        if self._cipher is None:
            return secret
        nonce = secrets.token_bytes(NONCE_SIZE)
        return nonce + self._cipher.encrypt(nonce, secret, key.raw)

    def unseal(self, stored: bytes, key: PublicKey) -> bytes:
        if self._cipher is None:
            return stored
        try:
            return self._cipher.decrypt(stored[:NONCE_SIZE], stored[NONCE_SIZE:], key.raw)
        except InvalidTag as error:
            raise PassphraseError(f"{self._path}: wrong passphrase") from error

# SPDX-License-Identifier: Apache-2.0
"""Verifying images and other files."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InvalidSignatureError, MerklebootError
from ..image import compression, encryption
from ..image.classical import ClassicalKey
from ..image.mcuboot import Image
from ..plumbing import files
from ..plumbing.passphrase import Passphrase
from ..signers import keys

# Each file with the keys in it.
NamedKeys = list[tuple[keys.KeyName, list[keys.Key]]]


def load_keys(key_paths: Sequence[keys.KeyName], passphrase: Passphrase) -> NamedKeys:
    return [(key_path, keys.load_all(key_path, passphrase)) for key_path in key_paths]


def load_decryption_key(path: Path | None, passphrase: Passphrase) -> ClassicalKey | None:
    if path is None:
        return None
    if not isinstance(key := keys.load(path, passphrase), ClassicalKey) or not key.is_private:
        raise MerklebootError(f"{path}: decrypting needs a private RSA, P-256 or X25519 key")
    encryption.check_kind(key)
    return key


def verify_image(
    path: Path,
    key_paths: Sequence[keys.KeyName],
    passphrase: Passphrase = None,
    decrypt: Path | None = None,
) -> None:
    """Raise unless every key has signed the image."""
    loaded, recipient = load_keys(key_paths, passphrase), load_decryption_key(decrypt, passphrase)
    image = Image.read(path)
    if recipient and image.is_opaque:
        image = encryption.decrypt(image, recipient)
        if image.is_opaque:
            raise InvalidSignatureError(f"{path}: decrypted, it does not match its digest")
    image.check()
    check_signed_by(image, loaded)


def check_signed_by(image: Image, loaded: NamedKeys) -> None:
    forms = [image, compression.installed(image)] if image.is_compressed else [image]
    for key_path, found in loaded:
        for number, key in enumerate(found, 1):
            if isinstance(key, ClassicalKey):
                signed = all(map(key.has_signed, forms))
            else:
                signed = image.is_signed_by(keys.as_public(key))
            if not signed:
                name = f"key {number} of {key_path}" if found[1:] else key_path
                raise InvalidSignatureError(f"{image.name}: not signed by {name}")


def verify_blob(path: Path, signature_path: Path, key_path: keys.KeyName) -> None:
    key = keys.load_public(key_path)
    signature = key.unframed(files.read(signature_path, files.MIB))
    size = key.type.signature_size
    if size and len(signature) != size:
        raise InvalidSignatureError(
            f"{signature_path}: invalid signature: {len(signature)} bytes"
            f" is not the length for {key.type.name}"
        )
    if not key.verifies(files.read(path), signature):
        raise InvalidSignatureError(
            f"{signature_path}: invalid signature for {path} under {key_path}"
        )

# SPDX-License-Identifier: Apache-2.0
"""Verifying images and other files."""

from collections.abc import Sequence
from pathlib import Path

from . import files, firmware, imgtool_bridge, keys
from .errors import InvalidSignatureError
from .image import Image
from .vault import Passphrase


def verify_image(path: Path, key_paths: Sequence[Path], passphrase: Passphrase = None) -> None:
    """Raise unless every key has signed the image."""
    loaded = [keys.load(key_path) for key_path in key_paths]
    image = Image.parse(firmware.read(path).data, path)
    image.check()
    for key, key_path in zip(loaded, key_paths, strict=True):
        if isinstance(key, keys.ClassicalKey):
            signed = imgtool_bridge.is_signed_by(image.to_bytes(), path, key_path)
        else:
            signed = image.is_signed_by(keys.as_public(key))
        if not signed:
            raise InvalidSignatureError(f"{path}: not signed by {key_path}")


def verify_blob(path: Path, signature_path: Path, key_path: Path) -> None:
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

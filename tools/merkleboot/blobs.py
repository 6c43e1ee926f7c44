# SPDX-License-Identifier: Apache-2.0
"""Signing a file that is not an image."""

from pathlib import Path

from . import files
from .keyfile import KeyFile
from .signing import Request


def sign_blob(path: Path, signature_path: Path, key: KeyFile) -> None:
    message = files.read(path)
    files.check_output(signature_path, keep=[path])
    signature = Request(key, "blob", message, subject=path.name).sign()
    files.write(signature_path, key.public.framed(signature))

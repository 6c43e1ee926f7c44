# SPDX-License-Identifier: Apache-2.0
"""A signature that was made elsewhere, for `sign --fix-sig`."""

import base64
from pathlib import Path

from ..errors import InvalidSignatureError, MerklebootError
from ..plumbing import files
from ..schemes.publickey import PublicKey


def read_signature(path: Path) -> bytes:
    try:
        text = "".join(files.read_lines(path, "a signature in base64"))
        return base64.b64decode(text, validate=True)
    except ValueError as error:
        raise MerklebootError(f"{path}: not a signature in base64: {error}") from error


class OutsideSignature:
    """A PendingSignature that is at hand already."""

    def __init__(self, public: PublicKey, path: Path, digest: bytes) -> None:
        self._value = public.unframed(read_signature(path))
        if not public.verifies_tlv(digest, self._value):
            raise InvalidSignatureError(
                f"{path}: not that key's signature of this image's digest, {digest.hex()}"
            )
        self.size = len(self._value)

    def sign(self) -> bytes:
        return self._value

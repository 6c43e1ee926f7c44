# SPDX-License-Identifier: Apache-2.0
"""All that signing knows of a key's home."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

from ..image.signatures import Signature
from ..schemes.publickey import PublicKey

DEFAULT_EFFORT = 24
MAX_EFFORT = 40

MessageKind = Literal["image", "blob"]


class PendingSignature(Protocol):
    """A signature that can be had. Nothing is spent before sign()."""

    @property
    def size(self) -> int:
        """The most bytes that sign() returns."""

    def sign(self) -> bytes:
        """Return the signature as a TLV holds it, verified."""


class Signer(ABC):
    """A hash-based key. `name` stands for it in messages, so it holds no secret."""

    def __init__(self, public: PublicKey, name: str) -> None:
        self.public = public
        self.name = name

    @abstractmethod
    def request(
        self, kind: MessageKind, message: bytes, effort: int = 0, subject: str = ""
    ) -> PendingSignature:
        """Raise for all that is known to stand in the way of this signature, and spend nothing.

        For an image, `message` is its digest. For a blob it is the file's bytes, and the effort
        must be 0. `subject` is for a log.
        """

    def check_room(self, digests: Sequence[bytes]) -> None:  # noqa: B027
        """Raise if the key is known to have too few signatures left for all of these images."""

    @abstractmethod
    def check_after(self, release: Path, signature: Signature) -> None:
        """Raise unless a stateful key is past a valid signature of its own, from `release`."""

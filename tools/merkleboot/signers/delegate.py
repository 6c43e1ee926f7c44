# SPDX-License-Identifier: Apache-2.0
"""A command or a token that signs for us, and the only way to one of its signatures."""

import hashlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import DamagedKeyError, InvalidSignatureError, StaleKeyError
from ..keystore.answers import Answers

logger = logging.getLogger(__name__)


class Count(NamedTuple):
    """What a token says of a stateful key."""

    capacity: int
    remaining: int
    # If not, at least that many remain.
    is_exact: bool

    @property
    def used(self) -> int:
        return self.capacity - self.remaining

    def is_below(self, index: int) -> bool:
        """Whether the key's next index is sure to be lower than this."""
        return self.is_exact and self.used < index


class Answer(NamedTuple):
    signature: bytes
    warnings: Sequence[str] = ()


class Delegate(ABC):
    # For messages, so it holds no secret.
    name: str
    may_search = False

    def prepare(self) -> Count | None:
        """Raise for what is known to stand in the way of any signature, and spend nothing."""
        return None

    @abstractmethod
    def sign(self, message: bytes) -> Answer:
        """Ask once. A failure may have spent a leaf, so trying again is for the user to decide."""


class Inquiry(ABC):
    """The signature of one message: from the state record, or else asked for, checked and kept."""

    def __init__(self, delegate: Delegate, answers: Answers, message: bytes) -> None:
        self.message = message
        self._delegate = delegate
        self._answers = answers
        self._request = hashlib.sha256(message).digest()
        self.known = self._find()

    @abstractmethod
    def verified(self, answer: bytes) -> bytes | None:
        """Return the signature as a TLV holds it, or None if it is not one of the message."""

    def check_index(self, signature: bytes, floor: int) -> int | None:
        """Return its index, if the key has indices. Raise if that is too low."""
        return None

    def sign(self) -> bytes:
        with self._answers.claim(self._request, self._delegate.name):
            self.known = self.known or self._find() or self._ask()
        return self.known

    def _find(self) -> bytes | None:
        if (signature := self._answers.find(self._request)) is None:
            return None
        if self.verified(signature) != signature:
            raise DamagedKeyError(
                f"{self._answers.path}: the state record is damaged: a signature does not verify"
            )
        self.check_index(signature, 0)
        return signature

    def _ask(self) -> bytes:
        name, floor = self._delegate.name, self._answers.ask(self._request)
        answer, warnings = self._delegate.sign(self.message)
        if (signature := self.verified(answer)) is None:
            what = f"{len(answer)} bytes" + " of text" * answer.isascii() if answer else "nothing"
            raise InvalidSignatureError(
                f"{name}: answered {what}, which is not that key's raw signature of its input"
            )
        index = self.check_index(signature, floor)
        if not self._answers.keep(self._request, index, signature):
            raise StaleKeyError(
                f"{name}: answered with index {index}, which has signed something else;"
                " its state has gone back, so stop using it"
            )
        for warning in warnings:
            logger.warning("%s: %s", name, warning)
        return signature

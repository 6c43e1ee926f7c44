# SPDX-License-Identifier: Apache-2.0
"""A hash-based key that a command or a token holds. No answer of theirs is taken on trust."""

import hashlib
import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ..errors import ExhaustedKeyError, MerklebootError, StaleKeyError
from ..image.signatures import Signature
from ..keystore.answers import Answers
from ..schemes.publickey import PublicKey
from ..schemes.scheme import COUNTER_SIZE
from .delegate import Count, Delegate, Inquiry
from .signer import MessageKind, PendingSignature, Signer

logger = logging.getLogger(__name__)


class DelegatedSigner(Signer):
    def __init__(self, public: PublicKey, delegate: Delegate) -> None:
        super().__init__(public, delegate.name)
        self.delegate = delegate
        self.answers = Answers(public.hash)
        self._releases: list[tuple[Path, Signature]] = []

    @cached_property
    def _count(self) -> Count | None:
        """A token that counts is stopped before it uses a leaf again."""
        # In this order, because the token moves before the record.
        floor, count = self.answers.floor(), self.delegate.prepare()
        if count and count.is_below(floor):
            raise self._stale(f"its next index is {count.used}", self._seen(floor))
        return count

    def _seen(self, floor: int) -> str:
        return f"{self.answers.path} has seen it reach {floor}"

    def _stale(self, fact: str, evidence: str) -> StaleKeyError:
        return StaleKeyError(
            f"{self.name}: {fact}, but {evidence}; its state may have gone back, so stop using it"
        )

    def check_after(self, release: Path, signature: Signature) -> None:
        if (count := self._count) and count.is_below(signature.index + 1):
            evidence = f"{release} has index {signature.index}"
            raise self._stale(f"its next index is {count.used}", evidence)
        self._releases.append((release, signature))

    def check_room(self, digests: Sequence[bytes]) -> None:
        count = self._count
        needed = sum(self.answers.find(hashlib.sha256(each).digest()) is None for each in digests)
        if count and needed and not count.remaining:
            raise ExhaustedKeyError(f"{self.name}: key exhausted: all its signatures are spent")
        if count and needed > count.remaining:
            raise MerklebootError(
                f"{self.name}: this takes {needed} signatures, and it has {count.remaining} left"
            )

    def request(
        self, kind: MessageKind, message: bytes, effort: int = 0, subject: str = ""
    ) -> PendingSignature:
        self.check_room([message])
        count = self._count
        if count and count.is_exact and 10 * count.remaining < count.capacity:
            logger.warning(
                "%s: only %s of its %s signatures are left",
                *(self.name, count.remaining, count.capacity),
            )
        return _Request(self, message)

    def check_index(self, signature: bytes, floor: int) -> int | None:
        """Return the index of a valid signature, if the key has indices."""
        scheme = self.public.type.scheme
        if scheme.is_stateless:
            return None
        fields = scheme.parse_signature(signature)
        assert fields is not None
        index = fields.leaf_index
        fact = f"answered with index {index}"
        for release, known in self._releases:
            if index <= known.index and signature != known.value:
                raise self._stale(fact, f"{release} has index {known.index}")
        if index < floor:
            raise self._stale(fact, self._seen(floor))
        return index


class _Request(Inquiry):
    def __init__(self, signer: DelegatedSigner, message: bytes) -> None:
        self._signer = signer
        super().__init__(signer.delegate, signer.answers, message)

    @property
    def size(self) -> int:
        key_type = self._signer.public.type
        if self.known is not None:
            return len(self.known)
        has_counter = key_type.scheme.has_counter and self._signer.delegate.may_search
        return key_type.signature_size + (COUNTER_SIZE if has_counter else 0)

    def verified(self, answer: bytes) -> bytes | None:
        public = self._signer.public
        signature = public.unframed(answer)
        return signature if public.verifies_tlv(self.message, signature) else None

    def check_index(self, signature: bytes, floor: int) -> int | None:
        return self._signer.check_index(signature, floor)

# SPDX-License-Identifier: Apache-2.0
"""The only way to a key file's signature: spend the leaf, sign, verify, log, release."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

from ..errors import MerklebootError, StaleKeyError
from ..image.signatures import Signature
from ..keystore.engines import engine_class
from ..keystore.keyfile import KeyFile, Purpose
from ..schemes.scheme import COUNTER_SIZE
from .signer import MessageKind, PendingSignature, Signer

logger = logging.getLogger(__name__)


class KeyFileSigner(Signer):
    def __init__(self, key: KeyFile) -> None:
        super().__init__(key.public, str(key.path))
        self._key = key

    def request(
        self, kind: MessageKind, message: bytes, effort: int = 0, subject: str = ""
    ) -> PendingSignature:
        return Request(self._key, kind, message, effort, subject)

    def check_room(self, digests: Sequence[bytes]) -> None:
        key = self._key
        needed = sum(key.find_signature(Purpose("image", "", each, 0)) is None for each in digests)
        if needed > key.row.remaining:
            raise MerklebootError(
                f"{key.path}: this takes {needed} signatures, and it has {key.row.remaining} left"
            )

    def check_after(self, release: Path, signature: Signature) -> None:
        key, index = self._key, signature.index
        if key.row.next_index <= index < key.row.end_index:
            raise key.stale(f"{release} has index {index}", " --after IMAGE")
        logged = key.signature_at(index)
        if logged is None:
            logger.warning("%s: signed from another file of this key than %s", release, key.path)
        elif logged != signature.value:
            raise StaleKeyError(
                f"{key.path}: its index {index} signed something other than {release}:"
                " two copies of this key have been in use, so replace the key"
            )


class Request:
    """A key file's PendingSignature."""

    def __init__(
        self, key: KeyFile, kind: MessageKind, message: bytes, effort: int = 0, subject: str = ""
    ) -> None:
        key_type = key.public.type
        if key.row.images_only and kind != "image":
            raise MerklebootError(f"{key.path}: made with --images-only, so it signs no blob")
        if objection := key_type.scheme.objection_to(message):
            raise MerklebootError(f"{key.path}: {objection}")
        self._key = key
        self._message = message
        self._engine = engine_class(key_type)(key)
        digest = message if kind == "image" else hashlib.sha256(message).digest()
        self._purpose = Purpose(kind, subject, digest, effort if self._engine.searches else 0)
        with key.claim(self._purpose):
            self._logged = self._find_logged()
            with key.locked() as update:
                if self._logged is None:
                    update.check_can_spend()
                    self._engine.check(update)
                    update.check_can_write()

    @property
    def size(self) -> int:
        if self._logged is not None:
            return len(self._logged[0])
        key_type = self._key.public.type
        counted = self._purpose.effort and key_type.scheme.has_counter
        return key_type.signature_size + (COUNTER_SIZE if counted else 0)

    def sign(self) -> bytes:
        key, size = self._key, self.size
        with key.claim(self._purpose):
            if (logged := self._logged or self._find_logged()) is None:
                return self._spend()
        signature, effort = logged
        if len(signature) > size:
            raise MerklebootError(
                f"{key.path}: signed this input meanwhile, at another effort; run this again"
            )
        if effort != self._purpose.effort:
            logger.warning("%s: reusing the signature made at effort %s", key.path, effort)
        return signature

    def _find_logged(self) -> tuple[bytes, int] | None:
        logged = self._key.find_signature(self._purpose)
        if logged and not self._key.public.verifies_tlv(self._message, logged[0]):
            raise self._key.damaged("the logged signature of this input does not verify")
        return logged

    def _spend(self) -> bytes:
        key = self._key
        index, signature = self._engine.sign(self._purpose, self._message)
        if not key.public.verifies_tlv(self._message, signature):
            raise key.damaged(f"the signature of leaf {index} does not verify and was not released")
        key.log_signature(index, self._purpose, signature)
        self._logged = signature, self._purpose.effort or 0
        left, share = key.row.remaining, key.row.remaining + key.row.used
        if 10 * left < share:
            logger.warning("%s: only %s of its %s signatures are left", key.path, left, share)
        return signature

# SPDX-License-Identifier: Apache-2.0
"""The only way to a signature: spend the leaf, sign, verify, log, release."""

import hashlib
import logging
from pathlib import Path

from ..errors import MerklebootError
from ..keystore import keyformat
from ..keystore.engine import Engine, TreeEngine
from ..keystore.gmss_engine import GmssEngine
from ..keystore.keyfile import KeyFile, Kind, Purpose
from ..keystore.keyformat import KeyRow
from ..keystore.slh_dsa_engine import SlhDsaEngine
from ..keystore.treestore import TreeStore
from ..keystore.vault import Passphrase, Vault
from ..plumbing import files
from ..schemes.keytypes import COUNTER_SIZE, ZOTS, KeyType

DEFAULT_EFFORT = 24
MAX_EFFORT = 40
# z-OTS hashes the message once for each try, and some sets take 28,000 tries.
MAX_ZOTS_MESSAGE = 1 << 20

logger = logging.getLogger(__name__)


def engine_class(key_type: KeyType) -> type[Engine]:
    if key_type.scheme.is_stateless:
        return SlhDsaEngine
    return GmssEngine if key_type.gmss else TreeEngine


def generate_key(
    path: Path, key_type: KeyType, passphrase: Passphrase = None, images_only: bool = False
) -> None:
    files.check_new(path)
    vault = Vault.fresh(path, passphrase)
    with keyformat.in_memory(path, images_only) as db:
        public, secret = engine_class(key_type).generate(key_type, TreeStore(db, key_type))
        sealed = vault.seal(secret, public)
        row = KeyRow(public, vault.salt, sealed, 0, 0, key_type.capacity, images_only=images_only)
        with files.creating(path) as draft:
            keyformat.save(db, row, draft)


class Request:
    """A signature that a key is able to give. Making the request spends nothing.

    For an image, `message` is its digest. For a blob it is the file's bytes, and the effort must
    be 0. `subject` is for the log.
    """

    def __init__(
        self, key: KeyFile, kind: Kind, message: bytes, effort: int = 0, subject: str = ""
    ) -> None:
        key_type = key.public.type
        if key.row.images_only and kind != "image":
            raise MerklebootError(f"{key.path}: made with --images-only, so it signs no blob")
        if key_type.scheme == ZOTS and len(message) > MAX_ZOTS_MESSAGE:
            raise MerklebootError(f"{key.path}: a z-OTS key signs blobs of up to 1 MiB")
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

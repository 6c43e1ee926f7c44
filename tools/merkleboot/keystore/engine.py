# SPDX-License-Identifier: Apache-2.0
"""What differs between a key that caches its trees and one that keeps a moving state."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from ..schemes.publickey import PublicKey
from ..schemes.scheme import KeyType
from ..schemes.trees import Tree, TreeSigner
from . import layers
from .keyfile import KeyFile, Purpose, Update
from .treestore import TreeStore


class Engine(ABC):
    """Signs with one key file. Making an engine asks for the file's passphrase, if it has one."""

    # Whether effort buys a cheaper verification.
    searches: bool
    # Why the key's indices cannot be divided between two files, if they cannot.
    objection_to_split: str | None = None

    def __init__(self, key: KeyFile) -> None:
        self.key = key

    @classmethod
    def skipper(cls, key: KeyFile) -> Callable[[Update, Purpose, int], None]:
        """Return what moves a stateful key to an index, or beyond it where that is not safe.

        This asks for the passphrase only if moving needs it.
        """

        def skip(update: Update, purpose: Purpose, index: int) -> None:
            restart = layers.safe_restart(key, update.trees, index)
            update.commit(purpose, min(restart, key.row.end_index))

        return skip

    @staticmethod
    @abstractmethod
    def generate(key_type: KeyType, store: TreeStore) -> tuple[PublicKey, bytes]:
        """Return a new public key and its secret."""

    @abstractmethod
    def check(self, update: Update) -> None:
        """Raise if damage would keep the next leaf from signing."""

    @abstractmethod
    def sign(self, purpose: Purpose, message: bytes) -> tuple[int, bytes]:
        """Durably spend the next index, and return it with its signature, not yet verified."""


def _signer_class(key_type: KeyType) -> type[TreeSigner]:
    signer = key_type.scheme.signer
    assert signer is not None and issubclass(signer, TreeSigner)
    return signer


class TreeEngine(Engine):
    searches = True

    def __init__(self, key: KeyFile) -> None:
        super().__init__(key)
        self._signer = _signer_class(key.public.type)(key.public, key.secret)

    @staticmethod
    def generate(key_type: KeyType, store: TreeStore) -> tuple[PublicKey, bytes]:
        signer = _signer_class(key_type).fresh(key_type)
        rows = signer.build_rows(Tree.top(key_type))
        store.add(Tree.top(key_type), rows)
        layers.build_first_trees(signer, store)
        return signer.public_with_root(rows[-1]), signer.secret

    def check(self, update: Update) -> None:
        layers.next_path(self.key, self._signer, update)

    def sign(self, purpose: Purpose, message: bytes) -> tuple[int, bytes]:
        # Other signers may use up a tree between its preparation and our turn.
        while True:
            with self.key.locked() as update:
                index = self.key.row.next_index
                if (path := layers.next_path(self.key, self._signer, update)) is not None:
                    update.commit(purpose, index + 1)
                    break
            layers.prepare(self.key, self._signer)
        return index, self._signer.sign(index, path, message, purpose.effort or 0)

# SPDX-License-Identifier: Apache-2.0
"""What the schemes' signers share: Merkle trees. No signer knows which leaves are spent."""

from abc import ABC, abstractmethod
from functools import partial
from typing import NamedTuple

from ..plumbing.parallel import map_slices
from .publickey import PublicKey
from .scheme import KeyType


class Tree(NamedTuple):
    """One tree of a key. Layer 0 signs messages, and each layer above signs roots."""

    layer: int
    number: int

    @classmethod
    def top(cls, key_type: KeyType) -> "Tree":
        return cls(key_type.layers - 1, 0)

    @classmethod
    def on_path(cls, key_type: KeyType, index: int, layer: int) -> tuple["Tree", int]:
        """Return the tree of a layer, and its leaf, that signature number `index` uses."""
        number, leaf = divmod(index >> key_type.height * layer, 1 << key_type.height)
        return cls(layer, number), leaf

    def indices(self, key_type: KeyType) -> range:
        """Return the indices of the signatures that use this tree."""
        bits = key_type.height * (self.layer + 1)
        return range(self.number << bits, self.number + 1 << bits)


class TreeBuilder(ABC):
    def __init__(self, public: PublicKey, secret: bytes) -> None:
        self.public = public
        self.secret = secret
        self._handle = (public.handle, secret)

    @abstractmethod
    def public_with_root(self, root: bytes) -> PublicKey: ...

    @abstractmethod
    def leaves(self, tree: Tree, first: int, count: int) -> bytes: ...

    @abstractmethod
    def parents(self, tree: Tree, height: int, first: int, children: bytes) -> bytes: ...

    def build_rows(self, tree: Tree) -> list[bytes]:
        """Return a tree's rows, from its leaves up to its root."""
        slices = map_slices(partial(self.leaves, tree), 1 << self.public.type.height, 16, "leaves")
        return self.rows_over(tree, b"".join(slices))

    def rows_over(self, tree: Tree, leaves: bytes) -> list[bytes]:
        rows = [leaves]
        for height in range(self.public.type.height):
            rows.append(self.parents(tree, height, 0, rows[-1]))
        return rows


class TreeSigner(TreeBuilder):
    """Signs with the leaf that it is told to."""

    @classmethod
    @abstractmethod
    def fresh(cls, key_type: KeyType) -> "TreeSigner":
        """Return a signer with new seeds and a blank root, which can only build trees."""

    @abstractmethod
    def sign(self, index: int, path: bytes, message: bytes, effort: int) -> bytes:
        """Return the best of 2**effort signatures. `path` is all that follows the one-time part."""

    def root_from_path(self, tree: Tree, leaf: int, node: bytes, path: bytes) -> bytes:
        """Return the root that a leaf's value and its authentication path lead to."""
        n = self.public.type.n
        for height in range(self.public.type.height):
            sibling = path[height * n : (height + 1) * n]
            children = sibling + node if leaf >> height & 1 else node + sibling
            node = self.parents(tree, height, leaf >> height + 1, children)
        return node

    def leads_to(self, root: bytes, tree: Tree, leaf: int, path: bytes) -> bool:
        return self.root_from_path(tree, leaf, self.leaves(tree, leaf, 1), path) == root


class LayeredSigner(TreeSigner):
    """For keys of more than one layer."""

    @abstractmethod
    def sign_root(self, tree: Tree, leaf: int, root: bytes) -> tuple[bytes, bytes]:
        """Return an upper leaf's one-time signature, and the leaf that a verifier gets from it."""

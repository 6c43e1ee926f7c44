# SPDX-License-Identifier: Apache-2.0
"""SLH-DSA (FIPS 205): pure mode, an empty context, the deterministic variant.

Each tree is built once, and both its root and its path are read from the kept rows (Soto Landa,
Ortiz Ortiz, García García). No tree depends on another, so all are built at the same time.
"""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import _native
from ..plumbing.parallel import map_slices
from .publickey import PublicKey
from .scheme import KeyType, Scheme, SignatureFields
from .trees import Tree, TreeBuilder

N = 16
# A thread's turn, in leaves: about a millisecond.
SLICE = 64


class Signature(NamedTuple):
    # The randomizer and the FORS signature.
    start: bytes
    # For each layer from the bottom, the one-time signature and the path of a leaf.
    layers: list[bytes]
    # The tree that each of those leaves belongs to.
    trees: list[Tree]

    def to_bytes(self) -> bytes:
        return self.start + b"".join(self.layers)


class SlhDsaSigner(TreeBuilder):
    @classmethod
    def fresh(cls, key_type: KeyType) -> "SlhDsaSigner":
        raw = secrets.token_bytes(N) + bytes(N)
        return cls(PublicKey(key_type, raw), secrets.token_bytes(2 * N))

    def public_with_root(self, root: bytes) -> PublicKey:
        return PublicKey(self.public.type, self.public.raw[:N] + root)

    def leaves(self, tree: Tree, first: int, count: int) -> bytes:
        return _native.slh_dsa_leaves(self._handle, tree, first, count)

    def parents(self, tree: Tree, height: int, first: int, children: bytes) -> bytes:
        return _native.slh_dsa_parents(self._handle, tree, height, first, children)

    def build_trees(self, trees: Sequence[Tree]) -> list[list[bytes]]:
        """As build_rows(), with the leaves of all trees shared among the cores as one job."""
        width = 1 << self.public.type.height

        def leaves(first: int, count: int) -> bytes:
            step = min(count, width)
            places = (divmod(at, width) for at in range(first, first + count, step))
            return b"".join(self.leaves(trees[which], leaf, step) for which, leaf in places)

        row = b"".join(map_slices(leaves, len(trees) * width, SLICE, "leaves"))
        size = N * width
        return [self.rows_over(tree, row[i * size :][:size]) for i, tree in enumerate(trees)]

    def sign(self, top: Sequence[bytes], message: bytes) -> Signature:
        """`top` is the rows of the top tree."""
        key_type = self.public.type
        randomizer, number, bottom_leaf, fors_leaves = _native.slh_dsa_choose(self._handle, message)
        index = number << key_type.height | bottom_leaf
        places = [Tree.on_path(key_type, index, layer) for layer in range(key_type.layers)]
        trees = [tree for tree, _ in places]
        fors, root = self._sign_fors(trees[0], bottom_leaf, fors_leaves)

        layers = []
        for (tree, leaf), rows in zip(places, [*self.build_trees(trees[:-1]), top], strict=True):
            path = (row[N * (leaf >> height ^ 1) :][:N] for height, row in enumerate(rows[:-1]))
            one_time = _native.slh_dsa_sign_root(self._handle, tree, leaf, root)
            layers.append(one_time + b"".join(path))
            root = rows[-1]
        return Signature(randomizer + fors, layers, trees)

    def _sign_fors(self, tree: Tree, leaf: int, chosen: Sequence[int]) -> tuple[bytes, bytes]:
        """Return the signature and the public key."""

        def build(first: int, count: int) -> list[bytes]:
            some = chosen[first : first + count]
            return [_native.slh_dsa_fors_tree(self._handle, tree, leaf, each) for each in some]

        built = [part for parts in map_slices(build, len(chosen), 4, "trees") for part in parts]
        key = _native.slh_dsa_fors_key(self._handle, tree, leaf, b"".join(p[-N:] for p in built))
        return b"".join(part[:-N] for part in built), key


@dataclass(frozen=True)
class SlhDsa(Scheme):
    """Each parameter set has an OID, and its keys do not name it. So each is a scheme."""

    is_stateless: bool = True
    # FIPS 205, table 2: h', d and the size of a signature.
    height: int = 0
    layers: int = 0
    signature_size: int = 0

    @property
    def tlv_name(self) -> str:
        return "SLH_DSA"

    def _list_types(self) -> Iterator[KeyType]:
        name = self.name.replace("slh_dsa_", "slh-dsa-sha2-")
        yield KeyType(name, self, b"", 2 * N, N, self.height, self.signature_size, self.layers)

    def parse_signature(self, value: bytes) -> SignatureFields | None:
        if len(value) != self.signature_size:
            return None
        return SignatureFields(self.key_types[0].name, 0, b"", [])


SLH_DSA_S = SlhDsa(
    "slh_dsa_128s",
    "2.16.840.1.101.3.4.3.20",
    0x4DA4,
    SlhDsaSigner,
    height=9,
    layers=7,
    signature_size=7856,
)
SLH_DSA_F = SlhDsa(
    "slh_dsa_128f",
    "2.16.840.1.101.3.4.3.21",
    0x4DA4,
    SlhDsaSigner,
    variant=1,
    height=3,
    layers=22,
    signature_size=17088,
)

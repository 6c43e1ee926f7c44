# SPDX-License-Identifier: Apache-2.0
"""What a scheme's module provides, and the parameter sets that a key can have."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .trees import TreeBuilder

COUNTER_SIZE = 8
MAX_SIGNING_HEIGHT = 20


class State(Enum):
    """What a private key has to keep between two signatures."""

    NONE = auto()
    # The next leaf's number. The seeds are fixed, and the trees are cached.
    INDEX = auto()
    # Seeds and a tree traversal, which move forward with each signature.
    TRAVERSAL = auto()


class SignatureFields(NamedTuple):
    """What a signature tells without its key."""

    type_name: str
    # 0 for a stateless key, which has no layers here either.
    leaf_index: int
    counter: bytes
    # For each layer, from the bottom: the number of its leaf, counted across that layer's trees,
    # and that leaf's share of the signature.
    layers: list[tuple[int, bytes]]


@dataclasses.dataclass(frozen=True)
class Scheme(ABC):
    # In C it is mkb_NAME.
    name: str
    oid: str
    tlv: int
    # None if the scheme has no signer of whole trees.
    signer: "type[TreeBuilder] | None"
    # Under which other programs write its public keys.
    other_oids: tuple[str, ...] = ()
    # A rapid signature in an image has a counter after it, rather than a chosen randomizer.
    has_counter: bool = False
    # In PEM and in blobs, it is written as HSS with one level.
    framed_as_hss: bool = False
    # A key has no index, so its file may be copied.
    is_stateless: bool = False
    # Tells apart the schemes that share a TLV type.
    variant: int = 0

    @property
    def tlv_name(self) -> str:
        """In C it is MKB_TLV_NAME."""
        return self.name.upper()

    @cached_property
    def key_types(self) -> tuple["KeyType", ...]:
        return tuple(self._list_types())

    @abstractmethod
    def _list_types(self) -> Iterator["KeyType"]: ...

    @abstractmethod
    def parse_signature(self, value: bytes) -> SignatureFields | None:
        """Read a TLV's value, if it is well formed. Nothing is verified."""

    def parse_key(self, oid: str, parameters: bytes, bits: bytes) -> tuple["KeyType", bytes] | None:
        """Return the type and the raw key that the fields of a SubjectPublicKeyInfo hold."""
        for key_type in self.key_types:
            if bits.startswith(key_type.code) and len(bits) == key_type.public_key_size:
                return key_type, bits
        return None

    def parse_raw_key(self, data: bytes) -> tuple["KeyType", bytes] | None:
        """As parse_key(), for a scheme whose raw keys cannot be taken for another's."""
        return None

    def objection_to(self, message: bytes) -> str | None:
        """Say why a message cannot be signed, if it cannot."""
        return None


@dataclasses.dataclass(frozen=True)
class KeyType:
    name: str
    scheme: Scheme
    # How a raw public key starts.
    code: bytes
    public_key_size: int
    n: int
    # Of one tree.
    height: int
    # Without a counter. For HSS it is 0, as the key does not tell.
    signature_size: int
    layers: int = 1
    index_size: int = 4
    # The height and width of each layer of a GMSS key, from the top. Its public key does not tell.
    gmss: tuple[tuple[int, int], ...] = ()

    @property
    def capacity(self) -> int:
        if self.scheme.is_stateless:
            # FIPS 205 sizes every set for this many, whatever its number of leaves.
            return 1 << 64
        return 1 << (sum(height for height, _ in self.gmss) or self.height * self.layers)

    @property
    def can_sign(self) -> bool:
        return bool(self.gmss) or (bool(self.scheme.signer) and self.height <= MAX_SIGNING_HEIGHT)

    @property
    def state(self) -> State:
        if self.scheme.is_stateless:
            return State.NONE
        return State.TRAVERSAL if self.gmss else State.INDEX

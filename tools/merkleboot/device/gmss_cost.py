# SPDX-License-Identifier: Apache-2.0
"""What a GMSS type costs in the C signer.

It follows Lemmas 1 to 8 of Buchmann et al., "Merkle Signatures with Virtually Unlimited Signature
Capacity". Sizes are exact. Work is an estimate, in SHA-256 blocks, for an average message of one
block.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ..schemes.lms import count_chains

STATE_HEAD_SIZE = 101
# Of a layer's half-finished chains and hash.
WORK_SIZE = 198
LEVELS_SIZE = 4
MAX_WHOLE_HEIGHT = 5
# A parent, and a message, take this many blocks at either n.
PARENT = MESSAGE = 2
# A checkpoint has a mark for each signature until the next one, and two of its own.
SLOTS = 16
MARKS = SLOTS + 2


class Cost(NamedTuple):
    signature: int
    keygen: int
    # Online and offline, of the dearest signature. For a layer, the work of one of its leaves.
    sign: float
    verify: float
    ram: int


def node_bytes(n: int, layers: Iterable[tuple[int, int]]) -> int:
    """Lemma 2, from each layer's height and chains: a signature without HSS's framing."""
    return n * sum(height + chains for height, chains in layers)


@cache
def layer_cost(n: int, height: int, w: int, is_top: bool, is_bottom: bool) -> Cost:
    chains = count_chains(n, w)
    hashed_ends = (22 + chains * n + 8) // 64 + 2
    # A chain's secret takes a step too, and so does the next leaf's seed.
    leaf = chains * 2**w + hashed_ends + 1
    public_key = 24 + n
    # An upper layer's signature is followed by the key that it signs.
    signature = 12 + n + node_bytes(n, [(height, chains)]) + (0 if is_bottom else public_key)

    if height <= MAX_WHOLE_HEIGHT:
        instances, kept, path_leaves, path_parents = 0, 2**height, 0, 2**height
    else:
        k = 4 + height % 2
        instances = height - k
        kept = height // 2 + instances * (instances + 3) // 2 + 2**k - k - 2
        path_leaves, path_parents = instances // 4 + 1, height
    tree = public_key + n * (1 + 2 * instances + height + kept) + 4 * instances

    # An upper leaf's own value comes from making its signature and checking it.
    own_leaf = not is_bottom or height > MAX_WHOLE_HEIGHT
    sign = float((own_leaf + path_leaves + (not is_top)) * leaf + PARENT * path_parents)
    if is_bottom:
        sign += MESSAGE + chains * (2**w + 1) / 2
    return Cost(
        signature=signature,
        keygen=(1 if is_top else 2) * 2**height * (leaf + PARENT) + (0 if is_bottom else leaf),
        sign=sign,
        verify=MESSAGE + chains * (2**w - 1) / 2 + hashed_ends + PARENT * height,
        ram=WORK_SIZE + n * height + (1 if is_top else 3) * tree + 2 * signature * (not is_bottom),
    )


@dataclass(frozen=True)
class Shape:
    n: int
    # The height and the width of each, from the top.
    layers: Sequence[tuple[int, int]]

    @property
    def name(self) -> str:
        return f"gmss-m{self.n}" + "".join(f"-h{height}w{w}" for height, w in self.layers)

    @property
    def bits(self) -> int:
        return sum(height for height, _ in self.layers)

    @property
    def cost(self) -> Cost:
        total = Cost(LEVELS_SIZE, 0, 0, 0, STATE_HEAD_SIZE)
        for number, (height, w) in enumerate(self.layers):
            layer = layer_cost(self.n, height, w, number == 0, number == len(self.layers) - 1)
            total = Cost(
                total.signature + layer.signature,
                total.keygen + layer.keygen,
                # The work of the layers above is spread over this one's leaves.
                total.sign / 2**height + layer.sign,
                total.verify + layer.verify,
                total.ram + layer.ram,
            )
        return total


@dataclass(frozen=True)
class Flash:
    size: int
    sector_size: int
    write_size: int
    endurance: int

    def life(self, shape: Shape) -> int | None:
        """Return the signatures that wear the journal out, or None if the state does not fit."""
        sectors = self.size // self.sector_size
        # The journal takes sectors in groups: at most 32, each of at least 1 KiB.
        per_group = max(math.ceil(sectors / 32), math.ceil(1024 / self.sector_size))
        groups = sectors // per_group
        checkpoint = shape.cost.ram + max(8, self.write_size) + MARKS * max(4, self.write_size)
        taken = max(2, math.ceil(checkpoint / (per_group * self.sector_size - 32)))
        if 2 * taken > groups:
            return None
        signatures_each = min(SLOTS, 1 << shape.layers[-1][0])
        return self.endurance * groups // taken * signatures_each

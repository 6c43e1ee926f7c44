# SPDX-License-Identifier: Apache-2.0
"""The GMSS types with the smallest signatures, within bounds.

Buchmann et al., "Merkle Signatures with Virtually Unlimited Signature Capacity", section 3.1.

A signature's size and the cost of verifying it depend only on the layers' widths, in any order,
and on their total height. So the sets of widths are taken by size, and for each a search with
lower bounds looks for an order and for heights that meet the other bounds.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement

from ..schemes import gmss
from ..schemes.lms import MAX_LEVELS
from .gmss_cost import LEVELS_SIZE, PARENT, STATE_HEAD_SIZE, Shape, layer_cost

MAX_HEIGHT = 20

# Widest first.
Widths = tuple[int, ...]
Layers = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Bounds:
    """At least 2**bits signatures, and at most the rest, in the units of gmss_cost.Cost."""

    bits: int
    keygen: float = math.inf
    sign: float = math.inf
    verify: float = math.inf
    ram: float = math.inf


class Search:
    def __init__(self, n: int, standard: bool) -> None:
        self._n = n
        self._heights = range(5, MAX_HEIGHT + 1, 5) if standard else range(2, MAX_HEIGHT + 1)
        self._widths = (8, 4, 2, 1) if standard else tuple(range(10, 0, -1))
        # For each set of layers to place, the allowances that were found to be too small.
        self._failed: dict[tuple[Widths, int, int], list[tuple[float, ...]]] = defaultdict(list)
        self._least_ram = cache(self._find_least_ram)
        self._summary = cache(self._summarize)

    def smallest(self, bounds: Bounds, count: int) -> list[Shape]:
        """Return the best type of each of the `count` best sets of widths, smallest first."""
        low = min(self._heights)
        upper = {w: layer_cost(self._n, low, w, False, False) for w in self._widths}
        size = {w: cost.signature - self._n * low for w, cost in upper.items()}
        verify = {w: cost.verify - PARENT * low for w, cost in upper.items()}
        # The bottom layer signs no key.
        fixed = LEVELS_SIZE - (24 + self._n)
        candidates = sorted(
            (fixed + sum(map(size.__getitem__, widths)), widths)
            for layers in range(math.ceil(bounds.bits / MAX_HEIGHT), MAX_LEVELS + 1)
            for widths in combinations_with_replacement(self._widths, layers)
        )
        found: list[Shape] = []
        for without_paths, widths in candidates:
            most = min(
                gmss.MAX_BITS, (bounds.verify - sum(map(verify.__getitem__, widths))) / PARENT
            )
            if len(found) == count:
                room = (found[-1].cost.signature - 1 - without_paths) // self._n
                if room < bounds.bits:
                    break
                most = min(most, room)
            if shape := self._lowest(widths, bounds, math.floor(most)):
                found = sorted([*found, shape], key=lambda shape: shape.cost.signature)[:count]
        return [self._quickest_to_generate(shape, bounds) for shape in found]

    def _lowest(self, widths: Widths, bounds: Bounds, most: int) -> Shape | None:
        """A key larger than was asked for can need less RAM, or spread its work further."""
        best = None
        while shape := self._arrange(widths, bounds, most):
            best, most = shape, shape.bits - 1
        return best

    def _quickest_to_generate(self, shape: Shape, bounds: Bounds) -> Shape:
        """Bisect, to within 1 %, among the types that have this one's size."""
        widths = tuple(sorted((w for _, w in shape.layers), reverse=True))
        too_little = 1.0
        while shape.cost.keygen > 1.01 * too_little:
            keygen = math.sqrt(too_little * shape.cost.keygen)
            if better := self._arrange(widths, replace(bounds, keygen=keygen), shape.bits):
                shape = better
            else:
                too_little = keygen
        return shape

    def _arrange(self, widths: Widths, bounds: Bounds, most: int) -> Shape | None:
        left = (bounds.keygen, bounds.ram - STATE_HEAD_SIZE, bounds.sign)
        if most < bounds.bits or self._least_keygen(widths, bounds.bits) > bounds.keygen:
            return None
        layers = self._place_lowest(widths, bounds.bits, most, left, True)
        return Shape(self._n, layers) if layers else None

    def _place_lowest(
        self, widths: Widths, least: int, most: int, left: tuple[float, ...], is_bottom: bool
    ) -> Layers | None:
        """Order these layers, with `least` to `most` bits and within what is `left`, or fail."""
        keygen, ram, sign = left
        above = len(widths) - 1
        for w in reversed(dict.fromkeys(widths)):
            at = widths.index(w)
            rest = widths[:at] + widths[at + 1 :]
            for height in self._heights:
                if height + MAX_HEIGHT * above < least:
                    continue
                cost = layer_cost(self._n, height, w, not rest, is_bottom)
                if cost.keygen > keygen or height + self._heights[0] * above > most:
                    break
                if cost.sign > sign or cost.ram > ram:
                    continue
                then = (keygen - cost.keygen, ram - cost.ram, (sign - cost.sign) * 2**height)
                upper = self._place_upper(rest, least - height, most - height, then) if rest else ()
                if upper is not None:
                    return (*upper, (height, w))
        return None

    def _place_upper(
        self, widths: Widths, least: int, most: int, left: tuple[float, ...]
    ) -> Layers | None:
        keygen, ram, sign = left
        least, most = max(least, 0), min(most, MAX_HEIGHT * len(widths))
        _, extra_ram, enough_sign = self._summary(widths)
        if (
            self._least_ram(len(widths), least) + extra_ram > ram
            or self._least_keygen(widths, least) > keygen
        ):
            return None
        sign = min(sign, enough_sign)
        failed = self._failed[widths, least, most]
        if any(keygen <= k and ram <= r and sign <= s for k, r, s in failed):
            return None
        layers = self._place_lowest(widths, least, most, left, False)
        if layers is None:
            failed.append((keygen, ram, sign))
        return layers

    def _summarize(self, widths: Widths) -> tuple[float, int, float]:
        """Return the product of the keygen costs of a leaf, the RAM above what the widest layers
        would take, and an allowance for signing that every arrangement meets."""
        widest = layer_cost(self._n, MAX_HEIGHT, self._widths[0], False, False)
        costs = [layer_cost(self._n, MAX_HEIGHT, w, False, False) for w in widths]
        # Taken at a bottom layer, whose keygen is in proportion to its leaves.
        leaves = (layer_cost(self._n, 2, w, False, True).keygen / 4 for w in widths)
        return (
            # The top layer builds one tree, not two.
            math.prod(leaves) / 2,
            sum(cost.ram - widest.ram for cost in costs),
            2 * costs[0].sign,
        )

    def _least_keygen(self, widths: Widths, bits: int) -> float:
        """The layers' costs have a fixed product, so their sum is least where they are equal."""
        product = self._summary(widths)[0] * 2**bits
        return len(widths) * math.pow(product, 1 / len(widths)) * (1 - 1e-9)

    def _find_least_ram(self, layers: int, bits: int) -> float:
        if layers == 0:
            return 0 if bits <= 0 else math.inf
        return min(
            layer_cost(self._n, height, self._widths[0], layers == 1, False).ram
            + self._least_ram(layers - 1, max(0, bits - height))
            for height in self._heights
        )

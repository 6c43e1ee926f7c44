# SPDX-License-Identifier: Apache-2.0
"""The cost of a traced stretch of code, by the models in docs/reference/performance.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from .. import boards
from .timing import cortex_m, rv32

TIMINGS = {
    boards.M4: cortex_m.m4,
    boards.M0PLUS: cortex_m.m0plus,
    # Its manual has no timings.
    boards.M33: cortex_m.m4,
    boards.RV32IMC: rv32.cv32e40x,
    boards.RV32ZBB: rv32.cv32e40x,
}

Block = tuple[int, int]


@dataclass(frozen=True)
class Cost:
    instructions: int
    cycles: int


class Model:
    """Decodes the code that is at address 0 of flash."""

    def __init__(self, code: bytes, board: boards.Board = boards.M4) -> None:
        self._block = cache(lambda block: TIMINGS[board](code, *block))

    def cost(self, blocks: Sequence[Block]) -> Cost:
        """Price a stretch that ends with a jump."""
        last = self._block(blocks[-1])
        instructions, cycles = blocks[-1][1], last.cycles + last.leaving
        for (block, following), times in Counter(pairwise(blocks)).items():
            timed = self._block(block)
            instructions += times * block[1]
            cycles += times * timed.cycles
            if timed.end != following[0]:
                cycles += times * (timed.leaving + self._block(following).entering)
        return Cost(instructions, cycles)

    def calls(self, blocks: Sequence[Block], entry: int) -> Iterator[Cost]:
        """Price each call of the function at `entry`, from its first instruction to its return."""
        start, return_address = 0, None
        for index, (address, _) in enumerate(blocks):
            if return_address is None and address == entry:
                start, return_address = index, self._block(blocks[index - 1]).end
            elif address == return_address:
                yield self.cost(blocks[start:index])
                return_address = None

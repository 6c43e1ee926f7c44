# SPDX-License-Identifier: Apache-2.0
"""The cost of a traced stretch of Cortex-M4 code, by the model in docs/reference/performance.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import capstone
from capstone import arm

# The manual gives 1 to 3 cycles to refill the pipeline, and 2 to 12 to divide.
REFILL = 2
DIVIDE = 7

LOADS = {arm.ARM_INS_LDR, arm.ARM_INS_LDRB, arm.ARM_INS_LDRH, arm.ARM_INS_LDRSB, arm.ARM_INS_LDRSH}
STORES = {arm.ARM_INS_STR, arm.ARM_INS_STRB, arm.ARM_INS_STRH}
WITH_BASE_AND_LIST = {arm.ARM_INS_LDM, arm.ARM_INS_LDMDB, arm.ARM_INS_STM, arm.ARM_INS_STMDB}
WITH_LIST = {arm.ARM_INS_PUSH, arm.ARM_INS_POP}
FIXED = {
    arm.ARM_INS_LDRD: 3,
    arm.ARM_INS_STRD: 3,
    arm.ARM_INS_TBB: 2,
    arm.ARM_INS_TBH: 2,
    arm.ARM_INS_MLA: 2,
    arm.ARM_INS_MLS: 2,
    arm.ARM_INS_SDIV: DIVIDE,
    arm.ARM_INS_UDIV: DIVIDE,
}

Block = tuple[int, int]


@dataclass(frozen=True)
class Cost:
    instructions: int
    cycles: int


class Model:
    """Decodes the code that is at address 0 of flash."""

    def __init__(self, code: bytes) -> None:
        self._code = code
        self._decoder = capstone.Cs(
            capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS
        )
        self._decoder.detail = True
        self._block = cache(self._decode)

    def cost(self, blocks: Sequence[Block]) -> Cost:
        """Price a stretch that ends with a jump."""
        cycles = sum(self._block(block)[0] for block in blocks) + REFILL
        cycles += REFILL * sum(self._block(a)[1] != b[0] for a, b in pairwise(blocks))
        return Cost(sum(count for _, count in blocks), cycles)

    def calls(self, blocks: Sequence[Block], entry: int) -> Iterator[Cost]:
        """Price each call of the function at `entry`, from its first instruction to its return."""
        start, return_address = 0, None
        for index, (address, _) in enumerate(blocks):
            if return_address is None and address == entry:
                start, return_address = index, self._block(blocks[index - 1])[1]
            elif address == return_address:
                yield self.cost(blocks[start:index])
                return_address = None

    def _decode(self, block: Block) -> tuple[int, int]:
        """Return the block's cycles, without a final refill, and the address after it."""
        address, count = block
        code = self._code[address : address + 4 * count]
        instructions = list(self._decoder.disasm(code, address, count))
        if len(instructions) != count:
            raise ValueError(f"cannot decode {count} instructions at {address:#x}")
        cycles = sum(_cycles(a, b) for a, b in pairwise([None, *instructions]))
        return cycles, instructions[-1].address + instructions[-1].size


def _cycles(previous: capstone.CsInsn | None, instruction: capstone.CsInsn) -> int:
    kind = instruction.id
    if kind in WITH_BASE_AND_LIST:
        return len(instruction.operands)
    if kind in WITH_LIST:
        return 1 + len(instruction.operands)
    if kind in LOADS or kind in STORES:
        memory = instruction.operands[1].mem
        if kind in STORES and not memory.index:
            return 1
        if previous is None or previous.id not in LOADS:
            return 2
        return 2 if previous.operands[0].reg in (memory.base, memory.index) else 1
    return FIXED.get(kind, 1)

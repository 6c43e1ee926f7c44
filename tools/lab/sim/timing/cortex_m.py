# SPDX-License-Identifier: Apache-2.0
"""The Cortex-M4 and the Cortex-M0+, by their Technical Reference Manuals."""

from itertools import pairwise

import capstone
from capstone import arm

from . import Timed

# The Cortex-M4's manual gives 1 to 3 cycles to refill the pipeline, and 2 to 12 to divide.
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
SYSTEM = {arm.ARM_INS_MRS, arm.ARM_INS_MSR, arm.ARM_INS_DMB, arm.ARM_INS_DSB, arm.ARM_INS_ISB}
ARMV6_M_WIDE = {arm.ARM_INS_BL, *SYSTEM}
ARMV7_M_NARROW = {arm.ARM_INS_CBZ, arm.ARM_INS_CBNZ, arm.ARM_INS_IT}
# BL's third cycle is its jump's.
M0PLUS_FIXED = {**dict.fromkeys([*LOADS, *STORES, arm.ARM_INS_BL], 2), **dict.fromkeys(SYSTEM, 3)}

_decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
_decoder.detail = True


def _decode(code: bytes, address: int, count: int) -> tuple[list[capstone.CsInsn], int]:
    """Return the instructions, and the address after them."""
    instructions = list(_decoder.disasm(code[address : address + 4 * count], address, count))
    if len(instructions) != count:
        raise ValueError(f"cannot decode {count} instructions at {address:#x}")
    return instructions, instructions[-1].address + instructions[-1].size


def m4(code: bytes, address: int, count: int) -> Timed:
    instructions, end = _decode(code, address, count)
    return Timed(sum(_m4_cycles(a, b) for a, b in pairwise([None, *instructions])), end, REFILL)


def m0plus(code: bytes, address: int, count: int) -> Timed:
    instructions, end = _decode(code, address, count)
    # Renode's Cortex-M0+ executes all of Thumb-2.
    for each in instructions:
        if each.id in ARMV7_M_NARROW or (each.size == 4 and each.id not in ARMV6_M_WIDE):
            raise ValueError(f"Armv6-M lacks the {each.mnemonic} at {each.address:#x}")
    cycles = sum(_list_cycles(each) or M0PLUS_FIXED.get(each.id, 1) for each in instructions)
    return Timed(cycles, end, 2 if instructions[-1].id == arm.ARM_INS_POP else 1)


def _list_cycles(instruction: capstone.CsInsn) -> int | None:
    if instruction.id in WITH_BASE_AND_LIST:
        return len(instruction.operands)
    if instruction.id in WITH_LIST:
        return 1 + len(instruction.operands)
    return None


def _m4_cycles(previous: capstone.CsInsn | None, instruction: capstone.CsInsn) -> int:
    kind = instruction.id
    if kind in LOADS or kind in STORES:
        memory = instruction.operands[1].mem
        if kind in STORES and not memory.index:
            return 1
        if previous is None or previous.id not in LOADS:
            return 2
        return 2 if previous.operands[0].reg in (memory.base, memory.index) else 1
    return _list_cycles(instruction) or FIXED.get(kind, 1)

# SPDX-License-Identifier: Apache-2.0
"""RV32IMC and Zbb, by the user manual of the OpenHW Group's CV32E40X."""

from typing import NamedTuple

from . import Timed

# The manual gives 3 to 35 cycles to divide.
MULTIPLY_HIGH = 4
DIVIDE = 19

# Major opcodes. A compressed instruction is given that of its expansion.
LOAD, OP_IMM, AUIPC, STORE, OP, LUI = 0x03, 0x13, 0x17, 0x23, 0x33, 0x37
BRANCH, JALR, JAL = 0x63, 0x67, 0x6F
RA, SP = 1, 2


class _Instruction(NamedTuple):
    opcode: int
    # Register 0 stands for none.
    writes: int
    reads: tuple[int, ...]
    cycles: int = 1


def _full(word: int) -> _Instruction:
    opcode, funct3 = word & 0x7F, word >> 12 & 7
    rd, rs1, rs2 = word >> 7 & 31, word >> 15 & 31, word >> 20 & 31
    if opcode in (LUI, AUIPC, JAL):
        return _Instruction(opcode, rd, ())
    if opcode in (STORE, BRANCH):
        return _Instruction(opcode, 0, (rs1, rs2))
    if opcode != OP:
        return _Instruction(opcode, rd, (rs1,))
    if word >> 25 == 1 and funct3:
        return _Instruction(OP, rd, (rs1, rs2), MULTIPLY_HIGH if funct3 < 4 else DIVIDE)
    return _Instruction(OP, rd, (rs1, rs2))


def _compressed(half: int) -> _Instruction:
    # The two register fields, and each in its short form, which names x8 to x15.
    high, low = half >> 7 & 31, half >> 2 & 31
    short_high, short_low = 8 + high % 8, 8 + low % 8
    bit_12 = half >> 12 & 1
    match half & 3, half >> 13:
        case 0, 0:  # c.addi4spn
            return _Instruction(OP_IMM, short_low, (SP,))
        case 0, 2:  # c.lw
            return _Instruction(LOAD, short_low, (short_high,))
        case 0, 6:  # c.sw
            return _Instruction(STORE, 0, (short_high, short_low))
        case (1, 0) | (2, 0):  # c.addi, c.slli
            return _Instruction(OP_IMM, high, (high,))
        case (1, 1) | (1, 5):  # c.jal, c.j
            return _Instruction(JAL, 0 if half >> 15 else RA, ())
        case 1, 3 if high == SP:  # c.addi16sp
            return _Instruction(OP_IMM, SP, (SP,))
        case (1, 2) | (1, 3):  # c.li, c.lui
            return _Instruction(LUI, high, ())
        case 1, 4 if half >> 10 & 3 == 3:  # c.sub, c.xor, c.or, c.and
            return _Instruction(OP, short_high, (short_high, short_low))
        case 1, 4:  # c.srli, c.srai, c.andi
            return _Instruction(OP_IMM, short_high, (short_high,))
        case (1, 6) | (1, 7):  # c.beqz, c.bnez
            return _Instruction(BRANCH, 0, (short_high,))
        case 2, 2:  # c.lwsp
            return _Instruction(LOAD, high, (SP,))
        case 2, 4 if low:  # c.add, c.mv
            return _Instruction(OP, high, (high, low) if bit_12 else (low,))
        case 2, 4:  # c.jalr, c.jr
            return _Instruction(JALR, RA if bit_12 else 0, (high,))
        case 2, 6:  # c.swsp
            return _Instruction(STORE, 0, (SP, low))
    raise ValueError(f"cannot decode the instruction {half:#06x}")


def _stall(previous: _Instruction, instruction: _Instruction) -> int:
    if not previous.writes or previous.writes not in instruction.reads:
        return 0
    return (previous.opcode == LOAD) + (instruction.opcode == JALR)


def cv32e40x(code: bytes, address: int, count: int) -> Timed:
    # Fetching such a target takes two words.
    straddles = address % 4 == 2 and code[address] & 3 == 3
    cycles, previous = 0, _Instruction(OP_IMM, 0, ())
    for _ in range(count):
        size = 4 if code[address] & 3 == 3 else 2
        bits = int.from_bytes(code[address : address + size], "little")
        instruction = _full(bits) if size == 4 else _compressed(bits)
        cycles += instruction.cycles + _stall(previous, instruction)
        previous, address = instruction, address + size
    return Timed(cycles, address, 2 if previous.opcode == BRANCH else 1, int(straddles))

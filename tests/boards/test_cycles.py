# SPDX-License-Identifier: Apache-2.0
"""Each core's model of cycles, against a function whose cost was worked out on paper."""

import pytest

from lab import firmware
from lab.boards import BOARDS
from lab.sim.cycles import Cost, Model
from lab.sim.renode import Run, simulate

THUMB = ".syntax unified; .thumb; .global main; .type main, %function; main:"
M4 = """
        push {r4, lr}       @ 3
        ldr r0, [sp]        @ 2
        ldr r1, [sp, #4]    @ 1, after a load
        str r0, [sp]        @ 1
        ldrd r0, r1, [sp]   @ 3
        mov r2, sp          @ 1
        ldm r2!, {r0, r1}   @ 3
        movs r4, #10        @ 1
    1:  subs r4, #1         @ 10 times 1
        bne 1b              @ 9 times 3, then 1
        pop {r4, pc}        @ 3 and 2
"""
M0PLUS = """
        push {r4, lr}       @ 3
        ldr r0, [sp]        @ 2
        ldr r1, [sp, #4]    @ 2
        str r0, [sp]        @ 2
        mov r2, sp          @ 1
        ldm r2!, {r0, r1}   @ 3
        muls r0, r1         @ 1
        bl 2f               @ 3
        movs r4, #10        @ 1
    1:  subs r4, #1         @ 10 times 1
        bne 1b              @ 9 times 2, then 1
        pop {r4, pc}        @ 5
    2:  bx lr               @ 2
"""
RV32 = """
        .option norelax; .option norvc; .global main; .balign 4
    main:
        addi sp, sp, -16    # 1
        sw ra, 0(sp)        # 1
        lw a0, 0(sp)        # 1
        add a1, a2, a0      # 2, after the load of a0
        lw a0, 0(sp)        # 1
        addi a1, a2, 10     # 1: the 10 is no register
        mul a1, a1, a0      # 1
        mulhu a1, a1, a0    # 4
        divu a1, a1, a0     # 19
        call 2f             # 1, then 3, after the auipc that feeds it
        .option rvc
        c.mv a2, sp         # 1
        c.lw a0, 0(a2)      # 1
        c.mv a0, a1         # 1: it does not read a0
        c.lwsp a0, 0(sp)    # 1
        c.xor a1, a0        # 2
        c.lw a0, 0(a2)      # 1
        c.sw a0, 4(a2)      # 2
        c.li a3, 10         # 1
        c.nop               # 1
    1:  xori a1, a1, 99     # 10 times 1; it straddles two words
        c.addi a3, -1       # 10 times 1
        c.bnez a3, 1b       # 9 times 4, then 1
        c.addi16sp sp, 16   # 1
        lw ra, -16(sp)      # 1
        c.jr ra             # 4, after the load of ra
    2:  c.jr ra             # 2
"""
ZBB = """
        .global main
    main:
        lw a0, 0(sp)        # 1
        rori a1, a0, 7      # 2
        lw a0, 0(sp)        # 1
        andn a1, a1, a0     # 2
        rev8 a1, a1         # 1
        minu a1, a1, a0     # 1
        ret                 # 2
"""
FUNCTIONS = {
    "m4": (THUMB + M4, Cost(instructions=29, cycles=58)),
    "m0plus": (THUMB + M0PLUS, Cost(instructions=31, cycles=54)),
    "rv32imc": (RV32, Cost(instructions=54, cycles=111)),
    "rv32zbb": (ZBB, Cost(instructions=7, cycles=10)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_cost_of_a_function_worked_out_on_paper(tmp_path, name):
    board, (source, cost) = BOARDS[name], FUNCTIONS[name]
    (tmp_path / "main.s").write_text(source)
    program = firmware.build(tmp_path / "main.elf", [tmp_path / "main.s"], board=board)
    (outcome,) = simulate([Run({0: program.binary()}, trace=True, board=board)])
    costs = Model(program.binary(), board).calls(outcome.blocks, program.address_of("main"))
    assert list(costs) == [cost]


@pytest.mark.parametrize("code", ["4fea7010", "00b1"], ids=["ror.w", "cbz"])
def test_thumb_2_has_no_price_on_the_cortex_m0plus(code):
    assert Model(bytes.fromhex(code), BOARDS["m4"]).cost([(0, 1)]) == Cost(1, 3)
    with pytest.raises(ValueError, match="Armv6-M lacks"):
        Model(bytes.fromhex(code), BOARDS["m0plus"]).cost([(0, 1)])

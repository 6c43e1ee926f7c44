# SPDX-License-Identifier: Apache-2.0
"""The simulated board, the loader on it, and the measuring of both."""

import subprocess
import sys

import pytest

import images
from lab import ROOT, firmware
from lab.sim.cycles import Cost, Model
from lab.sim.renode import Run, simulate


@pytest.mark.slow
def test_flash_follows_nor_rules(tmp_path):
    program = firmware.build(tmp_path / "nor.elf", ["-O2", ROOT / "tests/boards/c/nor_flash.c"])
    (outcome,) = simulate([Run({0: program.binary()})])
    assert dict(line.split() for line in outcome.console.splitlines()) == {
        "blank": "ffffffff",
        "locked": "ffffffff",
        "twice": "0fff00ff",
        "byte": "0fff00ff",
        "erase-locked": "0fff00ff",
        "erased": "ffffffff",
        "page-end": "ffffffff",
        "next-page": "00000002",
        "page-size": "00001000",
        "pages": "00000100",
    }


@pytest.mark.slow
def test_cost_of_a_function_worked_out_on_paper(tmp_path):
    (tmp_path / "main.s").write_text("""
        .syntax unified; .thumb; .global main; .type main, %function
    main:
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
    """)
    program = firmware.build(tmp_path / "main.elf", [tmp_path / "main.s"])
    (outcome,) = simulate([Run({0: program.binary()}, trace=True)])
    costs = Model(program.binary()).calls(outcome.blocks, program.address_of("main"))
    assert list(costs) == [Cost(instructions=29, cycles=58)]


def test_loader_starts_only_what_is_signed_and_can_run_there(cli, workdir):
    loader, _ = firmware.build_loader(workdir / "key", workdir)

    def signed(*options, key="key"):
        slot = ("-H", firmware.HEADER_SIZE, "--pad-header", "-S", firmware.SLOT_SIZE, "-v", 1)
        cli("sign", "-k", key, "--effort", 8, *slot, *options, "hello.bin", "signed.bin")
        return (workdir / "signed.bin").read_bytes()

    forged = images.forgeries(signed(), signed(key="other"))
    started = "image verified\napplication: running"
    misplaced = "refused: image cannot run in place"
    boots = [
        (signed(), started),
        (signed("--rom-fixed", firmware.SLOT_ADDRESS, "-s", 3), started),
        (b"\xff", "refused: malformed or truncated image"),
        (forged["body size wraps around"], "refused: malformed or truncated image"),
        (forged["other key"], "refused: not signed by a trusted key"),
        (forged["body changed, hash recomputed"], "refused: invalid signature"),
        (signed("--rom-fixed", 0x80000), misplaced),
        (signed("--load-addr", 0x20000000), misplaced),
        (signed("--non-bootable"), misplaced),
    ]
    outcomes = simulate([Run({0: loader.binary(), firmware.SLOT_ADDRESS: i}) for i, _ in boots])
    assert [outcome.console for outcome in outcomes] == [f"loader: {text}\n" for _, text in boots]


@pytest.mark.slow
def test_demo():
    command = [sys.executable, "-m", "lab.demo"]
    output = subprocess.run(command, cwd=ROOT / "tools", capture_output=True, text=True, check=True)
    assert output.stdout.count("application: running") == 2
    assert output.stdout.count("loader: refused") == 1
    plain, rapid = (int(n.split()[1].replace(",", "")) for n in output.stdout.splitlines()[-2:])
    assert rapid < plain

# SPDX-License-Identifier: Apache-2.0
"""The simulated boards, and the loader on them."""

import subprocess
import sys

import pytest

import images
from lab import ROOT, firmware
from lab.boards import BOARDS, M4, RV32IMC, RV32ZBB
from lab.sim.renode import Run, simulate
from support import slow_except


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_flash_follows_nor_rules(tmp_path, board):
    arguments = ["-O2", ROOT / "tests/boards/c/nor_flash.c"]
    program = firmware.build(tmp_path / "nor.elf", arguments, board=board)
    (outcome,) = simulate([Run({0: program.binary()}, board=board)])
    assert dict(line.split() for line in outcome.console.splitlines()) == {
        "blank": "ffffffff",
        "locked": "ffffffff",
        "twice": "0fff00ff",
        "byte": "0fff00ff",
        "erase-locked": "0fff00ff",
        "erased": "ffffffff",
        "page-end": "ffffffff",
        "next-page": "00000002",
        # Only the nRF52840 has these registers.
        "page-size": "00001000" if board == M4 else "00000000",
        "pages": "00000100" if board == M4 else "00000000",
    }


@pytest.mark.parametrize("name", slow_except(["m4"], BOARDS))
def test_loader_starts_only_what_is_signed_and_can_run_there(cli, workdir, name):
    board = BOARDS[name]
    loader, _ = firmware.build_loader(workdir / "key", workdir, board.part)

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
    flashes = [{0: loader.binary(), firmware.SLOT_ADDRESS: image} for image, _ in boots]
    outcomes = simulate([Run(flash, board=board) for flash in flashes])
    assert [outcome.console for outcome in outcomes] == [f"loader: {text}\n" for _, text in boots]


@pytest.mark.slow
@pytest.mark.parametrize("name", BOARDS)
def test_demo(name):
    command = [sys.executable, "-m", "lab.demo", *["--board", name] * (name != "m4")]
    output = subprocess.run(command, cwd=ROOT / "tools", capture_output=True, text=True, check=True)
    assert f"on the {BOARDS[name].core}, simulated" in output.stdout
    assert output.stdout.count("application: running") == 2
    assert output.stdout.count("loader: refused") == 1
    plain, rapid = (int(n.split()[1].replace(",", "")) for n in output.stdout.splitlines()[-2:])
    assert rapid < plain


@pytest.mark.slow
def test_only_the_core_with_zbb_rotates(tmp_path):
    (tmp_path / "main.c").write_text("""
        #include "board.h"
        int main(void)
        {
            board_print("before ");
            __asm__ volatile(".word 0x6052d293 # rori t0, t0, 5" : : : "t0");
            board_print("after");
            return 0;
        }
    """)
    program = firmware.build(tmp_path / "main.elf", ["-O2", tmp_path / "main.c"], board=RV32IMC)
    runs = [Run({0: program.binary()}, board=board) for board in (RV32IMC, RV32ZBB)]
    assert [outcome.console for outcome in simulate(runs)] == ["before ", "before after"]

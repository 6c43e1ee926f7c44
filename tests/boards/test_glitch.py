# SPDX-License-Identifier: Apache-2.0
"""A quick part of `tools/run glitch`, and that the campaign finds a hole where there is one."""

import struct
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import images
from lab import firmware
from lab.boards import M0PLUS, M4, M33
from lab.glitch.boots import KEYS, Build, boots
from lab.glitch.campaign import campaign
from lab.glitch.engine import Device, Engine, Outcome
from lab.glitch.mcuboot import Bootloader, UnfitBuildError
from lab.sim.renode import Run, simulate
from lab.sim.sysbuild import Sysbuild

NOP, WIDE_NOP = bytes.fromhex("00bf"), bytes.fromhex("aff30080")
BX_LR = bytes.fromhex("7047")


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Engine(tmp_path_factory.mktemp("engine"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build_name", "schemes"),
    [("O2", ["lms", "zots", "xmss", "xmssmt", "slh-dsa-128s"]), ("small", ["lms", "hss"])],
)
def test_no_skip_starts_a_bad_image(engine, tmp_path, build_name, schemes):
    build = Build(tmp_path, build_name)
    for scheme in schemes:
        for tally, holes in campaign(engine, build, KEYS[scheme], longest=0):
            assert holes == [], scheme
            assert tally.outcomes[Outcome.REFUSED] > 500


def with_nop(device, address):
    nop = WIDE_NOP if device.flash[address + 1] >= 0xE8 else NOP
    return replace(device, flash=device.flash[:address] + nop + device.flash[address + len(nop) :])


@pytest.mark.slow
def test_the_holes_of_an_unhardened_build_are_found_and_real(engine, tmp_path):
    sources = [path for path in firmware.VERIFIER_SOURCES if path.name != "verdict.c"]
    build = Build(tmp_path, "O2", [*sources, Path(__file__).parent / "c/unhardened_verdict.c"])
    boot = boots(KEYS["lms"])[1]["near miss"]
    device = build.device(boot)
    tally = engine.attack(device, 4 * engine.boot(device).blocks, longest=0)
    assert any("lms_tree.c" in build.source_line(boot, address) for address in tally.breaches)
    patched = {engine.boot(with_nop(device, address)).outcome for address in tally.breaches}
    assert Outcome.STARTED in patched


@pytest.mark.slow
def test_only_the_mpu_stops_a_return_into_an_image_full_of_addresses(engine, tmp_path):
    boot = boots(KEYS["lms"])[1]["other key"]
    hashed, tlvs = images.split(boot.image)
    addresses = struct.pack("<I", firmware.SLOT_ADDRESS + 0x41) * 8
    tlvs = [(kind, addresses if kind == images.KEYHASH else value) for kind, value in tlvs]
    device = Build(tmp_path, "O2").device(replace(boot, image=images.join(hashed, tlvs)))
    outcomes = engine.attack(device, 30_000).outcomes
    assert outcomes[Outcome.STRAYED] > 0
    assert outcomes[Outcome.STARTED] == 0


@pytest.mark.slow
@pytest.mark.parametrize("board", [M4, M0PLUS, M33], ids=lambda board: board.name)
def test_the_confined_loader_cannot_execute_the_slot_or_ram(tmp_path, board):
    runs = []
    for target in (firmware.SLOT_ADDRESS, 0x20010000):
        arguments = ["-O2", f"-DTARGET={target}U", Path(__file__).parent / "c/confined.c"]
        program = firmware.build(tmp_path / "confined.elf", arguments, board=board)
        flash = {0: program.binary(), firmware.SLOT_ADDRESS: BX_LR}
        runs.append(Run(flash, writes_flash=False, board=board))
    for outcome in simulate(runs):
        assert outcome.console.split() == ["returned", "confined", "fault"]


@pytest.mark.slow
def test_a_run_that_rejoins_the_guide_would_have_ended_as_it_does(engine, tmp_path):
    device = Build(tmp_path, "O2").device(boots(KEYS["lms"])[1]["revoked key"])
    assert engine.attack(device, 30_000) == Engine(tmp_path, rejoin=False).attack(device, 30_000)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (None, "not the folder of a sysbuild"),
        ("SOC_NRF52840 MERKLEBOOT_SHA256_CORTEX_M", "needs CONFIG_BOOT_SIGNATURE_TYPE_NONE"),
        (
            "SOC_NRF52840 MERKLEBOOT_SHA256_CORTEX_M BOOT_SIGNATURE_TYPE_NONE MULTITHREADING",
            "cannot run an MCUboot with CONFIG_MULTITHREADING",
        ),
    ],
)
def test_a_build_that_the_campaign_cannot_run_is_refused(tmp_path, settings, cause):
    if settings:
        (folder := tmp_path / "mcuboot/zephyr").mkdir(parents=True)
        (folder / ".config").write_text("".join(f"CONFIG_{name}=y\n" for name in settings.split()))
    with pytest.raises(UnfitBuildError, match=cause):
        Bootloader(Sysbuild(tmp_path))


def assembled(folder, program):
    """Starts with Z clear. The image is at `slot`, and the label 9 refuses it."""
    (folder / "a.s").write_text(f"""
        slot = {firmware.SLOT_ADDRESS + 1}
        .syntax unified; .cpu cortex-m4; .thumb; .word 0x20040000, 9
        cmp r0, #0; {program}
        9: wfi; b .
    """)
    subprocess.run(["arm-none-eabi-as", "a.s"], cwd=folder, check=True)
    subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", "a.out"], cwd=folder, check=True)
    return Device((folder / "a.out").read_bytes())


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        # Flags that were set before the skip still count after it.
        ("movs r0, #0; nop; beq 9f; ldr pc, =slot", "STARTED REFUSED STARTED"),
        # The rest of an IT block keeps its conditions, and without the IT has none.
        (
            "movs r0, #0; itte eq; nopeq; nopeq.w; ldrne pc, =slot",
            "STARTED STARTED REFUSED REFUSED",
        ),
        # One pass of a loop is hit at a time.
        (
            "movs r0, #2; 1: subs r0, #1; bne 1b; cbz r0, 9f; ldr pc, =slot",
            "HUNG REFUSED STARTED REFUSED REFUSED STARTED",
        ),
        # The MPU is switched on.
        (
            "ldr r1, =0xE000ED94; movs r2, #1; str r2, [r1]; b 9f; ldr pc, =slot",
            "CRASHED REFUSED REFUSED STRAYED",
        ),
    ],
)
def test_a_skip_removes_one_instruction_and_nothing_else(engine, tmp_path, program, expected):
    tally = engine.attack(assembled(tmp_path, program), 100)
    assert tally.outcomes == Counter(
        Outcome[name] for name in f"REFUSED {expected} REFUSED".split()
    )

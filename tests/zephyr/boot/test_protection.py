# SPDX-License-Identifier: Apache-2.0
"""What MCUboot keeps from executing, what it locks, and what a skipped instruction gets past it."""

import struct
import subprocess
import sys
from dataclasses import replace

import pytest
from release import SECTOR, VANDALISE

from lab.glitch.engine import Engine
from lab.glitch.mcuboot import Bootloader
from lab.sim.renode import Run, simulate

pytestmark = pytest.mark.simulated

HALT, RETURN_0 = bytes.fromhex("fee7"), bytes.fromhex("00207047")
NOP = bytes.fromhex("00bf")
RAM_TOP = 0x20040000


def patched(code, address, new):
    return code[:address] + new + code[address + len(new) :]


def calling(build, function, target):
    """Return MCUboot with a jump to `target` in place of that function."""
    address = build.mcuboot.address_of(function)
    # ldr r0, [pc]; bx r0
    jump = NOP * (address % 4 // 2) + bytes.fromhex("00480047") + struct.pack("<I", target | 1)
    return patched(build.mcuboot.binary(), address, jump)


def reaches(build, flash, target):
    """Whether the CPU comes to run the endless loop that this puts at `target`."""
    run = Run({0: flash, target: HALT}, 0.1, trace=True, writes_flash=False, board=build.board)
    return simulate([run])[0].blocks[-1][0] == target


@pytest.mark.needs("MERKLEBOOT_CONFINE")
def test_only_mcuboot_executes_until_it_leaves_the_mpu_as_ever(build, release, boot):
    own = build.mcuboot.address_of("boot_go")
    targets = [own, build.partition("slot0").start, build.partition("slot1").stop - 2, RAM_TOP - 2]
    assert [t for t in targets if reaches(build, calling(build, "__wrap_boot_go", t), t)] == [own]

    (console,) = boot(release.flash(release.slot(0, release.for_slot(0, 1, source="core_state.c"))))
    assert "MPU_CTRL 5, regions 0, CONTROL 0, own stack 1" in console


@pytest.mark.needs("MERKLEBOOT_LOCK_NRF_ACL")
@pytest.mark.needs_file("keys/2")
def test_application_can_read_but_not_change_the_bootloader_and_the_record(build, release):
    partitions = build.partition("boot"), build.partition("revocation")
    # No cell of the record is whole, so it revokes nothing.
    record = {partitions[1].start: b"\x78\x56\x34\x12"}
    unlocked = patched(release.fixed[0], build.mcuboot.address_of("mkb_lock_area"), RETURN_0)
    for deed in range(4):
        target = partitions[deed % 2]
        flash = release.flash(release.slot(0, release.sign(f"1.{VANDALISE}.{deed}")), record)
        guarded, exposed = simulate([Run(flash, 0.5), Run(flash | {0: unlocked}, 0.5)])
        original = flash[target.start].ljust(len(target), b"\xff")
        assert f"application: read {original[3::-1].hex()}" in guarded.console
        assert ["no fault" in run.console for run in (guarded, exposed)] == [False, True]
        assert guarded.flash[target.start : target.stop] == original
        damaged = exposed.flash[target.start : target.stop]
        assert damaged.startswith(b"\xff" * SECTOR) if deed < 2 else damaged.endswith(bytes(4))


@pytest.mark.needs_file("glitch")
def test_no_skipped_instruction_starts_a_forgery(build):
    command = [sys.executable, "-m", "lab.glitch", "--mcuboot", build.folder, "--jobs", "1"]
    table = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(table)
    assert "| revoked key |" in table


@pytest.mark.needs_file("glitch")
def test_the_campaign_finds_the_holes_of_a_weakened_mcuboot_and_renode_agrees(build, tmp_path):
    engine = Engine(tmp_path)
    device, limit = Bootloader(build).boots(engine)["unsigned, RAM full of MKB_OK"]
    # Zephyr then finds no regions, and leaves the MPU empty.
    flash = patched(device.flash, build.mcuboot.address_of("__wrap_mpu_config"), bytes(4))
    holes = engine.attack(replace(device, flash=flash), limit, longest=0).breaches
    assert holes

    def lands(flash, address):
        size = 4 if flash[address + 1] >= 0xE8 else 2
        bait = struct.unpack_from("<I", flash, build.partition("slot0").start + SECTOR)[0]
        return reaches(build, patched(flash, address, NOP * (size // 2)), bait - 1)

    hole = next((address for address in sorted(set(holes)) if lands(flash, address)), None)
    assert hole is not None
    assert not lands(device.flash, hole)

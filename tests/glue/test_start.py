# SPDX-License-Identifier: Apache-2.0
"""What comes between boot_go() and the jump: our own verdicts once more, and the lock."""

import re
import subprocess

import pytest
from bootloader import IN_PLACE, STRANGER, signed

from lab import firmware

# In host/zephyr/devicetree.h, the scratch area stands for MCUboot's own partition.
BOOT_AREA, RECORD_AREA = 4, 5


def halted_on(boot):
    assert (boot.started, "locking" in boot.log) == (None, False)
    return re.findall(r"image (\d) was not accepted\nhalted", boot.log)


@pytest.mark.modes("move", "xip")
def test_a_refusal_that_turns_into_success_starts_nothing(bootloader):
    assert bootloader.boot({0: signed(1, key=1)}, insist=1).started == 1
    assert halted_on(bootloader.boot({0: signed(1, key=STRANGER)}, insist=1)) == ["0"]


@pytest.mark.modes("move", *IN_PLACE)
def test_only_the_slot_that_was_accepted_starts(bootloader):
    pieces = bootloader.slot(0, signed(2, key=1), "confirmed"), bootloader.slot(1, signed(1, key=1))
    assert bootloader.boot(*pieces).started == 2
    assert halted_on(bootloader.boot(*pieces, insist=2)) == ["0"]


@pytest.mark.modes("move")
@pytest.mark.parametrize("offset", [4, 8], ids=["load address", "header size"])
def test_the_entry_point_comes_from_the_header_that_was_accepted(bootloader, offset):
    assert halted_on(bootloader.boot({0: signed(1, key=1)}, flip_header=offset)) == ["0"]


@pytest.mark.modes("move")
@pytest.mark.two_images
def test_every_image_must_have_been_accepted(bootloader):
    first = bootloader.slot(0, signed(1, key=1))
    assert bootloader.boot(first, bootloader.slot(2, signed(1, key=1)), insist=1).started == 1
    forged = bootloader.slot(2, signed(1, key=STRANGER))
    assert halted_on(bootloader.boot(first, forged, insist=1)) == ["1"]


@pytest.mark.modes("move")
def test_the_lock_comes_after_every_write_and_must_succeed(bootloader):
    revoking = bootloader.slot(0, signed(1, key=5, revokes=(1,)), "confirmed")
    steps = r"revoked keys|user's hook|locking \d|started|halted"
    before = ["revoked keys", "user's hook", f"locking {BOOT_AREA}"]
    for unlockable, after in {
        0: [f"locking {RECORD_AREA}", "started"],
        BOOT_AREA: ["halted"],
        RECORD_AREA: [f"locking {RECORD_AREA}", "halted"],
    }.items():
        log = bootloader.boot(revoking, unlockable=unlockable).log
        assert re.findall(steps, log) == before + after


def cmake(folder, script, *settings):
    """Return the words that it prints. Settings are options that are on."""
    (folder / "ask.cmake").write_text(f"cmake_minimum_required(VERSION 3.20)\n{script}")
    command = ["cmake", *(f"-DCONFIG_{name}=y" for name in settings), "-P", "ask.cmake"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return " ".join(done.stderr.split())


PAGE = "/soc/flash@0/partitions/record", 0xF7000, 0x1000
NO_RECORD = "", 0, 0
SDK = "LOCK_NONE FPROTECT PARTITION_MANAGER_ENABLED"


@pytest.mark.parametrize(
    ("settings", "record", "locked", "exposed"),
    [
        ("LOCK_NRF_ACL", PAGE, "BOOTLOADER;RECORD", ""),
        ("LOCK_NRF_ACL", NO_RECORD, "BOOTLOADER", ""),
        ("LOCK_NRF_ACL", (PAGE[0], 0xF7000, 0x200), "BOOTLOADER", "the revocation partition"),
        ("LOCK_NRF_ACL", (PAGE[0], 0xF6800, 0x1000), "BOOTLOADER", "the revocation partition"),
        ("LOCK_NRF_ACL", ("/spi/nor/p/r", 0, 0x1000), "BOOTLOADER", "the revocation partition"),
        ("LOCK_HOOK", ("/spi/nor/p/r", 0, 0x200), "BOOTLOADER;RECORD", ""),
        ("LOCK_ELSEWHERE", PAGE, "", ""),
        ("LOCK_NONE", NO_RECORD, "", "the bootloader"),
        ("LOCK_NONE", PAGE, "", "the bootloader or the revocation partition"),
        (SDK, NO_RECORD, "", ""),
        (SDK, PAGE, "", "the revocation partition"),
    ],
)
def test_the_build_warns_of_what_it_cannot_lock(tmp_path, settings, record, locked, exposed):
    node, address, size = record
    answers = {"chosen": "/soc/flash@0", "prop": 4096, "reg_addr": address, "reg_size": size}
    script = "".join(
        f"macro(dt_{name} result)\nset(${{result}} {value})\nendmacro()\n"
        for name, value in answers.items()
    )
    script += f"""
        include("{firmware.CORE}/mcuboot/lock.cmake")
        merkleboot_plan_lock(locked "{node}")
        message("<${{locked}}>")
    """
    output = cmake(tmp_path, script, *f"MERKLEBOOT_{settings}".split())
    assert output.endswith(f"<{locked}>")
    assert "".join(re.findall(r"NOTHING LOCKS (.*?)(?:,| against)", output)) == exposed


JUMP = """
#if CONFIG_EARLIER
    z_arm_clear_arm_mpu_config();
#if defined(CONFIG_BUILTIN_STACK_GUARD) && defined(CONFIG_CPU_CORTEX_M_HAS_SPLIM)
#if CONFIG_VENDORS_STEP
    ((void (*)(void))vt->reset)();
#if CONFIG_LATER
"""


@pytest.mark.parametrize("file", ["main.c", "arch/arm.c"])
def test_the_jump_stays_mcuboots_if_it_has_steps_that_ours_lacks(tmp_path, file):
    script = f"""
        include("{firmware.CORE}/mcuboot/confine.cmake")
        merkleboot_last_steps(steps "{tmp_path}")
        message("${{steps}}")
    """
    known = "EARLIER", "LATER", "BUILTIN_STACK_GUARD", "CPU_CORTEX_M_HAS_SPLIM"
    (tmp_path / "boot/zephyr/arch").mkdir(parents=True)
    (tmp_path / "boot/zephyr/main.c").write_text("int main(void);")
    assert cmake(tmp_path, script, *known) == "an unknown way to jump"
    (tmp_path / "boot/zephyr" / file).write_text(JUMP)
    assert cmake(tmp_path, script, *known) == ""
    assert cmake(tmp_path, script, *known, "VENDORS_STEP") == "CONFIG_VENDORS_STEP"


@pytest.mark.parametrize(
    ("mode", "external", "outside"),
    [
        ("BOOT_UPGRADE_ONLY", "slot0_partition", "slot0_partition"),
        ("BOOT_UPGRADE_ONLY", "slot1_partition", ""),
        ("BOOT_DIRECT_XIP", "slot1_partition", "slot1_partition"),
        ("BOOT_FIRMWARE_LOADER", "slot1_partition", "slot1_partition"),
        ("BOOT_RAM_LOAD", "slot0_partition", ""),
    ],
)
def test_so_it_does_for_a_slot_that_runs_from_other_flash(tmp_path, mode, external, outside):
    script = f"""
        macro(dt_chosen result)
          set(${{result}} /flash@0)
        endmacro()
        macro(dt_nodelabel result _ label)
          set(${{result}} /flash@0/partitions/slot)
          if(${{label}} STREQUAL {external})
            set(${{result}} /flash@0a/partitions/slot)
          endif()
        endmacro()
        include("{firmware.CORE}/mcuboot/confine.cmake")
        merkleboot_outside_slots(outside)
        message("${{outside}}")
    """
    assert cmake(tmp_path, script, mode) == outside

# SPDX-License-Identifier: Apache-2.0
"""What MCUboot starts, with the glue between it and the policy."""

import pytest
from bootloader import IN_PLACE, STRANGER, SWAPS, signed

import images

UNBOUND = "signed by a key that is not for this image"
NON_BOOTABLE, ENCRYPTED, COMPRESSED = 0x10, 0x4, 0x400


def test_upgrade_starts_unless_forged(bootloader):
    old, new = bootloader.slot(0, signed(1, key=1), "confirmed"), signed(2, key=1)
    fakes = images.forgeries(new, signed(2, key=STRANGER))
    found = [
        bootloader.boot(old, bootloader.slot(1, image, "test"))
        for image in (new, fakes["body changed, hash recomputed"], fakes["other key"])
    ]
    assert [(boot.started, boot.refusals) for boot in found] == [
        (2, set()),
        (1, {"invalid signature"}),
        (1, {"not signed by a trusted key"}),
    ]


@pytest.mark.modes("move")
def test_no_forgery_starts(bootloader):
    fakes = images.forgeries(signed(1, key=1), signed(1, key=STRANGER))
    assert [name for name, f in fakes.items() if bootloader.boot({0: f}).started is not None] == []


@pytest.mark.two_images
def test_each_image_needs_a_key_of_its_own(bootloader):
    def boot(first, second):
        slots = ((0, signed(1, key=first)), (2, signed(1, key=second)))
        found = bootloader.boot(*(bootloader.slot(*slot, "confirmed") for slot in slots))
        return found.started, found.refusals

    assert [boot(2, 3), boot(3, 3), boot(2, 2)] == [(1, set()), *[(None, {UNBOUND})] * 2]


@pytest.mark.modes(*SWAPS)
def test_upgrade_is_installed_after_a_power_cut_anywhere(bootloader):
    old, new = (
        bootloader.slot(0, signed(1, key=1)),
        bootloader.slot(1, signed(2, key=1), "permanent"),
    )
    assert {boot.started for boot in bootloader.cuts(old, new)} == {2}


@pytest.mark.modes("scratch")
@pytest.mark.parametrize("flag", [NON_BOOTABLE, ENCRYPTED, COMPRESSED])
def test_flags_count_in_the_header_that_a_resumed_swap_leaves(bootloader, flag):
    """While the power is off, someone puts another signed image in the upgrade's place."""
    genuine, unfit = signed(2, key=1), signed(2, key=1, flags=flag)
    slots = bootloader.slot(0, signed(1, key=1)), bootloader.slot(1, genuine, "test")
    boots = [
        bootloader.boot(onto=flash.replace(genuine, unfit))
        for flash in bootloader.interruptions(*slots)
    ]
    outcomes = {(boot.flash.startswith(unfit), boot.started) for boot in boots}
    assert {started for installed, started in outcomes if installed} == {None}


@pytest.mark.modes(*SWAPS, "xip_revert")
def test_upgrade_that_is_not_confirmed_reverts(bootloader):
    old = bootloader.slot(0, signed(1, key=1), "confirmed")
    trial = bootloader.boot(old, bootloader.slot(1, signed(2, key=1), "test"))
    assert (trial.started, bootloader.boot(onto=trial.flash).started) == (2, 1)


@pytest.mark.modes(*IN_PLACE)
def test_older_slot_runs_if_the_newer_is_for_another_address(bootloader):
    misplaced = signed(2, key=1, flags=0x100, address=0)
    slots = (
        bootloader.slot(0, signed(1, key=1), "confirmed"),
        bootloader.slot(1, misplaced, "test"),
    )
    assert bootloader.boot(*slots).started == 1

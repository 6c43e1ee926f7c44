# SPDX-License-Identifier: Apache-2.0
"""MCUboot runs a copy of the image, so that copy is what counts."""

from functools import partial

import pytest
from bootloader import STRANGER, signed

import images

pytestmark = pytest.mark.modes("ram")

# As in host/mcuboot_config/mcuboot_config.h.
RAM, RAM_SIZE = 0x20000000, 0x2000
for_ram = partial(signed, flags=0x20, address=RAM + 0x100)


def test_newer_slot_runs_unless_forged(bootloader):
    old, new = bootloader.slot(0, for_ram(1, key=1)), for_ram(2, key=1)
    fakes = images.forgeries(new, for_ram(2, key=STRANGER))
    assert bootloader.boot(old, bootloader.slot(1, new)).started == 2
    found = {name: bootloader.boot(old, bootloader.slot(1, f)).started for name, f in fakes.items()}
    assert found == dict.fromkeys(fakes, 1)


def test_image_may_end_where_the_ram_does(bootloader):
    last = RAM + RAM_SIZE - len(for_ram(1, key=1))
    boots = [bootloader.boot({0: for_ram(1, key=1, address=at)}) for at in (last, last + 1)]
    assert [boot.started for boot in boots] == [1, None]


@pytest.mark.parametrize("field", [20, 21, 31])
def test_header_that_mcuboot_acts_on_is_the_signed_one(bootloader, field):
    boot = bootloader.boot({0: for_ram(2, key=1)}, fickle_byte=field)
    assert (boot.started, boot.refusals) == (None, {"not the image that is in RAM"})


def test_protected_tlvs_are_read_from_the_copy(bootloader):
    """In flash, the revocation that its key may not make turns into an unknown TLV."""
    image = for_ram(1, key=1, revokes=(4,))
    boot = bootloader.boot({0: image}, fickle_byte=image.index(b"\xb0\x4d"))
    assert (boot.started, boot.refusals) == (None, {"its key may not make this revocation"})


def test_copy_that_differs_from_a_genuine_slot_does_not_run(bootloader):
    boot = bootloader.boot({0: for_ram(1, key=1)}, fickle_byte=40, fickle_copy=True)
    assert (boot.started, boot.refusals) == (None, {"image does not match its SHA-256 TLV"})

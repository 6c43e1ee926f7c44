# SPDX-License-Identifier: Apache-2.0
"""MCUboot copies the newer slot into RAM, and runs it there."""

import pytest
from release import forged, refusals, started

pytestmark = pytest.mark.needs("BOOT_RAM_LOAD")


def test_newer_slot_is_loaded_unless_forged(release, boot):
    old, new = release.slot(0, release.sign(1)), release.sign(2)
    good, bad = boot(*(release.flash(old, release.slot(1, i)) for i in (new, forged(new))))
    assert started(good) == [2]
    assert (started(bad), refusals(bad)) == ([1], ["invalid signature"])


def test_image_is_not_loaded_over_mcuboot(release, boot):
    misplaced = release.sign(2, "--load-addr", 0x20000000)
    (console,) = boot(release.flash(release.slot(0, release.sign(1)), release.slot(1, misplaced)))
    assert started(console) == [1]

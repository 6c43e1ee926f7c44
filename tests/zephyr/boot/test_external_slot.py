# SPDX-License-Identifier: Apache-2.0
"""The secondary slot is in flash that only its driver can read."""

import pytest
from release import SPI_NOR, refusals, started

import images

pytestmark = [pytest.mark.needs("SPI_NOR"), pytest.mark.needs("MERKLEBOOT_HASH_MAPPED_FLASH")]


def test_mapped_flash_at_the_same_offset_has_no_say(release, boot):
    old, genuine = release.slot(0, release.sign(1)), release.sign(2)
    changed = images.forgeries(genuine, genuine)["body bit"]

    def upgrading(external, mapped):
        decoy = {a - SPI_NOR: data for a, data in release.slot(1, mapped, "test").items()}
        return release.flash(old, release.slot(1, external, "test"), decoy)

    good, bad = boot(upgrading(genuine, mapped=changed), upgrading(changed, mapped=genuine))
    assert (started(good), refusals(good)) == ([2], [])
    assert (started(bad), refusals(bad)) == ([1], ["image does not match its SHA-256 TLV"])

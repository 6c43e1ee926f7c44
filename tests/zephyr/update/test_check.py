# SPDX-License-Identifier: Apache-2.0
"""Our bootloader, with an application that foretells its verdict."""

import json
import re

import pytest
from device import Device, small
from release import forged, merkleboot, refusals, started

from lab.sim.renode import Run, simulate

pytestmark = pytest.mark.needs("MERKLEBOOT")


def verdict(console):
    return re.findall(r"second slot: (.*?)\s*$", console, re.M)[0]


def test_bad_upload_is_refused_with_its_reason(release, board, wait_for):
    device = Device(board, wait_for, release.flash(release.slot(0, release.sign(1))))
    good = small(release, 2)
    for image, reason in (
        (forged(good), "invalid signature"),
        (small(release, 2, key="stranger"), "not signed by a trusted key"),
    ):
        assert (device.upload(image), device.install(image)) == (reason, reason)
    assert "request: failed" in device.shell("request", b"ed.")

    assert device.upload(good) is None
    assert "request: made" in device.shell("request", b"de.")
    console = device.reset()
    assert (started(console), refusals(console)) == ([2], [])


def test_largest_image_is_the_bootloaders(build, release):
    factory = release.flash(release.slot(0, release.sign(1)))
    body = bytes(0x200) + build.output("zephyr.bin").read_bytes()[0x200:]
    # Both slots lose a sector to the trailer, and one of them another to the swap.
    spare = len(build.partition("slot1")) - 0x2000 - len(release.sign(2, body=body))
    fits, too_large = (release.sign(2, body=body + bytes(spare + n)) for n in (0, 1))
    flashes = []
    for image in (fits, too_large):
        requested = release.slot(1, image, "test")
        flashes += [factory | {min(requested): image}, factory | requested]
    waits, installs, is_refused, refuses = (
        o.console for o in simulate([Run(f, 9) for f in flashes])
    )
    assert (verdict(waits), started(installs)) == ("valid", [2])
    assert (verdict(is_refused), started(refuses)) == ("too large for its slot", [1])
    # MCUboot 2.1 finds out later, as it starts the swap.
    assert refusals(refuses) == ["too large for its slot"] or "Not enough free space" in refuses


def test_image_to_revert_to_is_found(release):
    flash = release.flash(
        release.slot(0, release.sign(1)), release.slot(1, release.sign(2), "test")
    )
    (trial,) = simulate([Run(flash, 9)])
    assert (started(trial.console), verdict(trial.console)) == ([2], "valid")


@pytest.mark.needs_file("keys/3")
def test_revocation_binds_before_it_is_recorded(release, board, wait_for):
    revoking = release.sign(2, "--revoke", release.keys / "1", key=2)
    flash = release.flash(release.slot(0, release.sign(1)), release.slot(1, revoking, "test"))
    device = Device(board, wait_for, flash)
    publics = [
        json.loads(merkleboot("getpub", "-e", "json", "-k", release.keys / n)) for n in "123"
    ]
    lines = [
        f"key {n}: {k['type']}, hash {k['keyhash']}, images 0" for n, k in enumerate(publics, 1)
    ]

    def states():
        shown = device.shell("merkleboot keys", f"{lines[2]}: trusted".encode())
        return [re.findall(rf"{line}: ([\w ]+)", shown)[0] for line in lines]

    assert states() == ["trusted"] * 3
    assert device.install(revoking, confirm=True) is None
    assert states() == ["revoked from the next reset", "trusted", "trusted"]
    assert device.upload(small(release, 3)) == "signed by a revoked key"
    assert "revoked keys 0x01" in device.reset()
    assert states() == ["revoked", "trusted", "trusted"]
    assert device.upload(small(release, 3)) == "signed by a revoked key"
    assert device.upload(small(release, 3, key=3)) is None


@pytest.mark.needs("BOOT_ENCRYPT_IMAGE")
def test_encrypted_image_has_its_own_answer(release, board, wait_for):
    device = Device(board, wait_for, release.flash(release.slot(0, release.sign(1))))
    encrypt = ("--encrypt", release.keys / "encryption.pem")
    good, foreign = (small(release, 2, *encrypt, key=key) for key in (1, "stranger"))
    assert device.upload(foreign) == "not signed by a trusted key"
    assert device.upload(good) is None
    assert verdict(device.reset()) == "encrypted, so only the bootloader can check its body"
    assert device.install(good) is None
    assert started(device.reset()) == [2]

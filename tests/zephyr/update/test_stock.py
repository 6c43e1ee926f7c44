# SPDX-License-Identifier: Apache-2.0
"""Unmodified MCUboot, with the application as the gate. Every image has a good ECDSA signature."""

import subprocess

import pytest
from device import Device, digest, small
from release import started
from smp import packet
from smpclient.requests.image_management import ImageStatesWrite, ImageUploadWrite
from smpclient.requests.os_management import ResetWrite

import images
from lab.sim.renode import Run, simulate
from trailers import MAGIC, TRAILERS

pytestmark = pytest.mark.needs_file("merkleboot/keys.txt")
STOCK = "--stock-mcuboot"
UNSIGNED = "not signed by a trusted key"


@pytest.fixture
def factory(release):
    return release.flash(release.slot(0, release.sign(1, STOCK)))


@pytest.fixture
def device(board, wait_for, factory):
    return Device(board, wait_for, factory)


@pytest.fixture
def good(release):
    return small(release, 2, STOCK)


@pytest.fixture
def evil(release):
    """What someone who has the ECDSA key can make."""
    return images.join(*images.split(small(release, 6, STOCK, key="stranger")))


def test_mcuboot_is_stock_and_would_install_without_the_gate(build, release, factory, good, evil):
    assert b"mkb_" not in subprocess.check_output(["arm-none-eabi-nm", build.mcuboot.elf])
    ordinary = small(release, 3)
    flashes = [factory | release.slot(1, image, "test") for image in (good, evil, ordinary)]
    flashes.append(release.flash(release.slot(0, build.signed_image())))
    # The third shows that its list of TLVs is on.
    assert [started(o.console) for o in simulate([Run(f, 3) for f in flashes])] == [
        *([2], [6], [1], [0])
    ]


def test_only_a_hash_based_signature_gets_an_upload_installed(release, device, good, evil):
    appendix = good[len(images.join(*images.split(good))) :]
    uploads = [
        (UNSIGNED, evil),
        ("invalid signature", evil + appendix),
        ("not signed for stock MCUboot", small(release, 3)),
        ("invalid signature", good[:-100]),
    ]
    for reason, image in uploads:
        assert device.upload(image) == reason
        assert device.install(image, confirm=True) == "HASH_NOT_FOUND"
    assert "request: failed" in device.shell("request", b"ed.")
    assert started(device.reset()) == [1]

    assert (device.upload(good), device.install(good)) == (None, None)
    assert started(device.reset()) == [2]


def test_application_upgrades_to_the_next_that_has_the_gate(release, device, evil):
    new = release.sign(2, STOCK)
    assert (device.upload(new), device.install(new, confirm=True)) == (None, None)
    assert started(device.reset()) == [2]
    assert device.upload(evil) == UNSIGNED


def test_upload_cannot_bring_its_own_trailer(build, device, evil):
    room = len(build.partition("slot1")) - 0x1000 * build.has("BOOT_SWAP_USING_OFFSET")
    padded = evil.ljust(room - 32, b"\xff") + TRAILERS["permanent"]
    assert device.upload(padded) == "too large for its slot"
    assert started(device.reset()) == [1]


def test_checked_image_cannot_be_exchanged(device, good, evil):
    """Zephyr would hold the first chunk in RAM, so the good image could still be marked."""
    assert device.upload(good) is None
    first = ImageUploadWrite(off=0, data=evil[:32], image=0, len=len(evil) + 1000)
    assert device.request(first).off == 32
    assert device.install(good) == "HASH_NOT_FOUND"
    # All of it, and never finished.
    device.upload(evil + bytes(1000), until=len(evil) + 512)
    assert device.install(evil) == "HASH_NOT_FOUND"
    assert started(device.reset()) == [1]

    assert (device.upload(good), device.install(good)) == (None, None)
    is_left_alone = device.upload(evil) != UNSIGNED
    assert started(device.reset()) == ([2] if is_left_alone else [1])


def test_image_from_before_the_gate_cannot_be_requested(release, board, wait_for, factory, evil):
    start, _ = release.slot(1, evil, "test")
    device = Device(board, wait_for, factory | {start: evil})
    assert f"second slot: {UNSIGNED}" in device.console
    assert device.install(evil) == UNSIGNED
    assert "request: failed" in device.shell("request", b"ed.")
    assert started(device.reset()) == [1]


def session(*uploads):
    """Return Renode's commands for a client that goes on whatever the answers are."""
    requests = []
    for image in uploads:
        requests.append(ImageUploadWrite(off=0, data=image[:256], image=0, len=len(image)))
        for at in range(256, len(image), 256):
            requests.append(ImageUploadWrite(off=at, data=image[at : at + 256]))
    requests += [ImageStatesWrite(hash=digest(image), confirm=True) for image in uploads[::-1]]
    commands = ['emulation RunFor "1.5"']
    for request in (*requests, ResetWrite()):
        data = list(b"".join(packet.encode(bytes(request))))
        send = f"[monitor.Machine['sysbus.uart1'].WriteChar(byte) for byte in {data}]"
        commands += [f'python "{send}"', 'emulation RunFor "0.2"']
    return commands


def test_power_cut_in_an_upload_installs_nothing_unsigned(factory, good, evil):
    commands = session(good, evil)
    (whole,) = simulate([Run(factory, 2, commands=commands)])
    (installed,) = simulate([Run(factory, 2, commands=session(good))])
    assert (started(whole.console), started(installed.console)) == ([1, 1], [1, 2])
    # Every erase, where each run of writes starts and ends, and a few within them.
    operations = whole.operations
    edges = [n for n in range(1, len(operations)) if operations[n][1] != operations[n - 1][1] + 4]
    cuts = {*edges, *(n - 1 for n in edges), *range(0, len(operations), len(operations) // 4)}
    assert len(cuts) >= 10
    for outcome in simulate([Run(factory, 3, cut=cut, commands=commands) for cut in sorted(cuts)]):
        assert outcome.console.count("Starting bootloader") > 1
        assert "version 6" not in outcome.console
        assert "application: running" in outcome.console.rpartition("Starting bootloader")[2]


@pytest.mark.needs("BOOT_SWAP_USING_SCRATCH")
def test_unsigned_bytes_cannot_pass_for_the_status_in_scratch(build, device, good):
    upload = good.ljust(len(build.partition("scratch")) - len(MAGIC), b"\xff") + MAGIC
    assert device.upload(upload) == "unsigned bytes could pass for a swap's status"

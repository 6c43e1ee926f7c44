# SPDX-License-Identifier: Apache-2.0
"""Uploads for stock MCUboot, which installs whatever has a header: image/gate.h has the idea."""

import itertools

import pytest
from bootloader import AREA, MAX_SIZE, SECTOR, STRANGER, signed

import images
from trailers import MAGIC, TRAILERS

pytestmark = pytest.mark.modes("move", "offset", "scratch")
UNSIGNED = "not signed by a trusted key"


def slot_of(bootloader, boot):
    return boot.flash[AREA + SECTOR * (bootloader.mode == "offset") : 2 * AREA]


def has_header(boot):
    return any(boot.flash[start:].startswith(signed(1, 1)[:4]) for start in (AREA, AREA + SECTOR))


@pytest.fixture
def good():
    return images.with_appendix(signed(2, key=1))


@pytest.fixture
def pending(bootloader):
    return bootloader.slot(1, images.with_appendix(signed(3, key=1)), "permanent")


@pytest.mark.parametrize("piece", [1, 61, 64, AREA])
def test_good_upload_replaces_the_slot_and_its_trailer(bootloader, good, pending, piece):
    boot = bootloader.boot(pending, upload=piece, sent=good)
    slot = slot_of(bootloader, boot)
    assert (boot.verdicts, slot[: len(good)], slot[-32:]) == (["valid"], good, b"\xff" * 32)


def test_bad_upload_leaves_no_header_and_no_trailer(bootloader, good, pending):
    ordinary, room = signed(2, key=1), AREA - SECTOR * (bootloader.mode == "offset")
    hashed, (digest, keyhash, signature) = images.split(ordinary)
    classical = images.join(hashed, [digest])
    uploads = [
        (classical, UNSIGNED),
        (images.with_appendix(signed(2, key=STRANGER)), UNSIGNED),
        (images.flip(good, -1), "invalid signature"),
        (images.flip(good, 40), "image does not match its SHA-256 TLV"),
        (ordinary, "not signed for stock MCUboot"),
        (classical + images.area(images.APPENDIX, [digest, keyhash, signature]), "forbidden"),
        (classical + images.area(images.APPENDIX, [signature]), "forbidden"),
        (images.with_appendix(signed(2, key=1, flags=4)), "image cannot run in place"),
        (good[:20], "malformed"),
        (b"", "malformed"),
        (classical.ljust(room - 32, b"\xff") + TRAILERS["permanent"], "too large"),
        (good.ljust(MAX_SIZE + 1, b"\xff"), "too large"),
    ]
    if bootloader.mode == "scratch":
        uploads.append((good.ljust(4 * SECTOR - 16, b"\xff") + MAGIC, "unsigned bytes could pass"))
    for sent, reason in uploads:
        boot = bootloader.boot(pending, upload=200, sent=sent)
        (verdict,) = boot.verdicts
        assert verdict.startswith(reason)
        assert (has_header(boot), boot.flash[2 * AREA - 32 : 2 * AREA]) == (False, b"\xff" * 32)


def test_no_power_cut_leaves_a_header_over_unchecked_bytes(bootloader, good, pending):
    before = bootloader.flash(pending)
    for sent in (good, images.flip(good, 100)):
        for cut in itertools.count(1):
            boot = bootloader.boot(pending, upload=200, sent=sent, cut=cut)
            if "power cut" not in boot.log:
                break
            is_only_erased = all(
                now in (old, 0xFF) for old, now in zip(before, boot.flash, strict=True)
            )
            is_checked = sent == good and slot_of(bootloader, boot)[64 : len(good)] == good[64:]
            assert not has_header(boot) or is_only_erased or is_checked, cut
        assert cut > len(good) // 64

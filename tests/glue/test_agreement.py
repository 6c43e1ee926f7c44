# SPDX-License-Identifier: Apache-2.0
"""The release gate and the application's check each foretell what MCUboot does with an upgrade."""

import json
import random
from collections import Counter

import pytest
from bootloader import AREA, BINDINGS, IN_PLACE, MAX_SIZE, RECORD, STRANGER, public_pem, signed

import images
import merkleboot

CASES = 60
NON_BOOTABLE, ENCRYPTED, ROM_FIXED, COMPRESSED = 0x10, 0x4, 0x100, 0x400


def random_upgrade(rng, mode):
    key = rng.choice([*BINDINGS, 4, 5, STRANGER])
    revokes = tuple(rng.sample([*BINDINGS, STRANGER], rng.choice([0, 0, 0, 1, 1, 2])))
    flags = rng.choice([0] * 9 + [NON_BOOTABLE, ENCRYPTED, COMPRESSED] + [ROM_FIXED] * 2)
    fields = {"revokes": revokes, "flags": flags, "address": rng.choice([AREA, AREA + 0x200])}
    image = signed(2, key, **fields)
    # The other modes' limits are not whole sectors, and depend on MCUboot's version.
    if mode in ("move", "offset") and rng.random() < 0.25:
        image = signed(2, key, **fields, padding=MAX_SIZE - len(image) + rng.choice([0, 1]))
    if rng.random() < 0.3:
        image = rng.choice([*images.forgeries(image, signed(2, STRANGER)).values()])
    return image


def write_record(folder, mode):
    keys = [
        {"pem": public_pem(key), "images": [image for image in (0, 1) if mask >> image & 1]}
        for key, mask in BINDINGS.items()
    ]
    record = {"format": 1, "image": 0, "max_size": MAX_SIZE, "imgtool": [], "keys": keys}
    record["decrypts"] = False
    if mode in IN_PLACE:
        record["slots"] = [
            {"image": 0, "slot": 1, "address": AREA, "size": AREA, "rom_fixed": AREA}
        ]
    (folder / "merkleboot.json").write_text(json.dumps(record))
    for key in BINDINGS:
        (folder / f"{key}.pem").write_text(public_pem(key))
    return folder / "merkleboot.json"


@pytest.mark.two_images
def test_both_agree_with_mcuboot(bootloader, tmp_path):
    rng, record = random.Random(bootloader.mode), write_record(tmp_path, bootloader.mode)
    reasons = Counter()
    for _ in range(CASES):
        image = random_upgrade(rng, bootloader.mode)
        # Key 1 is revoked by the record, or by the running images, whose turn is the next reset.
        recorded, coming = rng.sample([1, 2, 4], rng.choice([0, 0, 1])), rng.choice([(), (), (1,)])
        running = signed(1, key=5, revokes=coming)
        flash = bootloader.flash(
            *(bootloader.slot(area, running, "confirmed") for area in (0, 2)),
            bootloader.slot(1, image, "test"),
            {RECORD + 64 * (key - 1): bytes(64) for key in recorded},
        )
        (tmp_path / "image.bin").write_bytes(image)
        revoked = [tmp_path / f"{key}.pem" for key in (*recorded, *coming)]
        gate = merkleboot.image_verdict((), tmp_path / "image.bin", build=record, revoked=revoked)
        application = bootloader.boot(onto=flash, foresee=1)
        boot = bootloader.boot(onto=flash)

        starts = boot.started == 2
        assert (gate["valid"], application.verdicts == ["valid"]) == (starts, starts), (
            *(gate, application.log, boot.log),
        )
        assert application.flash == flash
        reasons[gate["reason"]] += 1
    assert reasons[None] >= 5
    assert len(reasons) >= 8


@pytest.mark.modes("move", "offset")
def test_log_names_the_size(bootloader):
    image = signed(2, key=1, padding=MAX_SIZE + 1 - len(signed(2, key=1)))
    slots = bootloader.slot(0, signed(1, key=1)), bootloader.slot(1, image, "test")
    boot = bootloader.boot(*slots)
    assert bootloader.boot(*slots, foresee=1).verdicts == ["too large for its slot"]
    # MCUboot 2.1 finds out later, as it starts the swap.
    assert boot.refusals == {"too large for its slot"} or "Not enough free space" in boot.log


@pytest.mark.modes("counter")
def test_log_names_the_security_counter(bootloader):
    boots = [bootloader.boot({0: signed(1, key=1, counter=n)}, counter=5) for n in (5, 4, None)]
    refused = None, {"security counter missing or too low"}
    assert [(boot.started, boot.refusals) for boot in boots] == [(1, set()), refused, refused]


@pytest.mark.modes("offset")
def test_application_looks_where_mcuboot_will(bootloader):
    old, new = signed(1, key=1), signed(2, key=1)
    on_trial = bootloader.slot(0, new, "on trial"), bootloader.slot(1, old)
    misplaced = bootloader.slot(0, old, "confirmed"), bootloader.slot(1, new)
    assert bootloader.boot(*on_trial, foresee=1).verdicts == ["valid"]
    assert bootloader.boot(*misplaced, foresee=1).verdicts == ["image cannot run in place"]

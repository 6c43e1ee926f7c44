# SPDX-License-Identifier: Apache-2.0
"""The device signer on sound flash.

The rig verifies every signature that leaves the signer, and fails if a leaf of any layer has signed
two things. The scenarios in c/ have checks of their own.
"""

import hashlib
import re
import struct

import pyhsslms
import pytest

import bouncy_castle
from signer_rig import geometry, newest_checkpoint
from support import FIXTURES

pytest_plugins = ["signer_rig"]

SMALL = "gmss-m24-h4w2-h2w2"
FLASH = geometry()
LARGE_FLASH = geometry(16384, 32)


def height_of(key_type):
    return sum(map(int, re.findall(r"h(\d+)", key_type.lower())))


def index_of(signature):
    """Read the index from a signature of standard types."""
    parsed = pyhsslms.HssSignature.deserialize(signature)
    index = 0
    for level in [*parsed.sig, parsed.lms_sig]:
        index = index << len(level.path) | level.q
    return index


@pytest.mark.parametrize(
    "key_type",
    [
        "gmss-m32-h2w1",
        "gmss-m24-h7w2",
        "GMSS-M24-H2W3-H2W5",
        "gmss-m32-h2w10-h2w6",
        "gmss-m24-h2w9-h2w7-h2w1",
        "gmss-m24-h6w2-h2w2",
        "gmss-m24-h2w8-h6w2",
    ],
)
def test_every_signature_verifies_with_a_reboot_after_each_and_the_next_is_refused(rig, key_type):
    report = rig.run("use/life", key_type, FLASH, 1000, True)
    assert len(report.signed()) == 2 ** height_of(key_type)
    assert report.count("remaining") == 0


@pytest.mark.parametrize("key_type", ["gmss-m24-h2w2-h6w2-h2w2", "gmss-m24" + 5 * "-h2w2"])
def test_reboots_change_no_signature(fast_rig, key_type):
    straight, rebooted = (
        fast_rig.run("use/life", key_type, LARGE_FLASH, 2000, reboots) for reboots in (False, True)
    )
    assert len(straight.signed()) == 1024
    assert straight.signed() == rebooted.signed()


def test_a_carry_through_all_eight_layers(fast_rig):
    key_type = "gmss-m24" + 8 * "-h2w2"
    assert fast_rig.run("use/long-run", key_type, LARGE_FLASH, 4**7 - 6, 12)["used"] == 4**7 + 6


@pytest.mark.slow
def test_pyhsslms_and_bouncy_castle_accept_signatures_across_tree_borders(fast_rig):
    cases = []
    for key_type, indices in {
        "gmss-m32-h10w4-h5w4": [0, 31, 32, 63, 64, 96],
        "gmss-m24-h5w8-h5w1": [0, 31, 32, 1023],
        "gmss-m32-h5w2-h10w2": [1, 1023, 1024],
        "gmss-m24-h5w4-h5w2-h5w2": [32, 1023, 1024, 1056],
    }.items():
        report = fast_rig.run("use/life", key_type, LARGE_FLASH, indices[-1] + 1, False)
        signed = report.signed()
        assert [index_of(signed[index][1]) for index in indices] == indices
        cases += [("hss", report.bytes("key"), *signed[index]) for index in indices]
    cases.append((*cases[0][:2], b"another message", cases[0][3]))

    expected = [True] * (len(cases) - 1) + [False]
    assert [
        pyhsslms.HssPublicKey.deserialize(key).verify(message, signature)
        for _, key, message, signature in cases
    ] == expected
    assert bouncy_castle.verify(cases) == expected


def test_a_key_for_2_to_the_80_signatures(fast_rig):
    key_type = "gmss-m32" + 8 * "-h10w2"
    report = fast_rig.run("use/skip", key_type, LARGE_FLASH, 3, 1, 79, 5, 1030)
    signed, first = report.signed(), 2**79 + 2 * 2**70
    assert report.count("index") == first
    key = pyhsslms.HssPublicKey.deserialize(report.bytes("key"))
    for offset in (0, 1023, 1024):
        assert index_of(signed[offset][1]) == first + offset
        assert key.verify(*signed[offset])


@pytest.mark.parametrize(
    ("made", "target", "lands"),
    [
        (0o005, 0o002, 0o005),
        (0o001, 0o006, 0o006),
        (0o001, 0o010, 0o030),
        (0o013, 0o057, 0o070),
        (0o013, 0o060, 0o200),
        (0o075, 0o100, 0o300),
        (0o001, 0o577, 0o700),
        (0o001, 0o600, 0o1000),
        (0o001, 2**20, 0o1000),
    ],
)
def test_a_skip_gives_up_the_upper_leaves_that_a_lost_copy_may_have_touched(
    rig, made, target, lands
):
    """In octal, a digit is a layer."""
    report = rig.run("use/skip", "gmss-m24-h3w2-h3w2-h3w2", FLASH, made, 0, 0, target, 70)
    assert report.count("index") == lands
    assert len(report.signed()) == min(70, 512 - lands)


def test_a_skip_along_a_traversed_layer(rig):
    report = rig.run("use/skip", "gmss-m24-h2w2-h7w2-h2w2", FLASH, 9, 0, 0, 4 * 100, 120)
    assert (report.count("index"), len(report.signed())) == (4 * 102, 120)


@pytest.mark.parametrize(
    "scenario",
    [
        "use/slices",
        "use/too-little-space",
        "use/failing-callbacks",
        "use/upper-part-first",
        "use/restored-flash",
        "use/threads",
    ],
)
def test_calls(rig, scenario):
    rig.run(scenario, SMALL, FLASH)


@pytest.mark.parametrize("key_type", [SMALL, "gmss-m24-h4w2"])
def test_the_error_names_what_a_partition_was_not_made_for(rig, key_type):
    rig.run("use/partition-does-not-fit", key_type, FLASH, 2)


@pytest.mark.parametrize("scenario", ["secrets/disturbed-chain", "secrets/disturbed-root"])
def test_a_disturbed_link_never_leaves(rig, scenario):
    rig.run(scenario, "gmss-m24-h2w2-h5w2", FLASH)


def test_what_an_upper_leaf_signs_is_in_flash_before_it_signs(rig):
    assert rig.run("secrets/commit-comes-first", "gmss-m24-h2w2-h2w2-h2w2", FLASH)["commits"] >= 18


@pytest.mark.parametrize(
    ("key_type", "lap"), [("gmss-m24-h2w2-h6w2", 6 * 16), ("gmss-m24-h6w2-h2w2-h2w2", 4 * 4)]
)
def test_a_used_seed_leaves_memory_at_once_and_flash_within_a_lap(fast_rig, key_type, lap):
    assert 0 < fast_rig.run("secrets/old-seeds", key_type, FLASH)["longest"] < lap


def test_no_secret_block_stays_on_the_stack(fast_rig, tmp_path):
    scenario = ("secrets/stack-is-clean", "gmss-m24-h6w1-h2w1", FLASH, 40)
    assert fast_rig.run(*scenario)["searched"] > 1000
    careless = fast_rig.mutant(tmp_path, "sign/gmss_sign.c", "\tmkb_wipe_stack();\n", "")
    assert b"!left_on_stack" in careless.attempt(*scenario).stderr


def test_a_scrambled_state_stays_within_its_memory(rig):
    assert rig.run("secrets/scrambled-state", "gmss-m24-h8w2-h8w1", FLASH, 300)["accepted"] > 200


@pytest.mark.slow
@pytest.mark.parametrize("key_type", ["gmss-m32-h10w4-h5w4", "gmss-m32-h10w4-h10w4"])
def test_work_and_wear_are_even(fast_rig, key_type):
    """In SHA-256 blocks and erases, which do not depend on the machine."""
    report = fast_rig.run("use/costs", key_type, FLASH, 1100)
    assert report["worst"] < 1.3 * report["mean"]
    assert report["mount"] < 16 * report["mean"]
    assert report["most_erases"] - report["least_erases"] <= 1
    assert report["reported_erases"] == report["most_erases"]
    assert 1100 * 10_000 / report["most_erases"] > 500_000


STORED = {1: FIXTURES / "gmss-partition.bin", 2: FIXTURES.parent / "journal-v2/clear.bin"}
STORED_TYPE, STORED_FLASH = "gmss-m24-h6w4-h3w2", geometry(2048, 8)


@pytest.mark.parametrize("version", STORED)
def test_a_stored_partition_goes_on_as_it_always_did(rig, version):
    report = rig.run(
        "use/resume", STORED_TYPE, STORED_FLASH, 100, stdin=STORED[version].read_bytes()
    )
    assert len(report.signed()) == 100
    assert report.signed()[-1][1] == (FIXTURES / "gmss-partition.sig").read_bytes()


def test_the_signer_writes_version_2(rig):
    written = rig.run("use/life", STORED_TYPE, STORED_FLASH, 21, False).bytes("flash")
    assert written == STORED[2].read_bytes()


@pytest.mark.parametrize(("version", "omitted"), [(1, 0), (2, (8 + 3) * 24)])
def test_partition_is_as_the_docs_describe(version, omitted):
    """The fixtures stopped at index 21, five marks after a checkpoint."""
    checkpoint = newest_checkpoint(STORED[version])
    assert checkpoint.head == (version, 8, 16, omitted)
    assert checkpoint.marks == [True] * 5 + [False] * 11 + [True, False]
    assert checkpoint.state[:5] == bytes([1, 24, 2, 6, 3])


def test_notes_are_as_the_docs_describe():
    checkpoint = newest_checkpoint(STORED[2])
    # From sign/gmss_state.h: the identifier of the tree that is being built, and its first seed.
    name, seed = checkpoint.state[-64:-48], checkpoint.state[-24:]
    for leaf in range(5):
        note = checkpoint.before_tail[-32 * (leaf + 1) :][:32]
        prefix = name + struct.pack(">I", leaf)
        assert note[24:] == hashlib.sha256(prefix + b"\x87\x87" + seed + note[:24]).digest()[:8]
        seed = hashlib.sha256(prefix + b"\x84\x84" + seed).digest()[:24]

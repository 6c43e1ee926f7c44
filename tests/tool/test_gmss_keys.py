# SPDX-License-Identifier: Apache-2.0
"""GMSS keys in the tool."""

import json
import shutil
from pathlib import Path

import pyhsslms
import pytest
from intelhex import IntelHex

import bouncy_castle
import images
import merkleboot
from merkleboot import _native
from signer_rig import geometry
from support import FIXTURES, RAW_OPTIONS, release, set_next_index, sql

pytest_plugins = ["signer_rig"]

BLOB = ("sign-blob", "-k", "k", "app.bin", "signature")
PROVISION = ("provision", "-k", "k", "--size", "0x10000", "--sector-size", 4096, "--write-size", 8)


def sign_next(cli, key="k"):
    """Return the index, message and signature of a new blob."""
    index = merkleboot.key_status(key)["next_index"]
    Path("message").write_text(f"number {index}")
    cli("sign-blob", "-k", key, "message", "signature")
    return index, Path("message").read_bytes(), Path("signature").read_bytes()


def next_case(cli, key):
    return cli("getpub", "-k", key, "-e", "raw"), *sign_next(cli, key)[1:]


def check_with_peers(cases):
    """pyhsslms and Bouncy Castle accept each signature, and not for another message."""
    key, _, signature = cases[-1]
    expected, cases = [True] * len(cases) + [False], [*cases, (key, b"another", signature)]
    assert [pyhsslms.HssPublicKey.deserialize(k).verify(m, s) for k, m, s in cases] == expected
    assert bouncy_castle.verify(("hss", *case) for case in cases) == expected


def state_of(key):
    return sql(key, "SELECT secret FROM key")[0][0]


@pytest.mark.parametrize(
    ("key_type", "tlv"),
    [
        ("GMSS-m24-H2w3-h2w1-h2w10", 0x4DA2),
        ("gmss-m32-h3w7", 0x4DA2),
        ("gmss-m32-h5w2", 0x26),
    ],
)
def test_whole_life_in_images_and_blobs(cli, key_type, tlv):
    cli("keygen", "-k", "k", "-t", key_type)
    cli("getpub", "-k", "k", "-o", "k.pem")
    status = json.loads(cli("status", "-k", "k", "--json"))
    assert status["type"] == key_type.lower()
    for index in range(status["capacity"]):
        if index % 3:
            assert release(cli, "k", f"{index}.bin") == index
            cli("verify", "-k", "k.pem", f"{index}.bin")
        else:
            assert sign_next(cli)[0] == index
            cli("verify-blob", "-k", "k.pem", "message", "signature")
    assert images.split(Path("1.bin").read_bytes())[1][-1][0] == tlv
    assert [entry["index"] for entry in merkleboot.key_log("k")] == [*range(status["capacity"])]
    cli("audit", ".")
    cli.refuses("exhausted", *BLOB)


@pytest.mark.slow
def test_peers_accept_signatures_across_tree_borders(cli):
    cases = []
    for key_type in ("gmss-m32-h5w4-h5w2", "gmss-m24-h10w1-h5w4"):
        cli("keygen", "-k", key_type, "-t", key_type)
        for index in range(66):
            case = next_case(cli, key_type)
            assert int.from_bytes(case[-1][4:8], "big") == index // 32
            if index % 32 in (0, 1, 31):
                cases.append(case)
    check_with_peers(cases)


def test_key_of_2_80_signatures(cli):
    cli("keygen", "-k", "k", "-t", "gmss-m32" + "-h10w4" * 8)
    assert json.loads(cli("status", "-k", "k", "--json"))["remaining"] == 1 << 80
    first = next_case(cli, "k")
    cli("advance", "-k", "k", "--to", 1 << 79)
    assert release(cli, "k", "out.bin") == (1 << 79) + (2 << 70)
    check_with_peers([first, next_case(cli, "k")])


def test_effort_changes_nothing(cli, caplog):
    cli("keygen", "-k", "k", "-t", "gmss-m24-h4w2-h2w2")
    cli("sign", "-k", "k", "--effort", 40, *RAW_OPTIONS, "app.bin", "1.bin")
    cli("sign", "-k", "k", *RAW_OPTIONS, "app.bin", "2.bin")
    assert Path("1.bin").read_bytes() == Path("2.bin").read_bytes()
    assert ([entry["effort"] for entry in merkleboot.key_log("k")], caplog.messages) == ([0], [])


@pytest.mark.parametrize("lost_at", [3, 4, 9, 16, 21])
def test_revived_copy_signs_with_no_leaf_of_the_lost_one(cli, lost_at):
    cli("keygen", "-k", "k", "-t", "gmss-m24-h3w2-h2w2-h2w2")
    shutil.copy("k", "old")
    for index in range(lost_at):
        release(cli, "k", f"lost{index}.bin")
    cli("advance", "-k", "old")
    assert min(release(cli, "old", f"new{index}.bin") for index in range(20)) >= lost_at
    cli("audit", ".")


def test_audit_sees_an_upper_leaf_that_signed_two_trees(cli):
    cli("keygen", "-k", "k", "-t", "gmss-m24-h2w4-h2w4")
    release(cli, "k", "0.bin")
    release(cli, "k", "1.bin")
    # The last byte of the lower tree's root, which the bottom signature follows.
    Path("1.bin").write_bytes(
        images.flip(Path("1.bin").read_bytes(), -(12 + 24 * (1 + 51 + 2)) - 1)
    )
    result = cli.run("audit", ".")
    assert (result.status, "leaf 0 of layer 1" in result.err) == (1, True)


def test_old_seeds_leave_the_file(cli):
    cli("keygen", "-k", "k", "-t", "gmss-m32-h10w2-h5w2")
    for _ in range(3):
        before = state_of("k")
        sign_next(cli)
        after, file = state_of("k"), Path("k").read_bytes()
        pieces = (before[at : at + 16] for at in range(0, len(before), 8))
        public = b"".join(signature for (signature,) in sql("k", "SELECT signature FROM log"))
        gone = [p for p in pieces if len(set(p)) > 14 and p not in after + public]
        assert gone
        assert [piece for piece in gone if piece in file] == []


def test_refusals(cli):
    cli("keygen", "-k", "k", "-t", "gmss-m32-h10w2-h5w2")
    cli.refuses("cannot be split", "split", "-k", "k", "-n", 1, "new")
    cli.refuses("gmss keys only", "provision", "-k", "key", *PROVISION[3:], "flash.bin")
    cli.refuses("never overwrites", *PROVISION, "app.bin")
    cli.refuses("too little flash", *PROVISION, "--size", 4096, "flash.bin")
    for options, cause in (
        (("flash.hex",), "needs --hex-addr"),
        (("--write-size", 3, "flash.bin"), "write block"),
        (("-R", 1, "flash.bin"), "erases to"),
        (("--sector-size", 0, "flash.bin"), "from one sector"),
        (("--size", 1 << 40, "flash.bin"), "16 MiB"),
        (("--size", 70000, "flash.bin"), "whole sectors"),
        (("-x", 0xFFFFF000, "flash.hex"), "32-bit"),
    ):
        cli.refuses(cause, *PROVISION, *options, status=2)
    for name in (
        "m32",
        "m16-h5w4",
        "m32-h1w4",
        "m32-h5w11",
        "m32" + "-h2w2" * 9,
        "m32" + "-h17w1" * 5,
    ):
        cli.refuses("heights 2 to 20", "keygen", "-k", "new", "-t", f"gmss-{name}", status=2)
    set_next_index("k", 5)
    cli.refuses("its state is not", *BLOB)


@pytest.mark.parametrize("erased", [0, 0xFF])
def test_provision_moves_the_key(cli, new_machine, erased):
    cli("keygen", "-k", "k", "-t", "gmss-m24-h5w2-h5w2")
    sign_next(cli)
    state, public = state_of("k"), cli("getpub", "-k", "k")
    shutil.copy("k", "old")
    cli(*PROVISION, "-R", erased, "flash.bin")
    image = Path("flash.bin").read_bytes()
    assert image == _native.gmss_provision(state, 4096, 16, 8, erased)
    assert state[:200] in image
    assert Path("flash.bin").stat().st_mode & 0o777 == 0o600

    cli.refuses("moved to a device", *BLOB)
    cli.refuses("moved to a device", *PROVISION, "again.bin")
    cli.refuses("older copy", "sign-blob", "-k", "old", "app.bin", "signature")
    assert cli("getpub", "-k", "k") == public
    # What is left is the type, the index, the public key and a path.
    assert sum(map(bool, state_of("k"))) < 250 < sum(map(bool, state)) / 10
    assert merkleboot.key_status("k")["used"] == 1

    new_machine()
    cli.refuses("moved to a device", *BLOB)
    new_machine()
    cli("provision", "-k", "old", *PROVISION[3:], "-R", erased, "-x", 0xF8000, "flash.hex")
    memory = IntelHex("flash.hex")
    memory.padding = erased
    assert memory.tobinstr(0xF8000, size=0x10000) == image
    assert len(memory) < 2 * (len(state) + 500)


@pytest.mark.parametrize(("write_size", "erased", "on_host"), [(4, 0xFF, 0), (32, 0, 5)])
def test_device_goes_on_where_the_host_stopped(cli, fast_rig, write_size, erased, on_host):
    key_type = "gmss-m24-h4w2-h2w2"
    cli("keygen", "-k", "k", "-t", key_type)
    for _ in range(on_host):
        sign_next(cli)
    cli(*PROVISION, "--write-size", write_size, "-R", erased, "flash.bin")
    flash = geometry(write_size=write_size, erased=erased)
    report = fast_rig.run("use/resume", key_type, flash, 9, stdin=Path("flash.bin").read_bytes())
    upper_leaves = []
    for message, signature in report.signed():
        Path("message").write_bytes(message)
        Path("signature").write_bytes(signature)
        cli("verify-blob", "-k", "k", "message", "signature")
        upper_leaves.append(int.from_bytes(signature[4:8], "big"))
    assert upper_leaves == [index // 4 for index in range(on_host, on_host + 9)]


def test_format_1_fixture_still_works(cli):
    shutil.copy(FIXTURES / "gmss.key", "k")
    pem, signature = FIXTURES / "gmss.pem", FIXTURES / "blob.gmss.sig"
    cli("verify-blob", "-k", pem, FIXTURES / "blob.txt", signature)
    cli("verify", "-k", pem, FIXTURES / "image.gmss.bin")
    for index in range(2, 20):
        assert sign_next(cli)[0] == index
        cli("verify-blob", "-k", pem, "message", "signature")

# SPDX-License-Identifier: Apache-2.0
"""`provision` against a build record, and `provision-batch`."""

import csv
import fcntl
import hashlib
import itertools
import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from intelhex import IntelHex

import faults
import merkleboot
from build_records import write_record
from merkleboot import _native
from signer_rig import geometry

pytest_plugins = ["signer_rig"]

TYPE = "gmss-m24-h2w4-h2w4"
SIGNER = {
    **{"memory": 12288, "attest_buffer": 2560, "address": 0xF0000},
    **{"size": 0x10000, "sector_size": 4096, "write_size": 4, "erased_value": 255},
}
BUILD = ("--build", "merkleboot.json")
BATCH = ("provision-batch", "-t", TYPE, *BUILD)
LIST = Path("lot/public-keys.csv")


@pytest.fixture(autouse=True)
def record(workdir):
    write_record("key", signer=SIGNER)


def listed(path=LIST):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_record_gives_the_partition_and_the_command_prints_the_ram(cli):
    cli("keygen", "-k", "k", "-t", TYPE)
    shutil.copy("k", "copy")
    ram = _native.gmss_sizes(TYPE)[0]
    write_record("key", signer=SIGNER | {"memory": ram, "write_size": 16, "erased_value": 0})
    assert cli("provision", "-k", "k", *BUILD, "a.hex").decode() == f"type: {TYPE}\nram: {ram}\n"
    faults.forget_records()
    partition = {"size": 0x10000, "sector_size": 4096, "write_size": 16, "erased_value": 0}
    answer = merkleboot.provision("copy", "b.hex", **partition, hex_address=0xF0000)
    assert answer == {"type": TYPE, "ram": ram}
    assert Path("a.hex").read_bytes() == Path("b.hex").read_bytes()


def test_what_the_firmware_cannot_mount_is_refused_and_the_key_stays(cli):
    cli("keygen", "-k", "k", "-t", TYPE)
    ram = _native.gmss_sizes(TYPE)[0]
    for command, target in (
        (("provision", "-k", "k", *BUILD), "a.bin"),
        ((*BATCH, "-n", 1), "lot"),
    ):
        for cause, status, signer, options in (
            (f"needs {ram} bytes of RAM", 1, {"memory": ram - 1}, ()),
            ("too little flash", 1, {"size": 3 * 4096}, ()),
            ("cannot mount --size 0x8000: its partition has 0x10000", 1, {}, ("--size", 0x8000)),
            ("cannot mount --sector-size", 1, {}, ("--sector-size", 2048)),
            ("cannot mount --write-size", 1, {}, ("--write-size", 8)),
            ("cannot mount --erased-val", 1, {}, ("-R", 0)),
            ("cannot mount --hex-addr", 1, {}, ("-x", 0)),
            ("--sector-size is needed", 2, {"sector_size": None}, ()),
            ("write block", 2, {"write_size": 64}, ()),
            ('"memory" must be a number', 1, {"memory": "12288"}, ()),
        ):
            write_record("key", signer=SIGNER | signer)
            cli.refuses(cause, *command, *options, target, status=status)
        write_record("key")
        cli.refuses("describes no device signer", *command, target)
    assert not Path("lot").exists()
    cli.refuses("--size is needed", "provision", "-k", "k", "a.bin", status=2)
    write_record("key", signer=SIGNER | {"sector_size": None})
    cli("provision", "-k", "k", *BUILD, "--sector-size", 2048, "--write-size", 4, "a.bin")


def test_the_default_memory_holds_the_default_type_but_not_two_tall_trees(cli):
    cli.refuses("bytes of RAM", *BATCH[:2], "gmss-m32-h10w4-h10w4", *BUILD, "-n", 1, "lot")
    cli(*BATCH[:2], "gmss-m32-h10w4-h5w4", *BUILD, "-n", 1, "lot")


def test_a_signature_too_large_for_mcumgr_gets_a_warning(caplog):
    merkleboot.provision_batch(TYPE, "fits", count=1, build="merkleboot.json")
    assert caplog.messages == []
    merkleboot.provision_batch("gmss-m32-h2w2", "lot", count=1, build="merkleboot.json")
    assert "needs CONFIG_MERKLEBOOT_ATTEST_BUFFER_SIZE=4364" in caplog.text


def test_each_device_signs_with_its_own_listed_key_and_nothing_else_is_left(cli, fast_rig):
    Path("serials.txt").write_bytes("SN-1\r\n\r\n  sn_2 \r\nSN.3.hex".encode("utf-8-sig"))
    answer = json.loads(cli(*BATCH, "--devices", "serials.txt", "--hex", "--json", "lot"))
    assert (answer["devices"], answer["new"], answer["public_keys"]) == (3, 3, str(LIST))
    rows = listed()
    assert [row["device"] for row in rows] == ["SN-1", "sn_2", "SN.3.hex"]
    assert len({row["public_key"] for row in rows}) == 3
    for row in rows:
        key, image = bytes.fromhex(row["public_key"]), Path(f"lot/{row['device']}.hex")
        assert (row["type"], row["ueid"]) == (TYPE, "01" + hashlib.sha256(key).hexdigest())
        assert image.stat().st_mode & 0o777 == 0o600
        flash = IntelHex(str(image)).tobinstr(0xF0000, size=0x10000)
        ((message, signature),) = fast_rig.run(
            "use/resume", TYPE, geometry(), 1, stdin=flash
        ).signed()
        for name, data in (("public", key), ("message", message), ("signature", signature)):
            Path(name).write_bytes(data)
        cli("verify-blob", "-k", "public", "message", "signature")
        image.unlink()
    assert sorted(Path("lot").iterdir()) == [Path("lot/.merkleboot-batch"), LIST]
    assert Path("lot/.merkleboot-batch").stat().st_size < 200


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_rerun_adds_only_new_devices_even_when_images_are_gone(cli, line_end):
    cli(*BATCH, "-n", 2, "lot")
    before = listed()
    Path("lot/device-000001.bin").unlink()
    # As an editor might leave it.
    LIST.write_bytes(LIST.read_text().strip().replace("\n", line_end).encode("utf-8-sig"))
    assert b"devices: 3\nnew: 1\n" in cli(*BATCH, "-n", 3, "lot")
    assert b"devices: 3\nnew: 0\n" in cli(*BATCH, "-n", 1, "lot")
    LIST.write_text(LIST.read_text("utf-8-sig"))
    assert listed()[:2] == before
    images = sorted(path.name for path in Path("lot").glob("*.bin"))
    assert images == ["device-000002.bin", "device-000003.bin"]


def run_batch():
    partition = {"size": 0x4000, "sector_size": 1024, "write_size": 4}
    merkleboot.provision_batch("gmss-m24-h2w2", "lot", count=2, **partition)


def flash_what_is_there(flashed):
    """As a line that takes each image as soon as it appears."""
    for image in Path("lot").glob("device-*"):
        flashed.append((image.stem, image.read_bytes()))
        image.unlink()


def check_finished(flashed):
    run_batch()
    flash_what_is_there(flashed)
    keys = {row["device"]: bytes.fromhex(row["public_key"]) for row in listed()}
    assert sorted(name for name, _ in flashed) == list(keys) == ["device-000001", "device-000002"]
    assert len(listed()) == len(set(keys.values())) == 2
    assert all(keys[name][4:] in image for name, image in flashed)
    assert sorted(Path("lot").iterdir()) == [Path("lot/.merkleboot-batch"), LIST]
    shutil.rmtree("lot")


@pytest.mark.parametrize(
    ("fault", "ended"), [(faults.die, -signal.SIGKILL), (faults.ctrl_c, faults.INTERRUPTED)]
)
def test_an_interruption_at_any_call_makes_no_duplicate_and_loses_no_device(fault, ended):
    def interrupted(number):
        faults.before_disk_call(number, fault, faults.DISK_CALLS | {"truncate", "mkdir"})
        run_batch()

    with faults.in_quick_folder():
        for number in itertools.count():
            flashed = []
            status = faults.wait(faults.fork(interrupted, number))
            flash_what_is_there(flashed)
            # The recovery is interrupted too.
            faults.wait(faults.fork(interrupted, number * 7 % 29))
            flash_what_is_there(flashed)
            check_finished(flashed)
            if status == 0:
                break
            assert status == ended
    assert number > 40


def test_a_line_cut_at_any_byte_commits_only_when_it_is_whole():
    with faults.in_quick_folder():
        run_batch()
        size, last = LIST.stat().st_size, len(LIST.read_text().splitlines()[-1]) + 1
        shutil.rmtree("lot")
        for cut in range(size - last, size + 1):
            run_batch()
            image = Path("lot/device-000002.bin")
            drafted = image.read_bytes()
            image.rename("lot/.merkleboot-draft-device-000002.bin")
            os.truncate(LIST, cut)
            check_finished(flashed := [])
            assert (dict(flashed)["device-000002"] == drafted) == (cut >= size - 1)


def test_refusals(cli):
    cli.refuses("gmss keys only", *BATCH[:2], "xmss-sha2_10_256", *BUILD, "-n", 1, "lot", status=2)
    cli.refuses("either a count or", *BATCH, "lot", status=2)
    for count in (0, 500_001):
        cli.refuses("1 to 500000 devices", *BATCH, "-n", count, "lot", status=2)
    for cause, text in (
        ("1 to 500000 devices", "\n"),
        ("twice", "a\nb\nA"),
        *(("no device's name", name) for name in ("../a", "a,b", "=1+1", "-x", "é", "a" * 65)),
    ):
        Path("serials.txt").write_text(text)
        cli.refuses(cause, *BATCH, "--devices", "serials.txt", "lot")
    write_record("key", signer=SIGNER | {"address": None}, name="external.json")
    options = ("--build", "external.json", "--hex", "-n", 1, "lot")
    cli.refuses("needs --hex-addr", *BATCH[:3], *options, status=2)

    cli(*BATCH, "-n", 2, "lot")
    again = (*BATCH, "-n", 3, "lot")
    cli.refuses(f"other settings, -t {TYPE} --size 0x10000", *again, "--hex")
    with Path("lot/.merkleboot-batch").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        cli.refuses("another batch is running", *again)
    header, first, second = LIST.read_text().splitlines(keepends=True)
    LIST.write_text(header + first[:-3] + "\n" + second)
    cli.refuses("line 2 is not a device", *again)
    LIST.write_text(header + first + second[:-3])
    cli.refuses("line 3 is not a device", *again)
    LIST.write_text(header + first)
    cli.refuses("device-000002.bin: exists already", *again)
    LIST.unlink()
    cli.refuses("is gone", *again)

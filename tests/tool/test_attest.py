# SPDX-License-Identifier: Apache-2.0
"""The host's end of `merkleboot attest`, against a stand-in device on a pseudo-terminal."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import serial

import images
from attest_device import Device
from merkleboot import MerklebootError, _native
from merkleboot.device.attest_history import History
from merkleboot.signers import keys
from support import FIXTURES, RAW_OPTIONS, sql

TYPE = "gmss-m24-h2w4-h2w4"
IMAGE = FIXTURES / "image.bin"
DIGEST = images.split(IMAGE.read_bytes())[1][0][1]


def command(device, *options, key="device.pem"):
    return ("attest", "-k", key, "--port", device.port, *options)


def attest(cli, device, *options, **key):
    return json.loads(cli(*command(device, "--json", *options, **key)))["index"]


@pytest.fixture
def device(workdir):
    with Device(TYPE, DIGEST) as running:
        Path("device.pem").write_bytes(running.pem)
        yield running


def changing(wanted_verb, name, change):
    """Return a `tamper` that puts `change(text)`, a list, for the first line of a field."""

    def tamper(verb, lines):
        if verb == wanted_verb:
            at = [line.split()[0] for line in lines].index(f"mkb:{name}")
            lines[at : at + 1] = change(lines[at])
        return lines

    return tamper


def flipped(line):
    return [f"{line[:-1]}{int(line[-1], 16) ^ 1:x}"]


def test_a_keys_whole_life(cli, device):
    assert cli(*command(device)).decode() == f"index: 0\ndigest: {DIGEST.hex()}\n"
    assert [attest(cli, device) for _ in range(15)] == list(range(1, 16))
    assert device.requests == ["offer", "sign"] * 16
    cli.refuses("the device refused: no signatures left", *command(device))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("gmss-m32-h5w4", 0),
        ("gmss-m24-h3w3", 5),
        ("gmss-m32-h5w8-h5w1", 31),
        ("gmss-m24-h2w10-h3w2-h2w5", 31),
        # The longest reply.
        ("gmss-m32" + "-h2w1" * 8, 3),
        ("gmss-m24" + "-h9w1" * 8, 2**70),
    ],
)
def test_any_shape_of_key_and_any_index(cli, name, start):
    with Device(name, DIGEST) as device:
        Path("device.pem").write_bytes(device.pem)
        skipped = _native.gmss_skip(device.state, start.to_bytes(12, "big"))
        device.state = _native.gmss_grow(skipped, 1 << 30)
        first = device.index
        assert first >= start
        assert [attest(cli, device) for _ in range(3)] == [first, first + 1, first + 2]


def test_gaps_are_no_alarm_and_each_key_has_its_own_count(cli, device):
    assert attest(cli, device) == 0
    for _ in range(6):
        device.state = _native.gmss_sign(device.state, b"for someone else")[1]
    assert attest(cli, device) == 7
    with Device(TYPE, DIGEST, seed=b"\1" * 32) as other:
        Path("other.pem").write_bytes(other.pem)
        assert attest(cli, other, key="other.pem") == 0
        cli.refuses("the device has another key", *command(other))
        assert other.index == 1


@pytest.mark.parametrize("since", [1, 6])
def test_a_restored_device_raises_the_alarm_before_it_signs(cli, device, since):
    backup = device.state
    for _ in range(since):
        attest(cli, device)
    latest, device.state = device.state, backup
    cause = f"ALARM: the device is about to use index 0, but has shown index {since - 1}"
    cli.refuses(cause, *command(device))
    assert device.index == 0
    # That claim was not signed, so anyone on the line could have made it.
    device.state = latest
    assert attest(cli, device) == since


def test_a_repeat_under_a_false_claim_raises_the_alarm_for_good(cli, device):
    backup = device.state
    assert [attest(cli, device) for _ in range(2)] == [0, 1]
    latest, device.state = device.state, backup
    device.tamper = changing("offer", "index", lambda _: ["mkb:index 0f"])
    cause = "ALARM: this key has signed with index 0 after index 1"
    cli.refuses(cause, *command(device))

    device.state, device.requests = latest, []
    cli.refuses(cause, *command(device))
    assert device.requests == []


def test_the_index_that_counts_is_the_signed_one(cli, device):
    device.tamper = changing("offer", "index", lambda _: ["mkb:index ffff"])
    assert [attest(cli, device) for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(
    ("cause", "name", "change"),
    [
        ("another key", "key", flipped),
        ("upper part of the device's signature is invalid", "signature", flipped),
        ("upper part", "signature", lambda line: []),
        ("upper part", "done", lambda line: ["mkb:signature 00", line]),
        ("garbled", "digest", lambda line: [line[:-2]]),
        ("garbled", "index", lambda line: []),
        ("garbled", "signature", lambda line: [line[:-1]]),
        ("garbled", "signature", lambda line: [line + "zz"]),
        ("too long", "signature", lambda line: ["mkb:signature " + "00" * 2000] * 70),
        ("restarted", "done", lambda line: ["mkb:started with a key"]),
        ("no answer from the device within 1 s", "done", lambda line: []),
        ("no answer", "nonce", flipped),
    ],
)
def test_a_faulty_offer_spends_nothing(cli, device, cause, name, change):
    device.tamper = changing("offer", name, change)
    cli.refuses(cause, *command(device, *(["--timeout", 1] if "no answer" in cause else [])))
    assert device.requests == ["offer"]
    device.tamper = lambda verb, lines: lines
    assert attest(cli, device) == 0


@pytest.mark.parametrize(
    "tamper",
    [
        changing("offer", "digest", flipped),
        changing("sign", "signature", flipped),
        changing("sign", "signature", lambda line: []),
        changing("sign", "done", lambda line: ["mkb:signature 00", line]),
    ],
)
def test_a_signature_that_does_not_fit_is_refused_and_not_remembered(cli, device, tamper):
    device.tamper = tamper
    cli.refuses("the device's signature is invalid", *command(device))
    assert History(None, keys.load_public(Path("device.pem"))).highest() == -1


def test_a_recorded_signature_answers_no_later_challenge(cli, device, new_machine):
    recorded = []

    def replay(verb, lines):
        if verb == "sign":
            recorded.append(lines)
            return [lines[0], *recorded[0][1:]]
        return lines

    device.tamper = replay
    attest(cli, device)
    new_machine()
    cli.refuses("the device's signature is invalid", *command(device))


def test_logs_colours_and_the_end_of_an_earlier_reply_are_passed_over(cli, device):
    def noisy(verb, lines):
        earlier = ["mkb:signature 0", "mkb:error old", "mkb:started", "mkb:nonce 00", "mkb:done"]
        log = "[00:00:01.000,000] <inf> sensor: 21 °C"
        return earlier + [x for line in lines for x in (log, f"uart:~$ \x1b[8D{line}\x1b[m")]

    device.tamper = noisy
    assert attest(cli, device) == 0


def test_the_image_must_be_the_one_expected(cli, device):
    for name in ("other.bin", "other.hex"):
        cli("sign", "-k", "key", "--effort", 0, *RAW_OPTIONS, "-x", 0x8000, "app.bin", name)
    assert attest(cli, device, "--image", IMAGE) == 0
    cause = f"the device runs image {DIGEST.hex()}, not other.bin"
    cli.refuses(cause, *command(device, "--image", "other.bin"))
    device.digest = images.split(Path("other.bin").read_bytes())[1][0][1]
    assert attest(cli, device, "--image", "other.hex") == 2


def test_bad_arguments_are_refused_before_the_device_is_asked(cli, device):
    cli.refuses("not a GMSS key", *command(device, key="key"))
    cli.refuses("not an MCUboot image", *command(device, "--image", "app.bin"))
    cli.refuses("attestation history is damaged", *command(device, "--history", "app.bin"))
    cli.refuses("not a merkleboot attestation history", *command(device, "--history", "key"))
    cli.refuses("cannot use the attestation history", *command(device, "--history", "no/file"))
    cli.refuses("--timeout", *command(device, "--timeout", 0), status=2)
    for port in ("missing", "app.bin"):
        cli.refuses("cannot use the serial port", "attest", "-k", "device.pem", "--port", port)
    with serial.Serial(device.port, exclusive=True):
        cli.refuses("cannot use the serial port", *command(device))
    assert device.requests == []


def test_a_history_file_goes_with_its_owner_to_another_machine(cli, device, new_machine):
    backup = device.state
    attest(cli, device, "--history", "seen?.db")
    assert not Path(os.environ["XDG_STATE_HOME"], "merkleboot/attest.db").exists()
    new_machine()
    device.state = backup
    cli.refuses("ALARM", *command(device, "--history", "seen?.db"))


def test_of_hosts_that_see_one_index_at_once_only_one_accepts_it(workdir):
    key = keys.load_public(FIXTURES / "hss.pem")

    def accepts(_):
        try:
            History(Path("seen.db"), key).add(5)
        except MerklebootError as error:
            assert "ALARM" in str(error)
            return False
        return True

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(accepts, range(6))) == 1


def test_version_1_history_is_read_as_it_always_was(cli, device):
    """It has seen index 2^70 of hss.pem, and lms.pem at index 3 after index 9."""
    path = Path(shutil.copy(FIXTURES / "attest.db", "seen.db"))
    history = History(path, keys.load_public(FIXTURES / "hss.pem"))
    assert history.highest() == 2**70
    history.add(2**70 + 1)
    assert history.highest() == 2**70 + 1
    alarmed = command(device, "--history", path, key=FIXTURES / "lms.pem")
    cli.refuses("ALARM: this key has signed with index 3 after index 9", *alarmed)

    sql(path, "UPDATE seen SET highest = '9'")
    cli.refuses("attestation history is damaged", *alarmed)
    sql(path, "PRAGMA user_version = 2")
    cli.refuses("format 2, but this release reads 1", *alarmed)

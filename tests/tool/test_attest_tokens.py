# SPDX-License-Identifier: Apache-2.0
"""Tokens and the mcumgr group: the module's C, on the host, against the tool and against others."""

import asyncio
import hashlib
import json
import random
import shutil
import struct
import sys
from pathlib import Path

import cbor2
import pytest
from imgtool.boot_record import create_sw_component_data

import merkleboot
import smp_device
from merkleboot.device import attest_smp
from merkleboot.device.attest_link import Route
from outside_verifier import verified_images
from smp_device import OFFER, SIGN, WHOLE, Device
from support import FIXTURES, RAW_OPTIONS

TYPE = "gmss-m24-h2w4-h2w4"
IMAGE = FIXTURES / "image.bin"
INFO = merkleboot.image_info(IMAGE)
NONCE = bytes(range(16))
UNMEASURED = "cannot read the images' digests and versions"


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    return smp_device.build(tmp_path_factory.mktemp("attest-firmware"))


@pytest.fixture
def device(program, workdir, tmp_path_factory):
    with Device(program, tmp_path_factory.mktemp("device")) as running:
        shutil.copy(IMAGE, running.folder / "image0")
        enrol(running, TYPE)
        yield running


def enrol(device, name, seed=bytes(32), pem="device.pem"):
    Path(pem).write_bytes(device.provision(name, seed).to_pem())
    return device.ask(OFFER)["key"]


def command(device, *options):
    return ("attest", "-k", "device.pem", "--udp", device.udp, *options)


def attest(device, **options):
    return merkleboot.attest("device.pem", udp=device.udp, **options)


def verify(token, nonce=NONCE, **options):
    return merkleboot.verify_token("device.pem", token, nonce, **options)


def share(device, *entries):
    """Leave MCUboot's shared data, of (tag, value) pairs."""
    body = b"".join(struct.pack("=HH", tag, len(value)) + value for tag, value in entries)
    data = struct.pack("=HH", 0x2016, 4 + len(body)) + body
    (device.folder / "shared").write_bytes(data.ljust(1024, b"\0"))
    return data


def boot_record(image, version, digest):
    record = create_sw_component_data("SPE", version, "SHA256", digest, bytes(32))
    return 0x103F | image << 6, record


def test_a_keys_whole_life_over_udp_and_serial(cli, device):
    ueid = "01" + hashlib.sha256(device.ask(OFFER)["key"]).hexdigest()
    image = {"name": "image-0", "version": INFO["version"], "hash": "sha256"}
    assert json.loads(cli(*command(device, "--json", "--image", IMAGE))) == {
        "index": 0,
        "digest": INFO["digest"],
        "ueid": ueid,
        "images": [image | {"digest": INFO["digest"]}],
    }
    device.noise = b"[00:00:01.000,000] <inf> sensor\r\n\x06\x09AAAA\n\x04\x14!\nuart:~$ "
    assert cli("attest", "-k", "device.pem", "--serial", device.serial).startswith(b"index: 1\n")
    assert [attest(device)["index"] for _ in range(14)] == list(range(2, 16))
    cli.refuses("the device refused: no signatures left", *command(device))


@pytest.mark.parametrize("name", ["gmss-m32-h5w4", "gmss-m32-h5w2-h5w4"])
def test_others_verify_a_fetched_token_and_a_whole_one(device, name):
    key = enrol(device, name)
    attest(device, token_file="token.cbor")
    fetched = Path("token.cbor").read_bytes()
    nonce = cbor2.loads(cbor2.loads(fetched).value[2])[10]
    expected = [("image-0", INFO["version"], "sha-256", bytes.fromhex(INFO["digest"]))]
    assert verified_images(key, fetched, nonce) == expected
    assert verified_images(key, device.token(NONCE), NONCE) == expected


@pytest.mark.slow
def test_zcbors_canonical_mode_changes_nothing(device, tmp_path):
    before = device.partition
    token = device.token(NONCE)
    with Device(smp_device.build(tmp_path, "-DZCBOR_CANONICAL"), device.folder) as other:
        other.start(before)
        assert other.token(NONCE) == token
        assert attest(other)["index"] == 1


@pytest.mark.parametrize(
    ("name", "reply_size"),
    [
        ("gmss-m24-h3w3", 152),
        ("gmss-m24-h2w10-h3w2-h2w5", 153),
        ("gmss-m32-h2w4-h2w4", 300),
        ("gmss-m32" + "-h2w1" * 8, 2040),
    ],
)
def test_any_shape_of_key_through_any_buffer(device, name, reply_size):
    device.reply_size = reply_size
    enrol(device, name)
    sizes = []
    device.tamper = lambda command, reply: sizes.append(len(cbor2.dumps(reply))) or [reply]
    assert [attest(device)["index"] for _ in range(5)] == list(range(5))
    assert min(reply_size, 1024) - 4 <= max(sizes) <= 1200


def test_the_largest_claims_come_from_a_measured_boot(device):
    key = enrol(device, "gmss-m32-h5w4")
    version, digests = "255.255.65535+4294967295", [bytes([n]) * 64 for n in range(3)]
    records = [boot_record(61 + n, version, digest) for n, digest in enumerate(digests)]
    share(device, (0x2000, b"\3"), *records, (0x2004, bytes(8)))
    device.start(buffer_size=2348)
    expected = [(f"image-{61 + n}", version, "sha-512", d) for n, d in enumerate(digests)]
    assert verified_images(key, device.token(bytes(64)), bytes(64)) == expected
    first = device.ask(SIGN, nonce=b"\1" * 64, leaf=bytes(32))
    assert first["len"] - first["gap"] == 2348

    share(device, *records, boot_record(0, "1.0.0", bytes(32)))
    assert device.call(WHOLE, NONCE)[::2] == (b"", UNMEASURED)


def test_measurements_that_cannot_be_read_spend_nothing(cli, device):
    tag, record = good = boot_record(0, "1.0.0", bytes(32))
    for entries in (
        [(0x2000, b"\3")],
        [boot_record(0, "1.0.0", bytes(31))],
        [boot_record(0, "1" * 25, bytes(32))],
        [good, (tag, cbor2.dumps({2: bytes(32)}))],
        [(tag, record + bytes(200))],
        *([(tag, record[:size])] for size in range(len(record))),
    ):
        share(device, *entries)
        assert device.call(WHOLE, NONCE)[::2] == (b"", UNMEASURED)
    for data in (bytes(1024), share(device, good)[:-1]):
        (device.folder / "shared").write_bytes(data)
        cli.refuses(UNMEASURED, *command(device))
    (device.folder / "shared").unlink()
    (device.folder / "image1").write_bytes(b"\xff" * 1024)
    cli.refuses(UNMEASURED, *command(device))
    assert device.index == 0


def test_each_image_is_measured_by_the_bootloaders_hash(cli, device):
    sign = ("sign", "-k", "key", "--effort", 0, *RAW_OPTIONS, "--sha", 384)
    cli(*sign, "-v", "255.254.65535+4294967295", "-s", 3, "app.bin", "first.bin")
    cli(*sign, "-v", "0.0.1", "app.bin", "second.bin")
    shutil.copy("first.bin", device.folder / "image0")
    shutil.copy("second.bin", device.folder / "image1")
    cli.refuses(UNMEASURED, *command(device))
    device.start(hash_number=1)
    images = attest(device, image=["second.bin", "first.bin"])["images"]
    assert [(image["name"], image["version"], image["hash"]) for image in images] == [
        ("image-0", "255.254.65535+4294967295", "sha384"),
        ("image-1", "0.0.1+0", "sha384"),
    ]
    cli.refuses(f"not {IMAGE}", *command(device, "--image", "first.bin", "--image", IMAGE))


def test_only_a_sound_request_with_the_right_leaf_spends(cli, device):
    before = device.partition
    for reason, fields in (
        ("wrong upper leaf", {"nonce": NONCE}),
        ("wrong upper leaf", {"nonce": NONCE, "leaf": b""}),
        ("wrong upper leaf", {"nonce": NONCE, "leaf": bytes(24)}),
        ("a nonce has 8 to 64 bytes", {"leaf": bytes(24)}),
        ("a nonce has 8 to 64 bytes", {"nonce": bytes(7), "leaf": bytes(24)}),
        ("a nonce has 8 to 64 bytes", {"nonce": bytes(65), "leaf": bytes(24)}),
        ("malformed request", {"nonce": "text"}),
        ("another request has replaced that token", {"nonce": NONCE, "off": 1}),
    ):
        reply = device.ask(SIGN, **fields)
        assert (reply.keys(), reply["rsn"]) == ({"err", "rsn"}, reason)
    for offset in (device.ask(OFFER)["len"], 2**32 - 1, 2**32, -1):
        assert device.ask(OFFER, off=offset).keys() == {"err", "rsn"}
    dice, sound = random.Random(1), cbor2.dumps({"nonce": NONCE, "leaf": bytes(24), "x": [{}]})
    for _ in range(500):
        body = bytearray(sound[: dice.randrange(1, 2 * len(sound))])
        body[dice.randrange(len(body))] = dice.randrange(256)
        assert device.call(SIGN, bytes(body))[1] != 0

    # One byte too few for 51 chains, a randomizer, a path of 2 and three words.
    device.start(buffer_size=54 * 24 + 11)
    cli.refuses("larger than CONFIG_MERKLEBOOT_ATTEST_BUFFER_SIZE", *command(device))
    assert "BUFFER_SIZE" in device.ask(SIGN, nonce=NONCE, leaf=bytes(24))["rsn"]
    assert device.partition == before


def test_a_token_is_kept_until_the_next_is_made(device):
    enrol(device, "gmss-m24-h3w4")
    mine = {"nonce": NONCE, "leaf": bytes(24)}
    piece = device.ask(SIGN, **mine)
    assert "err" in device.ask(SIGN, nonce=bytes(3), leaf=bytes(24))
    assert (device.ask(SIGN, **mine), device.index) == (piece, 1)
    assert "data" in device.ask(SIGN, nonce=NONCE[:8], leaf=bytes(24))
    assert "replaced" in device.ask(SIGN, **mine, off=len(piece["data"]))["rsn"]


def test_lost_and_repeated_replies_cost_one_signature(device, monkeypatch):
    monkeypatch.setattr(attest_smp, "RESEND_SECONDS", 0.03)
    device.tamper = lambda command, reply: [reply] * 2 * (len(device.requests) % 2 == 0)
    assert [attest(device)["index"] for _ in range(2)] == [0, 1]
    assert device.index == 2


def flipped(data):
    return data[:-1] + bytes([data[-1] ^ 1])


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("another key", lambda reply: reply | {"key": bytes(52)}),
        ("upper part", lambda reply: reply | {"data": flipped(reply["data"])}),
        ("garbled", lambda reply: reply | {"data": b""}),
        ("garbled", lambda reply: reply | {"len": 5}),
        ("garbled", lambda reply: reply | {"index": 5}),
        ("garbled", lambda reply: [reply]),
        ("too long", lambda reply: reply | {"len": 1 << 20}),
        ("lacks CONFIG_MERKLEBOOT_ATTEST_MCUMGR", lambda reply: {"rc": 8}),
        ("mcumgr's error 11", lambda reply: {"rc": 11}),
        ("mcumgr's error 3", lambda reply: {"err": {"rc": 3}, "rsn": "two\nlines"}),
    ],
)
def test_a_faulty_offer_spends_nothing(cli, device, cause, change):
    device.tamper = lambda command, reply: [change(reply)]
    cli.refuses(cause, *command(device))
    assert set(device.requests) == {OFFER}


def test_a_new_tree_during_the_offer_is_not_called_a_forgery(cli, device):
    def sign_meanwhile(command, reply):
        for _ in range(4 * (len(device.requests) == 1)):
            device.token(NONCE)
        return [reply]

    device.tamper = sign_meanwhile
    cli.refuses("signed for someone else meanwhile", *command(device))
    assert attest(device)["index"] == 4


def test_both_ways_share_the_history_and_its_alarms(cli, device):
    backup = device.partition
    assert verify(device.token(NONCE))["index"] == 0
    assert attest(device)["index"] == 1
    device.start(backup)
    cli.refuses("ALARM: the device is about to use index 0", *command(device))
    assert device.index == 0

    cause = "ALARM: this key has signed with index 0 after index 1"
    with pytest.raises(merkleboot.MerklebootError, match=cause):
        verify(device.token(bytes(8)), bytes(8))
    device.requests.clear()
    cli.refuses(cause, *command(device))
    assert device.requests == []


def test_a_copy_of_a_token_is_refused_but_does_not_condemn_the_key(cli, device):
    token = device.token(NONCE)
    Path("token.cbor").write_bytes(token)
    check = ("verify-token", "-k", "device.pem", "--nonce", NONCE.hex().upper(), "token.cbor")
    assert json.loads(cli(*check, "--json", "--image", IMAGE))["index"] == 0
    assert attest(device)["index"] == 1
    cli.refuses("the token of index 0 has been checked before", *check)
    protected, _, payload, signature = cbor2.loads(token).value
    Path("token.cbor").write_bytes(cbor2.dumps([protected, {4: b"kid"}, payload, signature]))
    cli.refuses("has been checked before", *check)
    assert verify(device.token(NONCE))["index"] == 2


def test_no_altered_token_passes_or_is_remembered(device):
    token = device.token(NONCE)
    head = len(token) - len(cbor2.loads(token).value[3])
    positions = [*range(head + 16), *range(head + 16, len(token), 97)]
    forged = [token[:at] + bytes([token[at] ^ 1]) + token[at + 1 :] for at in positions]
    others = [b"", token[:-1], token + b"\0", b"\x81" * 100_000, token + bytes(1 << 17)]
    for data in forged + others:
        with pytest.raises(merkleboot.InvalidSignatureError):
            verify(data)
    with pytest.raises(merkleboot.InvalidSignatureError, match="another nonce"):
        verify(token, NONCE[:-1])
    enrol(device, TYPE, b"\1" * 32, "other.pem")
    with pytest.raises(merkleboot.InvalidSignatureError, match="another key"):
        verify(device.token(NONCE))
    assert verify(token)["index"] == 0


def test_version_1_token_and_list_are_read_as_they_always_were(workdir):
    """apps/attest made the token, in Renode."""
    folder = FIXTURES.parent / "attest-v1"
    token = (folder / "token.cbor").read_bytes()
    nonce = cbor2.loads(cbor2.loads(token).value[2])[10]
    answer = merkleboot.verify_token(folder / "public-keys.csv", token, nonce)
    assert (answer["device"], answer["index"]) == ("device-000002", 0)
    key = bytes.fromhex((folder / "public-keys.csv").read_text().split(",")[-1])
    (image,) = verified_images(key, token, nonce)
    assert image == ("image-0", "0.0.0+0", "sha-256", bytes.fromhex(answer["digest"]))


@pytest.mark.parametrize("name", [TYPE, "gmss-m24-h3w3", "gmss-m32-h5w4"])
def test_a_batchs_list_names_the_device(cli, device, name):
    merkleboot.provision_batch(name, "lot", count=3, **smp_device.GEOMETRY)
    listed = Path("lot/public-keys.csv").read_text()
    # As a spreadsheet might save it.
    quoted = (",".join(f'"{cell}"' for cell in line.split(",")) for line in listed.splitlines())
    Path("saved.csv").write_bytes("\r\n".join(quoted).encode("utf-8-sig"))
    cli.refuses("the device is not in saved.csv", "attest", "-k", "saved.csv", "--udp", device.udp)

    device.start(Path("lot/device-000002.bin").read_bytes())
    assert merkleboot.attest("saved.csv", udp=device.udp)["device"] == "device-000002"
    answer = merkleboot.verify_token("lot/public-keys.csv", device.token(NONCE), NONCE)
    assert (answer["device"], answer["index"]) == ("device-000002", 1)

    # The device's own public key has the same history.
    Path("device.pem").write_bytes(device.ask(OFFER)["key"])
    Path("device.pem").write_bytes(merkleboot.public_key("device.pem"))
    device.start(Path("lot/device-000002.bin").read_bytes())
    cli.refuses("ALARM", *command(device))


def test_bluetooth_goes_through_smpclients_transport(device, monkeypatch):
    """Only bleak's scanner and client are stand-ins. They carry 20 bytes at a time."""
    from smpclient.transport import SMP_CHARACTERISTIC_UUID, ble

    class Peer:
        uuid, max_write_without_response_size = str(SMP_CHARACTERISTIC_UUID), 20
        _backend, received, is_connected = None, b"", False

        def __init__(self, found, **_):
            self.address, self.services = found.address, self
            peers.append(self)

        def get_characteristic(self, uuid):
            return self

        async def connect(self):
            self.is_connected = True

        async def disconnect(self):
            self.is_connected = False

        async def start_notify(self, uuid, notify):
            self.notify = notify

        async def write_gatt_char(self, characteristic, data, response):
            self.received += data
            if len(self.received) == 8 + int.from_bytes(self.received[2:4], "big"):
                (reply,), self.received = device.answer(self.received), b""
                for at in range(0, len(reply), 20):
                    await self.notify(self, bytearray(reply[at : at + 20]))

    class Scanner:
        @staticmethod
        async def find_device_by_name(name, timeout):
            return ble.BLEDevice("00:00:00:00:00:01", name, None) if name == "sensor" else None

    peers = []
    monkeypatch.setattr(ble, "BleakClient", Peer)
    monkeypatch.setattr(ble, "BleakScanner", Scanner)
    assert merkleboot.attest("device.pem", ble="sensor")["index"] == 0
    assert [peer.is_connected for peer in peers] == [False]
    with pytest.raises(merkleboot.MerklebootError, match=r"cannot reach the device: .* not found"):
        merkleboot.attest("device.pem", ble="other")


def test_a_back_end_may_call_from_its_own_event_loop(device):
    async def back_end():
        return attest(device)

    assert asyncio.run(back_end())["index"] == 0


def test_bad_arguments_are_refused_before_the_device_is_asked(cli, device, monkeypatch):
    key = ("-k", "device.pem")
    cli.refuses("needs one of", "attest", *key, status=2)
    cli.refuses("needs one of", *command(device, "--serial", device.serial), status=2)
    cli.refuses("has no token", "attest", *key, "--port", device.serial, "--token", "t", status=2)
    cli.refuses("cannot be written", *command(device, "--token", "no/file"))
    cli.refuses("would overwrite", *command(device, "--token", "device.pem"))
    cli.refuses("No such file", "attest", *key, "--serial", "missing")
    for address in ("127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:x", "[::1"):
        cli.refuses("is not HOST", "attest", *key, "--udp", address, status=2)
    for nonce in ("00" * 7, "00" * 65, "0" * 17, "zz" * 8):
        cli.refuses("nonce", "verify-token", *key, "--nonce", nonce, "app.bin", status=2)
    cli.refuses("not an attestation token", "verify-token", *key, "--nonce", "00" * 8, "app.bin")
    monkeypatch.setitem(sys.modules, "smpclient.transport.udp", None)
    cli.refuses("needs the extra merkleboot[smp]", *command(device))
    assert device.requests == []


def test_a_silent_device_is_named(cli, device):
    device.tamper = lambda command, reply: []
    cli.refuses("no answer from the device within 1 s", *command(device, "--timeout", 1))


def test_udp_addresses():
    for address, expected in {
        "sensor.local": ("sensor.local", 1337),
        "192.0.2.1:7": ("192.0.2.1", 7),
        "2001:db8::1": ("2001:db8::1", 1337),
        "[fe80::1%eth0]:7": ("fe80::1%eth0", 7),
    }.items():
        assert Route("udp", address, 1, 1).host_and_port() == expected

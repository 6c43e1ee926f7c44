# SPDX-License-Identifier: Apache-2.0
"""apps/loader on the ATmega1284P and the ATmega328P in simavr, and on the MSP430F2619 in Renode."""

import hashlib
import itertools
import random
import subprocess
import sys
from pathlib import Path

import pytest

import images
import lms_model
import merkleboot
import samples
from lab import ROOT, firmware
from lab.sim import msp430, simavr
from lab.sim.small_parts import ATMEGAS, HEADER_SIZE, PARTS, Loader
from merkleboot import _native
from merkleboot.schemes import keytypes
from merkleboot.schemes.publickey import PublicKey
from merkleboot.signers import keys

STARTED = "loader: image verified\napplication: running\n"
LMS, ZOTS, XMSS = "lms-sha256_m24_h10_w2", "zots-sha256_m32_h5_z2_l86", "xmss-sha2_10_192"
RAM = 768
MISPLACED = "loader: refused: A\n"


class Device:
    """A loader, and the key that it trusts."""

    def __init__(self, folder, part, key_type):
        self.folder, self.key = folder, folder / "key"
        merkleboot.generate_key(self.key, key_type)
        self.loader = Loader(part, self.key, folder)
        self.hello = self.loader.hello.binary()

    def sign(self, body=None, *options, key=None):
        (self.folder / "body.bin").write_bytes(body or self.hello)
        merkleboot.sign_image(
            key or self.key,
            self.folder / "body.bin",
            self.folder / "image.bin",
            imgtool_options=[*self.loader.part.sign_options, "-v", "1", *options],
            effort=16,
        )
        return (self.folder / "image.bin").read_bytes()

    def consoles(self, slots):
        boots = self.loader.boot(list(slots.values()))
        assert max(boot.ram for boot in boots) <= RAM
        return {name: boot.console for name, boot in zip(slots, boots, strict=True)}

    def expected(self, slots):
        """What the full boot policy says on the host."""
        handle, size = keys.load_public(self.key).handle, self.loader.part.slot_size
        results = {
            n: _native.verify_image(handle, s.ljust(size, b"\xff")) for n, s in slots.items()
        }
        return {
            name: STARTED if result == _native.OK else f"loader: refused: {result:X}\n"
            for name, result in results.items()
        }


@pytest.fixture(scope="module", params=ATMEGAS)
def lms_device(request, tmp_path_factory):
    return Device(tmp_path_factory.mktemp("a folder"), request.param, LMS)


def rehashed(image, at):
    hashed, tlvs = images.split(image)
    hashed = images.flip(hashed, at)
    return images.join(hashed, [(images.SHA256, hashlib.sha256(hashed).digest()), *tlvs[1:]])


def unsigned(image):
    hashed, tlvs = images.split(image)
    return images.join(hashed, tlvs[:1])


def test_forgeries_get_the_hosts_verdict(lms_device, tmp_path):
    merkleboot.generate_key(tmp_path / "other", LMS)
    image = lms_device.sign()
    forged = images.forgeries(image, lms_device.sign(key=tmp_path / "other"))
    forged["body 64 KiB longer"] = images.flip(image, 14)
    forged["blank"] = b"\xff"
    slots = {"genuine": image, **forged}
    consoles = lms_device.consoles(slots)
    assert consoles == lms_device.expected(slots)
    assert [name for name, console in consoles.items() if "running" in console] == ["genuine"]


def test_one_key_policy_is_the_full_one(tmp_path):
    """Every short list of TLVs, and changed lengths. A short signature keeps each boot quick."""
    device = Device(tmp_path, "atmega328p", "lms-sha256_m24_h5_w2")
    hashed, (digest, ours, (kind, _)) = images.split(device.sign(b"tiny"))
    signature, foreign = (kind, b"short"), (images.KEYHASH, bytes(32))
    units = [[digest], [ours], [signature], [ours, signature], [foreign, signature]]
    units += [[(0x02, b"key"), (0x24, b"")], [(0x30, b"")], [(0x50, b"")]]
    lists = [first + second for first, second in itertools.product(units, repeat=2)]
    lists += [[digest, *tlvs] for tlvs in lists]
    slots = {str(number): images.join(hashed, tlvs) for number, tlvs in enumerate(lists)}
    whole, rng = images.join(hashed, [digest, ours, signature]), random.Random(7)
    for at in (8, 12, 14, *(len(hashed) + offset for offset in (0, 2, 4, 6, 40, 42, 76, 78))):
        for value in rng.sample([0, 3, 4, 31, 33, 0x6FF0, 0x8000, 0xFFFC, 0xFFFF], 4):
            slots[f"{value} at {at}"] = images.patch(whole, at, "<H", value)
    consoles = device.consoles(slots)
    assert consoles == device.expected(slots)
    assert {console[-2] for console in consoles.values()} == set("26789")


@pytest.mark.slow
def test_generated_images_get_the_hosts_verdict(lms_device):
    """test_tiny_policy.py tries many more, but where `int` has 32 bits."""
    rng, key = random.Random(9), keys.load_public(lms_device.key).raw
    size, slots = lms_device.loader.part.slot_size, {}
    while len(slots) < 100:
        hashed = images.random_hashed_part(rng, key, size)
        # Hashing the ATmega1284P's whole slot takes the simulator most of a second.
        if len(hashed) < 0x8000:
            slots[len(slots)] = images.random_image(rng, hashed, key, (0x26, b"short"))[:size]
    consoles = lms_device.consoles(slots)
    assert consoles == lms_device.expected(slots)
    assert {console[-2] for console in consoles.values()} == set("26789D")


def test_a_valid_signature_excuses_no_fault_of_the_protected_tlvs(lms_device):
    ours = keys.load_public(lms_device.key).hash

    def signed(protected):
        hashed = images.hashed_part(lms_device.hello, protected)
        digest, signature = (lms_device.folder / name for name in ("digest", "signature"))
        digest.write_bytes(images.sha256(hashed))
        merkleboot.sign_blob(lms_device.key, digest, signature)
        # A blob's signature starts with HSS's count of levels.
        pair = [(images.KEYHASH, ours), (0x26, signature.read_bytes()[4:])]
        return images.join(hashed, [(images.SHA256, digest.read_bytes()), *pair])

    def revoking(hashes):
        return images.area(images.PROTECTED, [(images.REVOKE, hashes)])

    areas = {
        "revokes other keys": (revoking(bytes(7 * 32)), STARTED),
        "revokes its own key": (revoking(bytes(32) + ours), "loader: refused: D\n"),
        "revokes eight keys": (revoking(bytes(8 * 32)), "loader: refused: D\n"),
        "revokes half a key": (revoking(bytes(16)), "loader: refused: D\n"),
        "wrong magic": (images.area(images.UNPROTECTED, []), "loader: refused: 6\n"),
        "not filled": (images.patch(revoking(bytes(34)), 6, "<H", 32), "loader: refused: 6\n"),
    }
    consoles = lms_device.consoles({name: signed(area) for name, (area, _) in areas.items()})
    assert consoles == {name: console for name, (_, console) in areas.items()}


def test_protected_tlvs_and_placement(lms_device):
    slots = {
        "counter": lms_device.sign(None, "-s", "3", "--custom-tlv", "0xa0", "text"),
        "elsewhere": lms_device.sign(None, "--rom-fixed", "0x100"),
        "not bootable": lms_device.sign(None, "--non-bootable"),
    }
    assert list(lms_device.consoles(slots).values()) == [STARTED, MISPLACED, MISPLACED]


def test_interrupts_and_a_watchdog_reset_reach_the_application(lms_device, tmp_path):
    sources = [Path(__file__).parent / "c/avr_interrupts.c", firmware.LOADER / "avr/console.c"]
    flags = ["-Os", f"-I{firmware.LOADER}", "-DF_CPU=16000000UL", f"-Wl,-Ttext={HEADER_SIZE:#x}"]
    part = ATMEGAS[lms_device.loader.part.name]
    application = simavr.build(tmp_path / "interrupts.elf", [*flags, *sources], part)
    (boot,) = lms_device.loader.boot([lms_device.sign(application.binary())])
    assert boot.console == "loader: image verified\ntimer\nloader: image verified\nwatchdog\n"


@pytest.mark.slow
def test_an_image_beyond_64_kib(tmp_path):
    device = Device(tmp_path, "atmega1284p", "lms-sha256_m24_h5_w2")
    image = device.sign(device.hello + random.Random(1).randbytes(0x10100))
    consoles = device.consoles({"genuine": image, "changed": rehashed(image, 0x10080)})
    assert consoles == {"genuine": STARTED, "changed": "loader: refused: 2\n"}


@pytest.mark.slow
@pytest.mark.parametrize("key_type", [ZOTS, "xmss-sha2_10_256"])
def test_other_schemes_on_the_atmega1284p(tmp_path, key_type):
    device = Device(tmp_path, "atmega1284p", key_type)
    image = device.sign()
    slots = {"genuine": image, "changed": images.flip(image, -20), "unsigned": unsigned(image)}
    refusals = [f"loader: refused: {number}\n" for number in (2, 9)]
    assert list(device.consoles(slots).values()) == [STARTED, *refusals]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "name", "shape", "height"),
    [
        ("atmega328p", "lms-sha256_m32_h25_w1", lms_model.tree(32, 25, 1), 25),
        ("atmega328p", "lms-sha256_m32_h20_w4", lms_model.tree(32, 20, 4), 20),
        ("atmega328p", "lms-sha256_m24_h15_w8", lms_model.tree(24, 15, 8), 15),
        ("atmega1284p", "xmssmt-sha2_20/2_192", 0x21, 20),
    ],
)
def test_the_last_leaf_of_tall_trees(tmp_path, part, name, shape, height):
    """The model makes up a key for the one signature."""
    key_type = keytypes.find(name)
    hello = firmware.make("hello", tmp_path, tmp_path, part).binary()
    hashed = images.hashed_part(hello)
    digest = hashlib.sha256(hashed).digest()
    signed = samples.invent(random.Random(3), key_type.scheme.name, shape, 2**height - 1, digest)
    key = PublicKey(key_type, signed.key)
    (tmp_path / "key.pem").write_bytes(key.to_pem())
    ours = [(images.KEYHASH, key.hash), (key_type.scheme.tlv, signed.signature)]
    image = images.join(hashed, [(images.SHA256, digest), *ours])
    (boot,) = Loader(part, tmp_path / "key.pem", tmp_path).boot([image])
    assert boot.console == STARTED
    assert boot.ram <= RAM


@pytest.mark.slow
def test_every_lms_type_fits_the_atmega328p(tmp_path):
    rng = random.Random(5)
    for n, h, w in itertools.product((24, 32), lms_model.HEIGHTS, (1, 2, 4, 8)):
        raw = samples.invent(rng, "lms", lms_model.tree(n, h, w), 0, b"").key
        key = PublicKey(keytypes.find(f"lms-sha256_m{n}_h{h}_w{w}"), raw)
        (tmp_path / "key.pem").write_bytes(key.to_pem())
        loader = firmware.make("loader", tmp_path / "key.pem", tmp_path, "atmega328p")
        assert len(loader.binary()) <= 4096


@pytest.mark.parametrize(
    ("part", "key"), [("atmega328p", "zots.pem"), ("atmega1284p", "hss.pem"), ("z80", "lms.pem")]
)
def test_a_key_or_part_that_cannot_work_stops_the_build(tmp_path, capfd, part, key):
    with pytest.raises(subprocess.CalledProcessError):
        firmware.build_loader(ROOT / "tests/fixtures/v1" / key, tmp_path, part)
    assert ("set PART to" if part == "z80" else "has room for") in capfd.readouterr().err
    assert not (tmp_path / "loader.bin").exists()


@pytest.mark.slow
def test_msp430(tmp_path):
    """All in one Renode. The demo's test has LMS."""
    part, runs = PARTS["msp430f2619"], []
    for key_type in (XMSS, ZOTS):
        (tmp_path / key_type).mkdir()
        device = Device(tmp_path / key_type, part.name, key_type)
        loader, image = device.loader, device.sign()
        halts = [program.address_of("board_halt") for program in (loader.program, loader.hello)]
        runs.append(msp430.Run(loader.flash(image), halts))
    # Enables the UART's interrupt, whose handler prints "!" and ends in the loader's halt.
    main, handler = (part.slot_address + HEADER_SIZE + offset for offset in (64, 72))
    table = [halts[0]] * 22 + [handler] + [halts[0]] * 8 + [main]
    code = [0xD3E2, 0x0001, 0xD232, 0x3FFF, 0x40F2, ord("!"), 0x0067, 0x4030, halts[0]]
    interrupted = device.sign(b"".join(word.to_bytes(2, "little") for word in table + code))
    for slot in (rehashed(image, 200), unsigned(image), interrupted):
        runs.append(msp430.Run(loader.flash(slot), halts))
    assert [outcome.console for outcome in msp430.simulate(runs)] == [
        STARTED,
        STARTED,
        "loader: refused: invalid signature\n",
        "loader: refused: not signed by a trusted key\n",
        "loader: image verified\n!",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("board", "parts"), [("avr", 2), ("msp430", 1)])
def test_demo(board, parts):
    command = [sys.executable, "-m", "lab.demo", "--board", board]
    output = subprocess.check_output(command, cwd=ROOT / "tools", text=True)
    assert output.count("application: running") == 2 * parts
    assert output.count("loader: refused") == parts

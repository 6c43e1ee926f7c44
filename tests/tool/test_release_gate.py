# SPDX-License-Identifier: Apache-2.0
"""`verify --build` on what teams ship. tests/glue/test_agreement.py compares with MCUboot."""

import json
import zipfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa, x25519
from intelhex import IntelHex

import images
import merkleboot
from build_records import IMGTOOL, SLOT_SIZE, write_classical, write_record

VERIFY = "verify", "--build", "merkleboot.json"
PRIMARY, SECONDARY, RADIO = 0x8000C000, 0x80014000, 0x8001C000
LAYOUT = {
    "bootloader": {"address": 0x80000000, "size": 0xC000},
    "slots": [
        {"image": 0, "slot": 0, "address": PRIMARY, "size": SLOT_SIZE},
        {"image": 0, "slot": 1, "address": SECONDARY, "size": SLOT_SIZE, "upgrade_offset": 0x1000},
        {"image": 1, "slot": 0, "address": RADIO, "size": SLOT_SIZE},
    ],
}
KEYS = ("release", [0]), ("radio", [1]), ("recovery", [0, 1])
CLASSICAL = {
    "p256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "rsa": lambda: rsa.generate_private_key(65537, 2048),
    "ed25519": ed25519.Ed25519PrivateKey.generate,
    "x25519": x25519.X25519PrivateKey.generate,
}


@pytest.fixture(autouse=True)
def build(workdir):
    for name, _ in KEYS:
        merkleboot.generate_key(name, "lms-sha256_m24_h5_w2")
    write_record(*KEYS)
    Path("zephyr.bin").write_bytes(bytes(0x200) + Path("app.bin").read_bytes())


def signed(key, *options, also=(), **arguments):
    options = [*IMGTOOL, *options]
    merkleboot.sign_image(
        [key, *also], "zephyr.bin", "out.bin", imgtool_options=options, effort=0, **arguments
    )
    return Path("out.bin").read_bytes()


def reason(content, name="shipped", **arguments):
    if content is not None:
        Path(name).write_bytes(content)
    verdict = merkleboot.image_verdict((), name, build="merkleboot.json", **arguments)
    assert verdict["valid"] == (verdict["reason"] is None)
    return verdict["reason"]


def reason_of_hex(pieces, **arguments):
    memory = IntelHex()
    for address, data in pieces.items():
        memory.frombytes(data, address)
    memory.write_hex_file("merged.hex")
    return reason(None, "merged.hex", **arguments)


def bootloader(*keys):
    """Like MCUboot, it holds the image magic as a constant."""
    raw = b"".join(merkleboot.public_key(key, "raw") for key in keys or dict(KEYS))
    return {0x80000000: bytes(256) + b"\x3d\xb8\xf3\x96" + bytes(99) + raw, 0x10001014: b"UICR"}


def reason_of_zip(members, manifest=None):
    with zipfile.ZipFile("dfu.zip", "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in members.items():
            package.writestr(name, data)
        if manifest is not None:
            listed = [{"file": name, "image_index": index} for name, index in manifest.items()]
            package.writestr("manifest.json", json.dumps({"files": listed}))
    return reason(None, "dfu.zip")


def test_json_and_exit_status_give_the_verdict(cli):
    signed("recovery", revoke="release")
    hashes = {k: json.loads(merkleboot.public_key(k, "json"))["keyhash"] for k in dict(KEYS)}
    image = {"name": "out.bin", "image": 0, "valid": True, "reason": None, "version": "1.2.3+0"}
    image |= {"signer": hashes["recovery"], "revokes": [hashes["release"]]}
    verdict = {"valid": True, "reason": None, "images": [image]}
    assert json.loads(cli(*VERIFY, "--json", "out.bin")) == verdict
    cli.refuses("not signed by release", *VERIFY, "-k", "release", "out.bin")

    signed("release", revoke="recovery")
    assert cli("verify", "-k", "release", "out.bin") == b"valid\n"
    cli.refuses("out.bin: its key may not make this revocation", *VERIFY, "out.bin")
    for arguments, cause in ((VERIFY, "revocation"), (("verify", "-k", "radio"), "not signed by")):
        result = cli.run(*arguments, "--json", "out.bin")
        verdict = json.loads(result.out)
        assert (result.status, verdict["valid"], cause in verdict["reason"]) == (1, False, True)
    with pytest.raises(merkleboot.InvalidSignatureError, match="revocation"):
        merkleboot.verify_image((), "out.bin", build="merkleboot.json")


def test_revoked_keys_come_in_one_file_or_several(cli, caplog):
    signed("release")
    Path("list.pem").write_bytes(merkleboot.public_key("radio") + merkleboot.public_key("release"))
    cli(*VERIFY, "--revoked", "radio", "out.bin")
    cli.refuses("signed by a revoked key", *VERIFY, "--revoked", "list.pem", "out.bin")
    cli(*VERIFY, "--revoked", "key", "out.bin")
    assert "key: not a key of this bootloader" in caplog.text
    assert reason(signed("release", also=["recovery"]), revoked=["radio", "release"]) is None
    cli.refuses("need a build record", "verify", "-k", "key", "--revoked", "key", "x", status=2)


def test_binary_must_be_an_image_from_its_first_byte_and_fit_its_slot():
    image = signed("release")
    assert reason(image.ljust(SLOT_SIZE, b"\xff")) is None
    assert "too large" in reason(image.ljust(SLOT_SIZE + 1, b"\xff"))
    assert reason(bytes(4) + image) == "not an MCUboot image"
    assert "truncated" in reason(image[:-1])


@pytest.mark.parametrize("layout", [{}, LAYOUT], ids=["minimal", "full"])
def test_factory_hex(layout):
    write_record(*KEYS, **layout)
    good = signed("release")
    bad = images.flip(good, -1)
    assert reason_of_hex({PRIMARY: good}) is None
    assert reason_of_hex(bootloader() | {PRIMARY: good}) is None
    assert reason_of_hex(bootloader() | {PRIMARY: bad}) == "invalid signature"
    assert reason_of_hex(bootloader() | {PRIMARY: good, SECONDARY + 0x1000: bad})
    assert reason_of_hex(bootloader()) == "holds no MCUboot image"


def test_factory_hex_must_have_the_builds_layout_and_bootloader():
    write_record(*KEYS, **LAYOUT)
    app, radio = signed("release"), signed("radio")
    assert reason_of_hex(bootloader() | {PRIMARY: app, RADIO: radio}) is None
    assert "not for this image" in reason_of_hex({PRIMARY: app, RADIO: app})
    assert "holds no MCUboot image" in reason_of_hex({PRIMARY: app, RADIO: radio[1:]})
    assert "no image 0" in reason_of_hex(bootloader() | {RADIO: radio})
    assert "no image 0" in reason_of_hex(bootloader() | {SECONDARY: app})
    assert "has no slot" in reason_of_hex(bootloader() | {PRIMARY + 0x200: app})
    assert "lacks key 2" in reason_of_hex(bootloader("release", "recovery") | {PRIMARY: app})


def test_direct_xip_image_must_be_for_its_slot():
    slots = [slot | {"rom_fixed": slot["address"] & 0xFFFFF} for slot in LAYOUT["slots"]]
    write_record(*KEYS, slots=slots)
    second = signed("release", "--rom-fixed", "0x14000")
    assert (reason(second), reason_of_hex({SECONDARY: second})) == (None, None)
    assert "built for 0x14000" in reason_of_hex({PRIMARY: second})
    assert "built for 0x1c000" in reason(signed("release", "--rom-fixed", "0x1c000"))


def test_dfu_zip(cli):
    app, radio = signed("release"), signed("radio")
    both = {"app.bin": app, "net core.bin": radio}
    assert reason_of_zip({"APP.BIN": app, "notes.txt": b"text"}) is None
    assert reason_of_zip(both, {"app.bin": "0", "net core.bin": 1}) is None
    assert "not for this image" in reason_of_zip(both, {"app.bin": "0", "net core.bin": "0"})
    cli.refuses("dfu.zip:net core.bin: signed by a key", *VERIFY, "dfu.zip")
    assert reason_of_zip({"app.bin": app, "raw.bin": b"raw"}) == "not an MCUboot image"
    assert reason_of_zip({}) == reason_of_zip(both, {}) == "holds no MCUboot image"

    for cause, manifest in (("lacks gone.bin", {"gone.bin": 0}), ("not list", {"app.bin": "x"})):
        with pytest.raises(merkleboot.MerklebootError, match=cause):
            reason_of_zip(both, manifest)
    package = Path("dfu.zip").read_bytes()
    size_at = package.index(b"PK\x01\x02") + 24
    for damaged in (package[:-9], images.patch(package, size_at, "<I", 1 << 30)):
        Path("dfu.zip").write_bytes(damaged)
        cli.refuses("not a usable zip file", *VERIFY, "dfu.zip")


@pytest.mark.parametrize("kind", ["p256", "rsa", "ed25519"])
def test_hybrid_needs_both_halves(kind):
    write_record(*KEYS, classical_keys=[write_classical("ours.pem", CLASSICAL[kind]())])
    write_classical("other.pem", CLASSICAL[kind]())
    hashed, (digest, name, (tlv, value), *ours) = images.split(signed("release", also=["ours.pem"]))
    good, bad = [name, (tlv, value)], [name, (tlv, images.flip(value, -1))]

    def reason_with(*tlvs):
        return reason(images.join(hashed, [digest, *tlvs]))

    assert reason_with(*good, *ours) is reason_with(*ours, *bad, *good) is None
    assert reason_with(*good, *bad, *ours) == "invalid classical signature"
    assert reason_with(*good) == "not signed by a trusted key"
    assert "bootloader's classical" in reason_with(*ours)
    assert "bootloader's classical" in reason(signed("release", also=["other.pem"]))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("p256", []),
        ("rsa", ["--encrypt-keylen", "256"]),
        ("x25519", ["--encrypt-keylen", "256"]),
        ("x25519", ["--hmac-sha", "512"]),
    ],
)
def test_image_that_imgtool_encrypted(cli, kind, options):
    write_classical("ours.pem", CLASSICAL[kind]())
    write_classical("other.pem", CLASSICAL[kind]())
    image = signed("release", "--encrypt", "ours.pem", *options)
    assert reason(image, decrypt="ours.pem") is None
    cli("verify", "-k", "release", "--decrypt", "ours.pem", "out.bin")
    assert reason(image, decrypt="other.pem") == "not encrypted for other.pem"
    assert "does not match" in reason(images.flip(image, 0x300), decrypt="ours.pem")
    cli.refuses("does not match", "verify", "-k", "release", "--decrypt", "ours.pem", "shipped")
    cli.refuses("give its key with --decrypt", *VERIFY, "out.bin")


def test_encryption_must_suit_the_bootloader_and_the_slot(cli):
    public = write_classical("ours.pem", CLASSICAL["p256"]())
    write_classical("other.pem", CLASSICAL["p256"]())
    Path("public.pem").write_text(public)
    write_record(*KEYS, encryption_key=public, aes_bits=256, **LAYOUT)
    encrypt, key = ("--encrypt", "public.pem"), {"decrypt": "ours.pem"}
    assert "only with AES-256" in reason(signed("release", *encrypt), **key)
    opaque = signed("release", *encrypt, build="merkleboot.json")
    clear = signed("release", *encrypt, "--clear", build="merkleboot.json")
    assert reason(opaque, **key) is reason_of_hex(bootloader() | {PRIMARY: clear}) is None
    assert "primary slot is not" in reason_of_hex(bootloader() | {PRIMARY: opaque}, **key)
    assert "decrypted again" in reason_of_zip({"app.bin": clear})

    another = "not the key that the bootloader decrypts with"
    cli.refuses(another, *VERIFY, "--decrypt", "other.pem", "shipped")
    cli.refuses(another, "sign", *VERIFY[1:], "-k", "release", "-E", "other.pem", "zephyr.bin", "x")
    cli.refuses("needs a private", *VERIFY, "--decrypt", "public.pem", "shipped")
    write_record(*KEYS, decrypts=False)
    assert "has no decryption" in reason(opaque, **key)


def test_compressed_upgrade_needs_room_for_what_it_installs(cli):
    public = write_classical("ours.pem", CLASSICAL["ed25519"]())
    Path("zephyr.bin").write_bytes(bytes(0x200) + b"compressible" * 1000)
    options = "--overwrite-only", "--compression", "lzma2"
    image = signed("release", *options, also=["ours.pem"])
    assert "decompresses nothing" in reason(image)
    write_record(*KEYS, classical_keys=[public], decompresses=True)
    assert signed("release", *options, also=["ours.pem"], build="merkleboot.json") == image
    assert reason(image) is None
    assert "decompresses nothing" in reason_of_hex(bootloader() | {PRIMARY: image})

    write_record(*KEYS, decompresses=True, max_size=12_000)
    assert reason(image) == "would not boot once decompressed"
    keys = "-k", "recovery", "-k", "ours.pem"
    cli.refuses("too large", "sign", *VERIFY[1:], *keys, *options, "zephyr.bin", "x")

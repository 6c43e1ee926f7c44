# SPDX-License-Identifier: Apache-2.0
"""Encrypted images: the signature is of the plaintext."""

import hashlib
import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import images
from support import RAW_OPTIONS, used

SIGN = ("sign", "-k", "key", "--effort", "4", *RAW_OPTIONS, "-E", "enc.pem")
ENCRSA2048 = 0x30


@pytest.mark.parametrize("bits", [128, 256])
@pytest.mark.parametrize("finished", [False, True], ids=["raw", "finished"])
def test_image_verifies_once_a_device_has_decrypted_it(cli, imgtool, caplog, bits, finished):
    imgtool("keygen", "-k", "enc.pem", "-t", "rsa-2048")
    options = ("--encrypt-keylen", bits, "-s", "3", "app.bin")
    if finished:
        imgtool("sign", *RAW_OPTIONS, "-E", "enc.pem", *options, "theirs.bin")
        cli("sign", "-k", "key", "--effort", 4, "theirs.bin", "out.bin")
    else:
        cli(*SIGN, *options, "out.bin")
    assert ("signed the digest that it states" in caplog.text) == finished
    image = Path("out.bin").read_bytes()
    assert Path("app.bin").read_bytes()[:16] not in image

    private = serialization.load_pem_private_key(Path("enc.pem").read_bytes(), None)
    oaep = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), None)
    aes_key = private.decrypt(dict(images.split(image)[1])[ENCRSA2048], oaep)
    assert 8 * len(aes_key) == bits
    end = 0x200 + int.from_bytes(image[12:16], "little")
    body = (
        Cipher(algorithms.AES(aes_key), modes.CTR(bytes(16))).decryptor().update(image[0x200:end])
    )
    assert body.startswith(Path("app.bin").read_bytes())
    Path("installed.bin").write_bytes(image[:0x200] + body + image[end:])
    cli("verify", "-k", "key", "installed.bin")


@pytest.mark.parametrize(("kind", "classical"), [("ecdsa-p256", ("-k", "enc.pem")), ("x25519", ())])
def test_clear_twin_has_the_same_signature(cli, imgtool, kind, classical):
    imgtool("keygen", "-k", "enc.pem", "-t", kind)
    cli(*SIGN, *classical, "--confirm", "app.bin", "out.bin")
    cli(*SIGN, *classical, "--clear", "app.bin", "twin.bin")
    cli(*SIGN, *classical, "--vector-to-sign", "payload", "app.bin", "payload")
    cli("verify", "-k", "key", *classical, "twin.bin")
    cli.refuses("the body is encrypted", "verify", "-k", "key", "out.bin")
    cli("sign", "-k", "other", "--effort", "0", "twin.bin", "again.bin")

    sealed, twin = (json.loads(cli("dumpinfo", name, "--json")) for name in ("out.bin", "twin.bin"))
    assert (sealed["encrypted"], twin["encrypted"]) == (True, False)
    digest = hashlib.sha256(Path("payload").read_bytes()).hexdigest()
    assert sealed["digest"] == twin["digest"] == digest
    assert sealed["signatures"] == twin["signatures"]
    assert used("key") == 1


@pytest.mark.parametrize(
    ("options", "saved_key"),
    [
        ((), 16),
        (("--encrypt-keylen", 256), 32),
        (("--save-enctlv",), 80),
        (("--save-enctlv", "--hmac-sha", "512"), 112),
    ],
)
def test_trailer_has_room_for_both_slots_keys(cli, imgtool, options, saved_key):
    imgtool("keygen", "-k", "enc.pem", "-t", "x25519")
    cli(*SIGN, *options, "app.bin", "out.bin")
    slot = Path("out.bin").stat().st_size + 16 + 4 * 8 + 3 * 128 + 2 * saved_key
    cli(*SIGN, *options, "-S", slot, "app.bin", "out.bin")
    cli.refuses("does not fit", *SIGN, *options, "-S", slot - 1, "app.bin", "out.bin")

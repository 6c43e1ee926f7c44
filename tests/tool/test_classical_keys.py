# SPDX-License-Identifier: Apache-2.0
"""Classical keys: their files, their passphrases, and the images that they have signed."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import images
import merkleboot
from support import RAW_OPTIONS

SIGN = ("sign", "-k", "key", "--effort", 0)
FILES = ("app.bin", "out.bin")
GENERATE = {
    "ecdsa": "ecparam -genkey -name prime256v1",
    "rsa": "genrsa 2048",
    "ed25519": "genpkey -algorithm ed25519",
}
ENCRYPTED = {
    "PKCS #8": "pkcs8 -topk8",
    "PKCS #8 in DER": "pkcs8 -topk8 -outform DER",
    "traditional": "pkey -traditional -aes256",
}


def openssl(words):
    return subprocess.run(["openssl", *words.split()], capture_output=True, check=True).stdout


def resaved(text):
    return b"\xef\xbb\xbf" + b"".join(b"  " + line + b" \r\n\r\n" for line in text.splitlines())


def encrypted_key(form="PKCS #8"):
    Path("clear").write_bytes(openssl(GENERATE["ecdsa"]))
    data = openssl(f"{ENCRYPTED[form]} -in clear -passout pass:sésame")
    Path("locked").write_bytes(data if "DER" in form else resaved(data))


@pytest.mark.parametrize("kind", GENERATE)
def test_every_form_of_a_key(cli, imgtool, kind):
    Path("clean").write_bytes(private := openssl(GENERATE[kind]))
    Path("crt").write_bytes(certificate := openssl("req -x509 -key clean -subj /CN=boot"))
    for form in (
        private,
        resaved(private),
        openssl("pkey -in clean -outform DER"),
        certificate + private,
    ):
        Path("form").write_bytes(form)
        cli(*SIGN, "-k", "form", *RAW_OPTIONS, *FILES)
        imgtool("verify", "-k", "clean", "out.bin")

    for form in (
        resaved(openssl("pkey -in clean -pubout -text")),
        openssl("pkey -in clean -pubout -outform DER"),
        certificate,
        openssl("x509 -in crt -outform DER"),
        openssl("x509 -in crt -trustout -addtrust codeSigning"),
        openssl("req -new -key clean -subj /CN=boot"),
        *([openssl("rsa -in clean -RSAPublicKey_out")] if kind == "rsa" else []),
    ):
        Path("form").write_bytes(form)
        cli("verify", "-k", "form", "out.bin")
        if kind != "ed25519":
            cli(*SIGN, "-E", "form", *RAW_OPTIONS, "app.bin", "sealed.bin")
    cli.refuses("needs the private one", *SIGN, "-k", "form", *RAW_OPTIONS, *FILES)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("genrsa 1024", "RSA-1024"),
        ("ecparam -genkey -name secp256k1", "secp256k1"),
        ("ecparam -name prime256v1", "no key"),
        ("genpkey -algorithm x25519", "cannot sign"),
    ],
)
def test_a_key_that_cannot_sign_is_named(cli, words, cause):
    Path("unfit").write_bytes(openssl(words))
    cli.refuses(cause, *SIGN, "-k", "unfit", *RAW_OPTIONS, *FILES)


def test_signing_and_encryption_need_one_type_as_in_imgtool(cli, imgtool):
    imgtool("keygen", "-k", "p256", "-t", "ecdsa-p256")
    imgtool("keygen", "-k", "x25519", "-t", "x25519")
    options = ("-k", "p256", "-E", "x25519", *RAW_OPTIONS, *FILES)
    assert imgtool.run("sign", *options).exit_code
    cli.refuses("one type of key", *SIGN, *options)


@pytest.mark.parametrize("form", ENCRYPTED)
def test_passphrase_from_the_environment_or_a_pipe(cli, monkeypatch, form):
    encrypted_key(form)
    command = (*SIGN, "-k", "locked", *RAW_OPTIONS, *FILES)
    monkeypatch.setattr(sys, "stdin", io.StringIO("sésame\n"))
    cli(*command)
    cli.refuses("locked: needs a passphrase, from a terminal or MERKLEBOOT_PASSPHRASE", *command)
    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", "other")
    cli.refuses("locked: wrong passphrase", *command)
    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", "sésame")
    cli(*command)
    cli("verify", "-k", "locked", "-k", "clear", "out.bin")


def test_each_passphrase_is_asked_for_once(workdir):
    encrypted_key()
    Path("wrap").write_bytes(Path("locked").read_bytes())
    for recipient, expected in (("locked", ["locked"]), ("wrap", ["locked", "wrap"])):
        asked = []
        merkleboot.sign_image(
            ["key", "locked"],
            *FILES,
            effort=0,
            imgtool_options=[*RAW_OPTIONS, "-E", recipient],
            passphrase=lambda path, asked=asked: asked.append(path.name) or "sésame",
        )
        assert asked == expected
    with pytest.raises(merkleboot.PassphraseError):
        merkleboot.sign_image(["key", "locked"], *FILES, passphrase="other")


def test_pad_sig_gives_the_longest_signature(cli, imgtool):
    imgtool("keygen", "-k", "p256", "-t", "ecdsa-p256")
    for _ in range(8):
        cli(*SIGN, "-k", "p256", "--pad-sig", *RAW_OPTIONS, *FILES)
        assert len(dict(images.split(Path("out.bin").read_bytes())[1])[0x22]) == 72
        imgtool("verify", "-k", "p256", "out.bin")


def test_verify_needs_the_keyhash_as_mcuboot_does(cli, imgtool):
    imgtool("keygen", "-k", "old", "-t", "ed25519")
    imgtool("sign", "-k", "old", *RAW_OPTIONS, *FILES)
    hashed, (digest, _, signature) = images.split(Path("out.bin").read_bytes())
    Path("out.bin").write_bytes(images.join(hashed, [digest, (0x01, bytes(32)), signature]))
    cli.refuses("not signed by old", "verify", "-k", "old", "out.bin")


def shorten(imgtool, kind, *options):
    imgtool("keygen", "-k", "old", "-t", kind)
    imgtool("sign", "-k", "old", *RAW_OPTIONS, *options, "app.bin", "full.bin")
    hashed, tlvs = images.split(Path("full.bin").read_bytes())
    short = [(kind, value[:4] if kind == images.KEYHASH else value) for kind, value in tlvs]
    Path("short.bin").write_bytes(images.join(hashed, short))
    return tlvs


def test_a_short_keyhash_is_completed_from_a_p256_signature(cli, imgtool):
    for options in [(), ("--pad-sig",), ("-E", "old")] * 4:
        full = shorten(imgtool, "ecdsa-p256", *options)
        cli(*SIGN, "short.bin", "out.bin")
        assert images.split(Path("out.bin").read_bytes())[1][:-2] == full


@pytest.mark.parametrize("kind", ["ed25519", "rsa-2048"])
def test_any_other_short_keyhash_is_completed_from_its_key(cli, imgtool, kind):
    full = shorten(imgtool, kind)
    imgtool("getpub", "-k", "old", "-e", "pem", "-o", "public")
    cli.refuses("a KEYHASH has 4 bytes", "verify", "-k", "public", "short.bin")
    cli.refuses("add -k with the classical key", *SIGN, "short.bin", "out.bin")
    cli(*SIGN, "-k", "public", "short.bin", "out.bin")
    assert images.split(Path("out.bin").read_bytes())[1][:-2] == full
    cli("verify", "-k", "key", "-k", "public", "out.bin")


def test_the_library_leaves_standard_output_to_other_threads(workdir, imgtool, capsys):
    imgtool("keygen", "-k", "p256", "-t", "ecdsa-p256")

    def job(number):
        options = [*RAW_OPTIONS, "-s", str(number)]
        keys = [f"{number}.key", "p256"]
        merkleboot.generate_key(keys[0], "lms-sha256_m24_h5_w1")
        merkleboot.sign_image(keys, "app.bin", f"{number}.bin", effort=0, imgtool_options=options)
        merkleboot.verify_image(keys, f"{number}.bin")

    stream, seen = sys.stdout, set()
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(job, number) for number in range(8)]
        while not all(each.done() for each in jobs):
            seen.add(sys.stdout)
    assert [each.result() for each in jobs] == [None] * 8
    assert seen == {stream}
    assert capsys.readouterr() == ("", "")

# SPDX-License-Identifier: Apache-2.0
"""Keys that the tool never holds: exporting a digest, and attaching its signature."""

import base64
import subprocess
from pathlib import Path

import pytest
from asn1crypto import parser, pem
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import images
import merkleboot
from outside_signers import hss_key
from support import FIXTURES, RAW_OPTIONS, used

EXPORT = ("sign", *RAW_OPTIONS, "--vector-to-sign", "digest", "app.bin", "digest")
FIX = ("--fix-sig", "signature", "--fix-sig-pubkey", "public")
ATTACH = ("sign", *FIX, *RAW_OPTIONS, "app.bin", "out.bin")


def read(name):
    return Path(name).read_bytes()


def output_of(*command):
    return subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.parametrize("vector", ["digest", "payload"])
def test_export_is_imgtools_and_spends_nothing(cli, imgtool, vector):
    options = (*RAW_OPTIONS, "-s", "2")
    imgtool("sign", *options, "--vector-to-sign", vector, "app.bin", "theirs")
    imgtool("sign", *options, "--pad", "app.bin", "finished.bin")
    cli("sign", "-k", "key", *options, "--vector-to-sign", vector, "app.bin", "1")
    cli("sign", "--vector-to-sign", vector, "finished.bin", "2")
    assert read("1") == read("2") == read("theirs")
    assert used("key") == 0


def test_export_refuses_an_image_that_its_signature_would_not_fit(cli):
    cli(*EXPORT, "-S", "0x1400")
    cli.refuses("does not fit", *EXPORT, "-S", "0x1400", "-k", FIXTURES / "xmss-256.pem")


def test_botan_signs(cli):
    Path("private").write_bytes(
        output_of("botan", "keygen", "--algo=XMSS", "--params=XMSS-SHA2_10_256")
    )
    Path("public").write_bytes(output_of("botan", "pkcs8", "--pub-out", "private"))
    Path("certificate").write_bytes(
        output_of("botan", "gen_self_signed", "--emsa=SHA-256", "private", "boot")
    )
    assert cli("getpub", "-k", "certificate") == cli("getpub", "-k", "public")
    cli(*EXPORT)
    Path("signature").write_bytes(output_of("botan", "sign", "private", "digest"))
    cli(*ATTACH)
    cli("verify", "-k", "public", "out.bin")
    assert images.split(read("out.bin"))[1][-1] == (0x4DA0, base64.b64decode(read("signature")))
    cli.refuses("not that key's signature", *ATTACH, "-v", "9")


@pytest.mark.parametrize(("levels", "tlv", "framing"), [(1, 0x26, 4), (2, 0x4DA2, 0)])
def test_pyhsslms_signs(cli, imgtool, levels, tlv, framing):
    key = hss_key(levels)
    cli(*EXPORT)
    signature = key.sign(read("digest"))
    text = base64.encodebytes(signature).replace(b"\n", b"\r\n")
    Path("signature").write_bytes(b"\xef\xbb\xbf" + text)
    cli(*ATTACH, "-k", "key", "--effort", "0")
    cli("verify", "-k", "public", "-k", "key", "out.bin")
    assert images.split(read("out.bin"))[1][-1] == (tlv, signature[framing:])

    imgtool("sign", *RAW_OPTIONS, "--confirm", "app.bin", "finished.bin")
    Path("signature").write_bytes(base64.b64encode(signature[framing:]))
    cli("sign", *FIX, "finished.bin", "padded.bin")
    cli("verify", "-k", "public", "padded.bin")

    for wrong in (images.flip(signature, 100), signature + b"\0", signature[:-1], b""):
        Path("signature").write_bytes(base64.b64encode(wrong))
        cli.refuses("not that key's signature", *ATTACH, "-k", "other")
    Path("signature").write_bytes(signature)
    cli.refuses("not a signature in base64", *ATTACH)


@pytest.mark.parametrize("name", ["xmssmt", "zots"])
def test_another_machines_key_file_signs(cli, name):
    Path("far").write_bytes(read(FIXTURES / f"{name}.key"))
    Path("public").write_bytes(read(FIXTURES / f"{name}.pem"))
    cli(*EXPORT)
    cli("sign-blob", "-k", "far", "digest", "raw")
    Path("signature").write_bytes(base64.b64encode(read("raw")))
    cli(*ATTACH)
    cli("verify", "-k", "public", "out.bin")


def test_classical_outside_signature_beside_ours(cli, imgtool):
    imgtool("keygen", "-k", "private", "-t", "ecdsa-p256")
    imgtool("getpub", "-k", "private", "-e", "pem", "-o", "public")
    cli(*EXPORT, "--vector-to-sign", "payload")
    private = serialization.load_pem_private_key(read("private"), None)
    signature = private.sign(read("digest"), ec.ECDSA(hashes.SHA256()))
    Path("signature").write_bytes(base64.b64encode(signature))
    cli.refuses("signature of app.bin", *ATTACH, "-k", "key", "-v", "9")
    cli(*ATTACH, "-k", "key", "--effort", "0")
    cli("verify", "-k", "public", "-k", "key", "out.bin")


def test_every_outside_signature_is_attached(cli, imgtool):
    cli("sign", *RAW_OPTIONS, "--vector-to-sign", "payload", "app.bin", "payload")
    cli(*EXPORT)
    signatures = {name: hss_key(n, name).sign(read("digest")) for n, name in enumerate("ab", 1)}
    for name in "cd":
        imgtool("keygen", "-k", name, "-t", "ecdsa-p256")
        private = serialization.load_pem_private_key(read(name), None)
        signatures[name] = private.sign(read("payload"), ec.ECDSA(hashes.SHA256()))
    options = []
    for name, signature in signatures.items():
        Path(f"{name}.sig").write_bytes(base64.b64encode(signature))
        options += ["--fix-sig", f"{name}.sig", "--fix-sig-pubkey", name]

    cli("sign", *options, *RAW_OPTIONS, "app.bin", "out.bin")
    merkleboot.sign_image([], "app.bin", "api.bin", imgtool_options=[*options, *RAW_OPTIONS])
    assert read("api.bin") == read("out.bin")
    merkleboot.verify_image(list(signatures), "out.bin")
    imgtool("verify", "-k", "d", "out.bin")

    cli.refuses("given twice", "sign", *options, *options[:4], *RAW_OPTIONS, "app.bin", "x")
    crossed = ("--fix-sig", "b.sig", "--fix-sig-pubkey", "a")
    # The image has a's signature already, which is no reason to pass over a wrong one.
    cli.refuses("b.sig: not that key's signature", "sign", *crossed, "out.bin", "x")


def test_export_has_the_boot_record_that_names_its_classical_signer(cli, imgtool):
    imgtool("keygen", "-k", "private", "-t", "ed25519")
    imgtool("getpub", "-k", "private", "-e", "pem", "-o", "public")
    cli(*EXPORT, "--boot-record", "app", "--fix-sig-pubkey", "public")
    private = serialization.load_pem_private_key(read("private"), None)
    Path("signature").write_bytes(base64.b64encode(private.sign(read("digest"))))
    cli(*ATTACH, "--boot-record", "app", "-k", "key", "--effort", "0")
    imgtool("verify", "-k", "public", "out.bin")


@pytest.mark.parametrize("name", ["xmss-256", "xmssmt", "lms", "zots", "hss"])
def test_public_key_as_der_and_in_a_certificate(cli, name):
    expected = read(FIXTURES / f"{name}.pem")
    info = pem.unarmor(expected)[2]
    # OpenSSL certifies only keys that it knows, so ours takes the place of one in its certificate.
    request = "req -x509 -newkey ed25519 -nodes -keyout ca -subj /CN=boot -outform DER"
    certificate = output_of("openssl", *request.split())
    theirs = output_of("openssl", "pkey", "-in", "ca", "-pubout", "-outform", "DER")
    body = parser.parse(certificate)[4]
    fields = parser.parse(body)[4].replace(theirs, info)
    certificate = parser.emit(0, 1, 16, parser.emit(0, 1, 16, fields) + body[parser.peek(body) :])
    with_text = b"subject=CN = boot\n" + pem.armor("CERTIFICATE", certificate)
    for form in (info, certificate, with_text):
        Path("public").write_bytes(form)
        assert cli("getpub", "-k", "public") == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (FIX[:2], "go together"),
        (FIX[2:], "go together"),
        ((*FIX, "--fix-sig", "another"), "go together"),
        ((*FIX, "--vector-to-sign", "digest"), "two steps"),
    ],
)
def test_wrong_usage(cli, options, cause):
    cli.refuses(cause, "sign", *options, *RAW_OPTIONS, "app.bin", "out.bin", status=2)

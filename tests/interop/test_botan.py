# SPDX-License-Identifier: Apache-2.0
"""Signatures exchanged with Botan's command line, which has XMSS for n=32."""

import base64
import subprocess

import pytest
from asn1crypto import pem

import images
from merkleboot.schemes import keytypes
from merkleboot.schemes.publickey import PublicKey
from support import RAW_OPTIONS, set_next_index

# Botan 2 wraps the raw key in an OCTET STRING, under a draft's OID.
BOTAN_KEY_INFO = bytes.fromhex("3056300b060904007f000f01010d000347000444")


def botan(*arguments):
    return subprocess.run(["botan", *arguments], capture_output=True, check=True).stdout


def botan_accepts(folder, raw_key, message, signature):
    (folder / "botan.pub").write_bytes(pem.armor("PUBLIC KEY", BOTAN_KEY_INFO + raw_key))
    (folder / "botan.msg").write_bytes(message)
    (folder / "botan.sig").write_bytes(base64.b64encode(signature))
    verdict = botan("verify", "botan.pub", "botan.msg", "botan.sig")
    return {b"Signature is valid\n": True, b"Signature is invalid\n": False}[verdict]


@pytest.mark.parametrize(
    ("height", "leaves"), [(10, [0, 1, 511, 682, 1023]), (16, [0, 511, 512, 43690, 65535])]
)
def test_botan_verifies_our_blobs(cli, workdir, height, leaves):
    cli("keygen", "-k", "new", "-t", f"xmss-sha2_{height}_256")
    raw = cli("getpub", "-k", "new", "-e", "raw")
    for leaf in leaves:
        message = f"leaf {leaf}".encode()
        (workdir / "message").write_bytes(message)
        set_next_index(workdir / "new", leaf)
        cli("sign-blob", "-k", "new", "message", "signature")
        signature = (workdir / "signature").read_bytes()
        assert int.from_bytes(signature[:4], "big") == leaf
        assert botan_accepts(workdir, raw, message, signature)
    assert not botan_accepts(workdir, raw, b"another message", signature)


def test_botan_verifies_a_rapid_signature_over_digest_and_counter(cli, workdir):
    cli("sign", "-k", "key", "--effort", 16, *RAW_OPTIONS, "app.bin", "out.bin")
    (_, digest), _, (_, value) = images.split((workdir / "out.bin").read_bytes())[1]
    raw = cli("getpub", "-k", "key", "-e", "raw")
    assert botan_accepts(workdir, raw, digest + value[-8:], value[:-8])


def test_we_verify_botans_blobs(cli, workdir):
    private = pem.unarmor(botan("keygen", "--algo=XMSS", "--params=XMSS-SHA2_10_256"))[2]
    # It ends with the raw public key, the next index, and two seeds.
    raw = private[-136:-68]
    public = PublicKey(keytypes.by_name("xmss-sha2_10_256"), raw)
    (workdir / "botan.pem").write_bytes(public.to_pem())
    for leaf in (0, 341, 1023):
        moved = images.patch(private, len(private) - 68, ">I", leaf)
        (workdir / "botan.key").write_bytes(pem.armor("PRIVATE KEY", moved))
        signature = base64.b64decode(botan("sign", "botan.key", "app.bin"))
        assert int.from_bytes(signature[:4], "big") == leaf
        (workdir / "signature").write_bytes(signature)
        cli("verify-blob", "-k", "botan.pem", "app.bin", "signature")
        cli.refuses("invalid signature", "verify-blob", "-k", "botan.pem", "key", "signature")

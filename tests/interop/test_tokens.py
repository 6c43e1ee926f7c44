# SPDX-License-Identifier: Apache-2.0
"""Tokens that others wrote: SoftHSM for the classical keys, and Kryoptic for SLH-DSA."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization

import merkleboot
import small_token
from lab import ROOT
from outside_signers import unique
from support import slow_except

PIN = "s3cret-pin"
SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"
KRYOPTIC = ROOT / ".cache/kryoptic"
OPENSSL = ROOT / ".cache/openssl"


def run(*words):
    result = subprocess.run([*map(str, words)], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def sign(*options):
    return ("sign", *options, *unique("a"), "--effort", 0, "app.bin", "out.bin")


@pytest.fixture
def softhsm(tmp_path, monkeypatch):
    (tmp_path / "tokens").mkdir()
    (tmp_path / "softhsm.conf").write_text(f"directories.tokendir = {tmp_path / 'tokens'}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(tmp_path / "softhsm.conf"))

    def add_token(label):
        pins = ("--pin", PIN, "--so-pin", "officer")
        run("softhsm2-util", "--init-token", "--free", "--label", label, *pins)

    add_token("my token")
    return add_token


def generate_in_softhsm(kind, label="boot", number="01"):
    token = ("--module", SOFTHSM, "--token-label", "my token", "--login", "--pin", PIN)
    run("pkcs11-tool", *token, "--keypairgen", "--key-type", kind, "--label", label, "--id", number)
    return f"pkcs11:token=my%20token;object={label}?module-path={SOFTHSM}&pin-value={PIN}"


@pytest.mark.parametrize(
    "kind",
    slow_except(
        ["EC:prime256v1", "EC:edwards25519", "rsa:2048"],
        ["EC:prime256v1", "EC:secp384r1", "EC:edwards25519", "rsa:2048", "rsa:3072"],
    ),
)
def test_softhsm_signs_the_classical_half(cli, imgtool, softhsm, kind):
    uri = generate_in_softhsm(kind)
    cli("getpub", "-k", uri.partition("&")[0], "-o", "public.pem")
    command = sign("-k", "key", "-k", uri, "--sha", 384 if "384" in kind else 256)
    cli(*command)
    imgtool("verify", "-k", "public.pem", "out.bin")
    cli("verify", "-k", "key", "-k", uri, "out.bin")
    first = Path("out.bin").read_bytes()
    # ECDSA and RSA-PSS are random, so this shows that the token was not asked again.
    cli(*command)
    assert Path("out.bin").read_bytes() == first
    status = merkleboot.key_status(uri)
    assert (status["stateless"], status["used"]) == (True, 1)


def test_softhsm_gives_back_the_key_that_it_imported(cli, imgtool, softhsm):
    imgtool("keygen", "-k", "private.pem", "-t", "ed25519")
    names = ("--token", "my token", "--label", "boot", "--id", "01", "--pin", PIN)
    run("softhsm2-util", "--import", "private.pem", *names)
    public = merkleboot.public_key(f"pkcs11:id=%01?module-path={SOFTHSM}")
    private = serialization.load_pem_private_key(Path("private.pem").read_bytes(), None)
    assert serialization.load_pem_public_key(public) == private.public_key()


def test_softhsm_refusals(cli, softhsm):
    uri = generate_in_softhsm("EC:prime256v1")
    cli.refuses("object=boot: wrong PIN", *sign("-k", "key", "-k", f"{uri}x"))
    cli.refuses("its curve is not", "getpub", "-k", generate_in_softhsm("EC:secp521r1", "b", "02"))
    cli.refuses("2 keys match", "getpub", "-k", f"pkcs11:?module-path={SOFTHSM}")
    softhsm("another")
    cli.refuses("2 tokens match", "getpub", "-k", f"pkcs11:object=boot?module-path={SOFTHSM}")


@pytest.fixture
def kryoptic_built():
    if not (KRYOPTIC / "debug/libkryoptic_pkcs11.so").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("'tools/run test --all' builds it")


# python-pkcs11 has no names for SLH-DSA. It runs apart, with the OpenSSL that Kryoptic needs.
GENERATE = """
import sys, pkcs11
from pkcs11.attributes import handle_ulong, AttributeMapper
module, pin, parameter_set, key_type, mechanism = *sys.argv[1:3], *map(int, sys.argv[3:])
mapper = AttributeMapper()
mapper.register_handler(pkcs11.Attribute.KEY_TYPE, *handle_ulong)
with pkcs11.lib(module).get_token().open(True, pin, attribute_mapper=mapper) as session:
    public, _ = session.generate_keypair(
        int.__new__(pkcs11.KeyType, key_type), label="boot", id=b"1", store=True,
        mechanism=int.__new__(pkcs11.Mechanism, mechanism), capabilities=pkcs11.MechanismFlag.SIGN,
        public_template={pkcs11.Attribute.PARAMETER_SET: parameter_set},
    )
    open("raw", "wb").write(public[pkcs11.Attribute.VALUE])
"""


def header_numbers():
    (header,) = KRYOPTIC.glob("cargo/registry/src/*/kryoptic-lib-*/src/pkcs11/headers/3.2/pkcs11.h")
    found = re.findall(r"#define (CK\w+) +(0x\w+?)UL", header.read_text())
    return {name: int(value, 16) for name, value in found}


@pytest.mark.slow
@pytest.mark.parametrize("size", ["128f", "128s"])
def test_kryoptic_signs_with_slh_dsa(cli, kryoptic_built, tmp_path, monkeypatch, size):
    module = KRYOPTIC / "debug/libkryoptic_pkcs11.so"
    slot = f'[[slots]]\nslot = 1\ndbtype = "sqlite"\ndbargs = "{tmp_path / "token.sql"}"\n'
    (tmp_path / "token.conf").write_text(slot)
    monkeypatch.setenv("KRYOPTIC_CONF", str(tmp_path / "token.conf"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(OPENSSL / "lib"))
    tool = ("pkcs11-tool", "--module", module, "--so-pin", "security officer")
    run(*tool, "--init-token", "--label", "pq")
    run(*tool, "--init-pin", "--login", "--login-type", "so", "--pin", PIN)
    names = (f"CKP_SLH_DSA_SHA2_{size.upper()}", "CKK_SLH_DSA", "CKM_SLH_DSA_KEY_PAIR_GEN")
    run(sys.executable, "-c", GENERATE, module, PIN, *map(header_numbers().get, names))

    uri = f"pkcs11:token=pq;object=boot?module-path={module}&pin-value={PIN}"
    cli("getpub", "-k", uri, "-o", "public.pem")
    assert merkleboot.public_key("public.pem", "raw") == Path("raw").read_bytes()
    cli(*sign("-k", uri))
    cli("verify", "-k", "public.pem", "out.bin")
    status = merkleboot.key_status(uri)
    assert (status["type"], status["stateless"]) == (f"slh-dsa-sha2-{size}", True)


@pytest.mark.slow
def test_our_own_token_has_the_numbers_of_version_3_2(kryoptic_built):
    assert small_token.NUMBERS.items() <= header_numbers().items()

# SPDX-License-Identifier: Apache-2.0
"""A public key is read in each form that other tools write, or refused for what it is."""

import random
import subprocess
from pathlib import Path

import pyhsslms
import pytest
from asn1crypto import core, parser, pem

import images
import merkleboot
from support import FIXTURES, RAW_OPTIONS

SIGN = ("sign", "--effort", 0, *RAW_OPTIONS)
HSS_OID = "1.2.840.113549.1.9.16.3.17"
SLH_DSA_OID = "2.16.840.1.101.3.4.3.20"
SHA256_OID = "2.16.840.1.101.3.4.2.1"
SEED, ROOT = bytes(range(32)), bytes(range(32, 64))
LMS = bytes.fromhex("0000000500000002") + bytes(16) + ROOT


def sequence(*members):
    return parser.emit(0, 1, 16, b"".join(members))


def octets(data):
    return core.OctetString(data).dump()


def algorithm(oid, *parameters):
    return sequence(core.ObjectIdentifier(oid).dump(), *parameters)


def key_info(oid, bits, *parameters):
    return sequence(algorithm(oid, *parameters), core.OctetBitString(bits).dump())


def spelt_out(last_arc, *numbers, digest=SHA256_OID):
    """Bouncy Castle's XMSS up to 1.64, and in later releases for a height of no standard."""
    version, *numbers = (core.Integer(number).dump() for number in (0, *numbers))
    key = sequence(version, octets(SEED), octets(ROOT))
    parameters = sequence(version, *numbers, algorithm(digest))
    return key_info(f"1.3.6.1.4.1.22554.2.{last_arc}", key, parameters)


def word(number):
    return number.to_bytes(4, "big")


def openssl(words):
    return subprocess.run(["openssl", *words.split()], capture_output=True, check=True).stdout


XMSS, XMSSMT, HSS = word(1) + ROOT + SEED, word(2) + ROOT + SEED, word(2) + LMS
STANDARD = {
    "xmss": key_info("1.3.6.1.5.5.7.6.34", XMSS),
    "xmssmt": key_info("1.3.6.1.5.5.7.6.35", XMSSMT),
    "lms": key_info(HSS_OID, word(1) + LMS),
    "hss": key_info(HSS_OID, HSS),
    # Its seed starts as an OCTET STRING of the rest would.
    "slh-dsa": key_info(SLH_DSA_OID, octets(SEED[:30])),
}
READ = {
    "Bouncy Castle 1.64, XMSS": ("xmss", spelt_out(2, 10)),
    "Bouncy Castle 1.64, XMSS^MT": ("xmssmt", spelt_out(3, 20, 4)),
    "Bouncy Castle 1.83, Botan 2.19": ("xmss", key_info("0.4.0.127.0.15.1.1.13.0", octets(XMSS))),
    "Bouncy Castle 1.83": ("xmssmt", key_info("0.4.0.127.0.15.1.1.14.0", octets(XMSSMT))),
    "Bouncy Castle 1.65, HSS": ("hss", key_info(HSS_OID, octets(word(2) + HSS))),
    "Bouncy Castle 1.78, HSS": ("hss", key_info(HSS_OID, octets(HSS))),
    "Bouncy Castle 1.78, LMS": ("lms", key_info(HSS_OID, octets(word(1) + LMS))),
    "LMS without its count of levels": ("lms", key_info(HSS_OID, LMS)),
    "SLH-DSA": ("slh-dsa", STANDARD["slh-dsa"]),
    "SLH-DSA in a wrapper": ("slh-dsa", key_info(SLH_DSA_OID, octets(octets(SEED[:30])))),
    "raw HSS": ("hss", HSS),
    "raw HSS of one level": ("lms", word(1) + LMS),
    "raw LMS": ("lms", LMS),
}
PRIVATE = sequence(core.Integer(0).dump(), algorithm(SLH_DSA_OID), octets(SEED + ROOT))
PUBLIC_PEM = pem.armor("PUBLIC KEY", STANDARD["lms"])
REFUSED = [
    (spelt_out(2, 4), "standard SHA-256 parameter sets"),
    (spelt_out(2, 10, digest="2.16.840.1.101.3.4.2.11"), "standard SHA-256 parameter sets"),
    (key_info("2.16.840.1.101.3.4.3.26", SEED), "not of SHA2-128s or SHA2-128f"),
    (key_info("2.16.840.1.101.3.4.3.36", SEED), "HashSLH-DSA"),
    (key_info("1.3.9999.6.4.13", SEED), "before FIPS 205"),
    (key_info("1.3.6.1.4.1.25258.1.12.2.1", SEED), "before FIPS 205"),
    (key_info("1.3.6.1.4.1.25258.1.8", XMSS), "Botan before 2.13"),
    (key_info("1.3.6.1.4.1.25258.1.80", XMSS), "1.3.6.1.4.1.25258.1.80, is not supported"),
    (XMSS, "raw"),
    (SEED, "raw"),
    (b"\x30" + SEED[1:], "raw"),
    (HSS + b"\n", "neither"),
    (PRIVATE, "private key"),
    (pem.armor("PRIVATE KEY", PRIVATE), "private key"),
    (pem.armor("OPENSSH PRIVATE KEY", b"openssh-key-v1\0"), "OPENSSH PRIVATE KEY"),
    (algorithm("1.2.840.113549.1.7.2"), "PKCS #7"),
    (PUBLIC_PEM + PUBLIC_PEM[:-30], "cut short"),
    (PUBLIC_PEM.rstrip() + PUBLIC_PEM, "line of its own"),
]


@pytest.mark.parametrize("form", READ)
def test_read(cli, form):
    name, data = READ[form]
    Path("public").write_bytes(data)
    assert cli("getpub", "-k", "public") == pem.armor("PUBLIC KEY", STANDARD[name])


def test_refused_for_what_it_is(cli, subtests):
    for data, cause in REFUSED:
        with subtests.test(cause):
            Path("public").write_bytes(data)
            cli.refuses(cause, "getpub", "-k", "public")
            cli.refuses(cause, "verify", "-k", "public", FIXTURES / "image.bin")


def test_damage_gives_a_key_or_a_refusal(workdir):
    rng, refused = random.Random(1), 0
    for _, data in [*READ.values()] * 100:
        Path("public").write_bytes(images.flip(data, rng.randrange(48), rng.randrange(8)))
        try:
            merkleboot.public_key("public")
        except merkleboot.MerklebootError:
            refused += 1
    assert refused > 300


@pytest.mark.parametrize("levels", [1, 2])
def test_files_in_the_format_of_hash_sigs(cli, levels):
    key = pyhsslms.HssPrivateKey(levels, pyhsslms.lms_sha256_m32_h5, pyhsslms.lmots_sha256_n32_w2)
    Path("key.pub").write_bytes(key.publicKey().serialize())
    Path("app.sig").write_bytes(key.sign(Path("app.bin").read_bytes()))
    cli("verify-blob", "-k", "key.pub", "app.bin", "app.sig")


def test_text_around_a_block(cli):
    Path("public").write_bytes("0 s:CN = Zoë\n".encode("cp1252") + PUBLIC_PEM + b"pub:\n  00:01\n")
    assert cli("getpub", "-k", "public") == PUBLIC_PEM


def test_every_key_in_a_file_counts(cli):
    ours, other, short = (cli("getpub", "-k", name) for name in ("key", "other", "short"))
    Path("stolen").write_bytes(other + short + other)
    cli(*SIGN, "-k", "key", "--revoke", "stolen", "app.bin", "out.bin")
    hashes = [merkleboot.key_status(name)["keyhash"] for name in ("other", "short")]
    assert merkleboot.image_info("out.bin")["revokes"] == hashes

    Path("both").write_bytes(ours + other)
    cli.refuses("not signed by key 2 of both", "verify", "-k", "both", "out.bin")
    cli(*SIGN, "-k", "key", "-k", "other", "app.bin", "out.bin")
    cli("verify", "-k", "both", "out.bin")
    cli.refuses("holds 2 keys", "getpub", "-k", "both")
    cli.refuses("holds 2 keys", "verify-blob", "-k", "both", "app.bin", "out.bin")


def test_a_chain_is_its_first_key_and_a_bundle_is_all(cli):
    new = "-newkey ed25519 -nodes -keyout"
    ca, twin = (openssl(f"req -x509 {new} {name} -subj /CN=ca") for name in ("ca", "twin"))
    Path("ca.crt").write_bytes(ca)
    leaf = openssl(f"req -x509 {new} leaf -subj /CN=boot -CA ca.crt -CAkey ca")
    cli(*SIGN, "-k", "key", "-k", "leaf", "app.bin", "leaf.bin")
    cli(*SIGN, "-k", "key", "-k", "ca", "app.bin", "ca.bin")
    Path("chain").write_bytes(leaf + ca)
    cli("verify", "-k", "chain", "leaf.bin")
    cli.refuses("not signed by chain", "verify", "-k", "chain", "ca.bin")
    Path("bundle").write_bytes(ca + twin)
    cli.refuses("key 2 of bundle", "verify", "-k", "bundle", "ca.bin")

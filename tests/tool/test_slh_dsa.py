# SPDX-License-Identifier: Apache-2.0
"""SLH-DSA keys in the tool, and signatures exchanged with `slh-dsa` and Bouncy Castle."""

import base64
import json
import os
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import slhdsa
from asn1crypto import pem

import images
import merkleboot
from lab.peers import java
from merkleboot import _native
from merkleboot.keystore.keyfile import KeyFile
from merkleboot.schemes.slh_dsa import SlhDsaSigner
from support import FIXTURES, RAW_OPTIONS, release, sql

PARAMETERS = {"128s": slhdsa.sha2_128s, "128f": slhdsa.sha2_128f}
BLOB = FIXTURES / "blob.txt"
each_set = pytest.mark.parametrize("size", PARAMETERS)


def read(path):
    return Path(path).read_bytes()


def fixture_key(size="128f"):
    """A copy of a key that has signed the fixture blob and image."""
    return shutil.copy(FIXTURES / f"slh-dsa-{size}.key", "slh")


def standard_secret(path):
    """The private key as FIPS 205 lays it out."""
    key = KeyFile(Path(path))
    return key.secret + key.public.raw


def our_signature(cli, key, message):
    Path("message").write_bytes(message)
    cli("sign-blob", "-k", key, "message", "signature")
    return read("signature")


def check_theirs(cli, key, message, signature):
    Path("message").write_bytes(message)
    Path("signature").write_bytes(signature)
    cli("verify-blob", "-k", key, "message", "signature")
    cli.refuses("invalid signature", "verify-blob", "-k", key, "app.bin", "signature")


@each_set
def test_format_1_fixtures_still_work(cli, size):
    key, name = fixture_key(size), f"slh-dsa-{size}"
    public, signature = FIXTURES / f"{name}.pem", FIXTURES / f"blob.{name}.sig"
    assert cli("getpub", "-k", key) == read(public)
    assert cli("getpub", "-k", public, "-e", "raw") == read(FIXTURES / f"{name}.pub")
    cli("verify", "-k", public, FIXTURES / f"image.{name}.bin")
    cli("verify-blob", "-k", public, BLOB, signature)
    assert our_signature(cli, key, read(BLOB)) == read(signature)
    assert merkleboot.key_status(key)["used"] == 2
    # Without the log it is signed anew, and meets the stored links.
    sql(key, "DELETE FROM log")
    assert our_signature(cli, key, read(BLOB)) == read(signature)
    assert merkleboot.key_status(key)["used"] == 3


@pytest.mark.slow
@each_set
def test_exchange_with_slh_dsa(cli, size):
    # This builds the top tree, and compares its root with ours.
    theirs = slhdsa.SecretKey.from_digest(standard_secret(fixture_key(size)), PARAMETERS[size])
    assert theirs.sign_pure(read(BLOB)) == read(FIXTURES / f"blob.slh-dsa-{size}.sig")
    theirs.pubkey.to_pkcs("theirs.pem")
    assert read("theirs.pem") == cli("getpub", "-k", "slh")

    cli("keygen", "-k", "new", "-t", f"SLH-DSA-SHA2-{size}")
    cli("getpub", "-k", "new", "-o", "new.pem")
    signature = our_signature(cli, "new", b"for a peer")
    ours = slhdsa.PublicKey.from_pkcs("new.pem")
    assert ours.verify_pure(b"for a peer", signature)
    assert not ours.verify_pure(b"for a peer!", signature)


def test_only_pure_mode_with_an_empty_context_is_accepted(cli):
    pair = slhdsa.KeyPair.gen(slhdsa.sha2_128f)
    pair.pub.to_pkcs("theirs.pem")
    message = read("app.bin")[:32]
    check_theirs(cli, "theirs.pem", message, pair.sign_pure(message, randomize=True))
    for other in (pair.sign(message), pair.sign_hash(message), pair.sign_pure(message, ctx=b"a")):
        Path("signature").write_bytes(other)
        cli.refuses("invalid signature", "verify-blob", "-k", "theirs.pem", "message", "signature")


@pytest.mark.slow
def test_exchange_with_bouncy_castle(cli):
    rng = random.Random(1)
    # Around the lengths at which H_msg and PRF_msg fill a block, or need another for padding.
    lengths = {"128s": [32], "128f": [0, 5, 6, 13, 14, 37, 38, 45, 46, 70001]}
    with java.running(java.SLH_DSA_PEER) as ask:
        for size in PARAMETERS:
            name, key = f"slh-dsa-sha2-{size}", fixture_key(size)
            _, _, der = pem.unarmor(cli("getpub", "-k", key))
            for message in (read(BLOB), *map(rng.randbytes, lengths[size])):
                signature = our_signature(cli, key, message)
                assert ask("sign", name, standard_secret(key), message)[0] == signature.hex()
                assert ask("verify", der, message, signature) == ["true"]
                assert ask("verify", der, message + b"!", signature) == ["false"]
            (_, digest), _, (_, signature) = images.split(
                read(FIXTURES / f"image.slh-dsa-{size}.bin")
            )[1]
            assert ask("verify", der, digest, signature) == ["true"]

            der, signature = map(bytes.fromhex, ask("fresh", name, b"from a peer"))
            Path("theirs.der").write_bytes(der)
            check_theirs(cli, "theirs.der", b"from a peer", signature)


@pytest.mark.parametrize(("size", "oid"), [("128s", "14"), ("128f", "15")])
def test_public_keys_have_the_standard_oids(cli, size, oid):
    prefix = bytes.fromhex(f"3030300b06096086480165030403{oid}032100")
    # The second starts like an OCTET STRING, in which old XMSS keys were wrapped.
    for raw in (bytes(range(32)), b"\x04\x1e" + bytes(30)):
        Path("public.der").write_bytes(prefix + raw)
        assert cli("getpub", "-k", "public.der", "-e", "raw") == raw
        assert pem.unarmor(cli("getpub", "-k", "public.der"))[2] == prefix + raw
    assert f"mkb_slh_dsa_{size}\n".encode() in cli("getpub", "-k", "public.der", "-e", "lang-c")


@pytest.mark.parametrize(("size", "length"), [("128s", 7856), ("128f", 17088)])
def test_an_image_gets_one_signature_whatever_the_effort(cli, size, length):
    key = fixture_key(size)
    cli("sign", "-k", "key", "--effort", 1, "-k", key, *RAW_OPTIONS, "app.bin", "both.bin")
    cli("verify", "-k", "key", "-k", key, "both.bin")
    assert cli.run("sign", "-k", key, *RAW_OPTIONS, "app.bin", "one.bin").err == ""
    kind, signature = images.split(read("one.bin"))[1][-1]
    assert (kind, len(signature)) == (0x4DA4, length)
    assert images.split(read("both.bin"))[1][-1] == (kind, signature)

    status = json.loads(cli("status", "-k", key, "--json"))
    assert (status["stateless"], status["used"], status["remaining"]) == (True, 3, 2**64 - 3)
    assert json.loads(cli("dumpinfo", "one.bin", "--json"))["signatures"] == [
        {"type": status["type"], "keyhash": status["keyhash"], "index": None, "counter": None}
    ]
    assert status["type"] == f"slh-dsa-sha2-{size}"
    Path("bad.bin").write_bytes(images.flip(read("one.bin"), -1))
    cli.refuses("invalid signature", "verify", "-k", key, "bad.bin")
    cli.refuses("does not fit", "sign", "-k", key, *RAW_OPTIONS, "-S", 0x2000, "app.bin", "new.bin")


def test_any_copy_signs_and_none_is_stale(cli):
    key = fixture_key()
    shutil.copy(key, "copy")
    Path("out").mkdir()
    release(cli, key, "out/1.bin")
    release(cli, key, "out/2.bin")
    release(cli, "copy", "out/3.bin", "--after", "out/2.bin")
    assert our_signature(cli, key, b"same") == our_signature(cli, "copy", b"same")
    assert not merkleboot.key_status("copy")["stale"]
    assert not any(Path(os.environ["XDG_STATE_HOME"]).iterdir())
    assert merkleboot.audit("out") == {"images": 3, "signatures": 3, "skipped": [], "repeats": []}
    cli.refuses("has no indices", "advance", "-k", key, "--to", 9)
    cli.refuses("has no indices", "split", "-k", key, "-n", 1, "part")


def test_its_signature_does_not_vouch_for_a_stateful_key(cli):
    key = fixture_key()
    release(cli, key, "last.bin")
    command = ("sign", "-k", "key", "-k", key, "--after", "last.bin", *RAW_OPTIONS)
    cli.refuses("not signed by key,", *command, "app.bin", "out.bin")


def test_signers_share_a_file(cli):
    key = fixture_key()

    def sign(number):
        Path(f"{number}").write_text(f"message {number}")
        merkleboot.sign_blob(key, f"{number}", f"{number}.sig")
        merkleboot.verify_blob(key, f"{number}", f"{number}.sig")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(sign, range(8)))
    assert [(e["index"], e["signed"]) for e in merkleboot.key_log(key)] == [
        (index, True) for index in range(10)
    ]


def test_a_passphrase_guards_the_seeds(cli, monkeypatch):
    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", "right")
    cli("keygen", "-k", "slh", "-t", "slh-dsa-sha2-128f", "-p")
    release(cli, "slh", "out.bin")
    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", "wrong")
    cli.refuses("passphrase", "sign-blob", "-k", "slh", "app.bin", "signature")


def test_an_outside_signature_can_be_attached(cli):
    pair = slhdsa.KeyPair.gen(slhdsa.sha2_128f)
    pair.pub.to_pkcs("hsm.pem")
    cli("sign", *RAW_OPTIONS, "-k", "hsm.pem", "--vector-to-sign", "digest", "app.bin", "digest")
    Path("signature").write_bytes(base64.b64encode(pair.sign_pure(read("digest"), randomize=True)))
    attach = ("--fix-sig", "signature", "--fix-sig-pubkey", "hsm.pem")
    cli("sign", *RAW_OPTIONS, *attach, "app.bin", "out.bin")
    cli("verify", "-k", "hsm.pem", "out.bin")


@pytest.mark.parametrize(("size", "layers", "width"), [("128s", 7, 512), ("128f", 22, 8)])
def test_each_tree_is_built_once_and_the_top_one_not_at_all(cli, monkeypatch, size, layers, width):
    built, leaves = [], SlhDsaSigner.leaves

    def counted(self, tree, first, count):
        built.extend([tree.layer] * count)
        return leaves(self, tree, first, count)

    monkeypatch.setattr(SlhDsaSigner, "leaves", counted)
    our_signature(cli, fixture_key(size), b"new")
    assert Counter(built) == dict.fromkeys(range(layers - 1), width)


def test_the_portable_hash_gives_the_same_signature(cli):
    sql(fixture_key(), "DELETE FROM log")
    try:
        assert _native.select_sha256(False) == "portable"
        assert our_signature(cli, "slh", read(BLOB)) == read(FIXTURES / "blob.slh-dsa-128f.sig")
    finally:
        _native.select_sha256(True)


@pytest.mark.parametrize(
    ("cause", "damage"),
    [
        ("tree cache", "UPDATE tree SET nodes = zeroblob(length(nodes)) WHERE height = 0"),
        ("tree cache", "UPDATE tree SET nodes = zeroblob(length(nodes)) WHERE height = 2"),
        ("tree cache", "DELETE FROM tree WHERE height = 1"),
        ("checksum", "UPDATE link SET signature = zeroblob(length(signature))"),
    ],
)
def test_a_damaged_file_releases_nothing(cli, cause, damage):
    sql(fixture_key(), "DELETE FROM log")
    sql("slh", damage)
    cli.refuses(cause, "sign-blob", "-k", "slh", BLOB, "signature")


@pytest.mark.parametrize(
    ("cause", "function"),
    [("came out differently", "slh_dsa_leaves"), ("does not verify", "slh_dsa_sign_root")],
)
def test_a_fault_while_signing_releases_nothing(cli, monkeypatch, cause, function):
    """A wrong leaf beside the one that signs leaves the signature valid, but over another root."""
    sql(fixture_key(), "DELETE FROM log")
    sound = getattr(_native, function)
    _, _, signing_leaf, _ = _native.slh_dsa_choose(
        (KeyFile(Path("slh")).public.handle, standard_secret("slh")[:32]), read(BLOB)
    )

    def faulty(signer, tree, *arguments):
        nodes = sound(signer, tree, *arguments)
        return images.flip(nodes, 16 * (signing_leaf ^ 1)) if tree.layer == 0 else nodes

    with monkeypatch.context() as patch:
        patch.setattr(_native, function, faulty)
        cli.refuses(cause, "sign-blob", "-k", "slh", BLOB, "signature")
    assert our_signature(cli, "slh", read(BLOB)) == read(FIXTURES / "blob.slh-dsa-128f.sig")


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("leaves", (1, 8)),
        ("leaves", (-1, 1)),
        ("parents", (3, 0, bytes(32))),
        ("parents", (0, 0, bytes(48))),
        ("parents", (2, 0, bytes(64))),
        ("sign_root", (8, bytes(16))),
        ("sign_root", (0, bytes(15))),
        ("fors_tree", (0, 33 << 6)),
        ("fors_key", (0, bytes(16 * 32))),
    ],
)
def test_the_extension_checks_its_arguments(workdir, function, arguments):
    key = KeyFile(Path(fixture_key()))
    with pytest.raises(ValueError, match=r"range|not"):
        getattr(_native, f"slh_dsa_{function}")((key.public.handle, key.secret), (0, 0), *arguments)

# SPDX-License-Identifier: Apache-2.0
"""Signatures exchanged both ways with pyhsslms and Bouncy Castle, through the command line."""

import random
import struct
from itertools import product
from pathlib import Path

import pyhsslms
import pytest
from asn1crypto import core, parser, pem

import bouncy_castle
import images
import merkleboot
import samples
import xmss_model
from lab.peers import java
from support import FIXTURES, RAW_OPTIONS, set_next_index

MESSAGE = b"a message for a peer"
ONE_LEVEL = struct.pack(">I", 1)
# RFC 9802.
OIDS = {
    "xmss": "1.3.6.1.5.5.7.6.34",
    "xmssmt": "1.3.6.1.5.5.7.6.35",
    "hss": "1.2.840.113549.1.9.16.3.17",
}
LMS_LEAVES = {
    **{f"lms-sha256_m{n}_h5_w{w}": [0, 21, 31] for n, w in product((32, 24), (1, 2, 4, 8))},
    "lms-sha256_m32_h10_w4": [511, 512, 1023],
    "lms-sha256_m24_h15_w1": [1023, 1024, 32767],
}


def words(*numbers):
    return struct.pack(f">{len(numbers)}I", *numbers)


def our_blobs(cli, name, indices):
    """Return (scheme, key, message, signature) for each index of a new key."""
    key = name.replace("/", "-")
    cli("keygen", "-k", key, "-t", name)
    scheme, raw = name.split("-")[0], cli("getpub", "-k", key, "-e", "raw")
    found = []
    for index in indices:
        message = f"index {index}".encode()
        Path("message").write_bytes(message)
        set_next_index(key, index)
        cli("sign-blob", "-k", key, "message", "signature")
        signature = Path("signature").read_bytes()
        assert index_of("hss" if scheme == "lms" else scheme, raw, signature) == index
        found.append(
            ("hss", ONE_LEVEL + raw, message, signature)
            if scheme == "lms"
            else (scheme, raw, message, signature)
        )
    return found


def index_of(scheme, key, signature):
    if scheme == "xmssmt":
        return int.from_bytes(signature[: (3, 3, 5, 5, 5, 8, 8, 8)[key[3] % 32 - 1]], "big")
    if scheme != "hss":
        return int.from_bytes(signature[:4], "big")
    parsed, index = pyhsslms.HssSignature.deserialize(signature), 0
    for level in (*parsed.sig, parsed.lms_sig):
        index = index << len(level.path) | level.q
    return index


def our_rapid(cli, name):
    """Return the same for an image's signature: bare LMS, or XMSS with its counter moved."""
    scheme = name.split("-")[0]
    cli("keygen", "-k", scheme, "-t", name)
    set_next_index(scheme, 9)
    cli("sign", "-k", scheme, "--effort", 12, *RAW_OPTIONS, "app.bin", "out.bin")
    (_, message), _, (_, signature) = images.split(Path("out.bin").read_bytes())[1]
    if scheme != "lms":
        message, signature = message + signature[-8:], signature[:-8]
    return scheme, cli("getpub", "-k", scheme, "-e", "raw"), message, signature


def check_theirs(cli, scheme, key, signatures):
    if scheme == "lms":
        scheme, key = "hss", ONE_LEVEL + key
    algorithm = parser.emit(0, 1, 16, core.ObjectIdentifier(OIDS[scheme]).dump())
    info = parser.emit(0, 1, 16, algorithm + core.OctetBitString(key).dump())
    Path("peer.pem").write_bytes(pem.armor("PUBLIC KEY", info))
    Path("message").write_bytes(MESSAGE)
    assert signatures
    for signature in signatures:
        Path("signature").write_bytes(signature)
        cli("verify-blob", "-k", "peer.pem", "message", "signature")
        cli.refuses("invalid signature", "verify-blob", "-k", "peer.pem", "app.bin", "signature")


def with_other_messages(cases):
    return cases + [(scheme, key, message + b"!", sig) for scheme, key, message, sig in cases]


@pytest.mark.slow
def test_both_peers_verify_our_lms(cli):
    ours = [case for name, leaves in LMS_LEAVES.items() for case in our_blobs(cli, name, leaves)]
    ours.append(our_rapid(cli, "lms-sha256_m24_h5_w2"))
    expected = [True] * len(ours) + [False] * len(ours)
    assert bouncy_castle.verify(with_other_messages(ours)) == expected
    classes = {"hss": pyhsslms.HssPublicKey, "lms": pyhsslms.LmsPublicKey}
    assert [
        classes[scheme].deserialize(key).verify(message, signature)
        for scheme, key, message, signature in with_other_messages(ours)
    ] == expected


@pytest.mark.slow
def test_bouncy_castle_verifies_our_xmss_and_xmssmt(cli):
    indices = {
        "xmss-sha2_10_256": [1, 682, 1023],
        "xmssmt-sha2_20/2_256": [1023, 1024],
        "xmssmt-sha2_20/4_256": [0, 31, 32, 1023, 1024, 2**15 - 1, 2**15, 2**20 - 1],
        "xmssmt-sha2_40/8_256": [2**32 - 1, 2**32],
        "xmssmt-sha2_60/12_256": [2**37 - 1, 2**37, 2**60 - 1],
    }
    ours = [case for name, chosen in indices.items() for case in our_blobs(cli, name, chosen)]
    ours += [our_rapid(cli, name) for name in ("xmss-sha2_10_256", "xmssmt-sha2_20/4_256")]
    assert bouncy_castle.verify(with_other_messages(ours)) == [True] * 20 + [False] * 20


@pytest.mark.slow
def test_bouncy_castle_differs_at_n_24_only_in_its_prefix(vectors, monkeypatch):
    """It pads a hash's domain to 24 bytes, not SP 800-208's 4, and so refuses the public vectors.

    The product accepts the model's signatures; with that one change, Bouncy Castle does too.
    """
    standard = samples.public(vectors)["XMSS-SHA2_10_192"]
    monkeypatch.setitem(xmss_model.PREFIX_SIZES, 24, 24)
    changed = [
        samples.invent(random.Random(1), scheme, code, (1 << height * layers) // 3, MESSAGE)
        for scheme, types in xmss_model.TYPES.items()
        for code, (n, height, layers) in types.items()
        if n == 24
    ]
    assert bouncy_castle.verify([standard, *changed]) == [False] + [True] * 11


def test_we_read_the_public_keys_that_bouncy_castle_writes(workdir):
    with java.running(bouncy_castle.PEER) as ask:
        for name in ("xmss-256", "xmssmt", "lms", "hss"):
            ours = FIXTURES / f"{name}.pem"
            (der,) = ask("encode", name.split("-")[0], merkleboot.public_key(ours, "raw"))
            Path("theirs").write_bytes(bytes.fromhex(der))
            assert merkleboot.public_key("theirs") == ours.read_bytes()


@pytest.mark.slow
def test_we_verify_bouncy_castles_signatures(cli):
    requests = [
        *(("lms", words(5 if ots < 5 else 10, ots), [1, 31]) for ots in range(1, 9)),
        ("hss", words(5, 3, 5, 2), [0, 31, 32, 1023]),
        ("hss", words(10, 7, 11, 5, 10, 6), [32767, 32768]),
        ("xmss", words(0x01), [1, 127, 128]),
        ("xmssmt", words(0x02), [1, 31, 32, 1023, 1024]),
    ]
    made = bouncy_castle.sign([(s, types, MESSAGE, indices) for s, types, indices in requests])
    for (scheme, _, indices), (key, signatures) in zip(requests, made, strict=True):
        assert [index_of(scheme, key, signature) for signature in signatures] == indices
        check_theirs(cli, scheme, key, signatures)


@pytest.mark.parametrize(
    ("levels", "tree", "one_time", "indices"),
    [
        *((1, 5 if one_time < 5 else 10, one_time, [1, 31]) for one_time in range(1, 9)),
        (2, 5, 3, [0, 31, 32]),
        (3, 10, 6, [31, 32, 1023, 1024]),
    ],
)
def test_we_verify_pyhsslms_signatures(cli, levels, tree, one_time, indices):
    key = pyhsslms.HssPrivateKey(levels, words(tree), words(one_time))
    signatures = [key.sign(MESSAGE) for _ in range(indices[-1] + 1)]
    public, chosen = key.publicKey().serialize(), [signatures[index] for index in indices]
    assert [index_of("hss", public, signature) for signature in chosen] == indices
    check_theirs(cli, "hss", public, chosen)

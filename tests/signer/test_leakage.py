# SPDX-License-Identifier: Apache-2.0
"""The bounded-leakage engine on the host and AVR, and the bounds of docs/internals/leakage.md."""

import random
import struct
import subprocess

import pytest

import backends
import mss_model
from backends import KEY, OK, SIGNATURE
from lab import cases, leakage, mss, signer_host
from lab.mss import Type, command, values
from signer_rig import SOURCES, geometry
from support import FIXTURES, INSTRUMENT

BLANK, STATE, SPACE, OCCUPIED, UNMOUNTED, EXHAUSTED = 32, 33, 35, 36, 37, 39
SEED = bytes(range(16))
SMALL = Type(20, 4, 2, 2)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return mss.Host(tmp_path_factory.mktemp("mss"), flags=INSTRUMENT)


@pytest.fixture(scope="module")
def avr(tmp_path_factory):
    return mss.Avr(tmp_path_factory.mktemp("mss-avr"))


def results(answers):
    return [answer.result for answer in answers]


def life(host, key_type, messages):
    """Return the public key, the new key's partition, and the signatures."""
    signing = (command("s", message) for message in messages)
    return values(host.run([command("g", key_type, SEED), b"k", b"d", *signing]))[1:]


@pytest.mark.parametrize(
    "key_type", [Type(20, 5, 3, 2), Type(32, 2, 2, 2), Type(32, 2, 2, 3), Type(20, 3, 3, 4)]
)
def test_signatures_equal_the_models_and_verify(host, key_type):
    model = mss_model.Key(key_type, SEED)
    # Their lengths go through each case of the padding.
    messages = [bytes(range(3 * index)) for index in range(2**key_type.height)]
    key, _, *signatures = life(host, key_type, messages)
    assert key == model.public
    assert signatures == [model.sign(*numbered) for numbered in enumerate(messages)]
    checks = [command("v", key, *pair) for pair in zip(messages, signatures, strict=True)]
    assert set(results(host.run(checks))) == {OK}


@pytest.mark.parametrize(
    ("height", "k", "width", "sizes"),
    [
        (16, 2, 2, (2640, 1680)),
        (16, 2, 4, (1584, 1008)),
        (20, 4, 2, (2768, 1760)),
        (20, 4, 4, (1712, 1088)),
    ],
)
def test_sizes_are_the_papers_table_5_and_the_index(host, height, k, width, sizes):
    for digest_size, size in zip((32, 20), sizes, strict=True):
        (answer,) = values(host.run([command("z", Type(digest_size, height, k, width))]))
        assert struct.unpack(">3I", answer)[1:] == (4 + size, 4 + digest_size)


def test_any_change_is_refused(host):
    key, _, signature = life(host, SMALL, [b"text"])

    def flips(data):
        return [data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :] for i in range(len(data))]

    forged = [*flips(signature), signature[:-1], signature + b"\0", b""]
    checks = [command("v", key, b"text", each) for each in forged]
    checks += [command("v", key, each, signature) for each in (*flips(b"text"), b"text\0", b"")]
    checks += [command("v", each, b"text", signature) for each in flips(key)[4:]]
    assert set(results(host.run(checks))) == {SIGNATURE}

    malformed = [b"", key[:3], key[:-1], key + b"\0", b"\1" + key[1:]]
    malformed += [key[:2] + bytes(shape) + key[4:] for shape in ((1, 2), (21, 2), (4, 1), (4, 5))]
    checks = [command("v", each, b"text", signature) for each in malformed]
    assert set(results(host.run(checks))) == {KEY}


def test_refusals(host):
    sign, mount, tiny = command("s", b""), command("m", b""), Type(20, 2, 2, 2)
    wrong = [(16, 4, 2, 2), (20, 4, 3, 2), (20, 4, 0, 2), (20, 4, 6, 2), (20, 22, 2, 2)]
    script = [
        *((sign, UNMOUNTED), (b"k", UNMOUNTED), (mount, BLANK)),
        *((command("g", Type(*each), SEED), KEY) for each in wrong),
        (command("g", Type(32, 16, 2, 2), SEED), SPACE),
        *((command("g", tiny, SEED), result) for result in (OK, OCCUPIED)),
        *[(sign, OK), (mount, OK)] * 4,
        *((sign, EXHAUSTED), (command("m", bytes(6144)), STATE), (sign, UNMOUNTED)),
    ]
    commands, expected = zip(*script, strict=True)
    assert results(host.run(commands)) == list(expected)


def test_a_used_seed_leaves_the_flash_within_a_lap(host):
    seeds, commands = [SEED], [command("g", Type(20, 6, 2, 2), SEED)]
    for _ in range(64):
        seeds.append(mss_model.aes(int.from_bytes(seeds[-1], "big"), 0).to_bytes(16, "big"))
        commands += [command("s", b""), b"d"]
    for used, partition in enumerate(values(host.run(commands))[2::2], 1):
        oldest = min(index for index, seed in enumerate(seeds) if seed in partition)
        assert oldest == max(0, used - 2)


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    sources = [SOURCES / "mss_faults.c", SOURCES / "nor.c", *mss.SOURCES]
    program = tmp_path_factory.mktemp("mss-faults") / "faults"
    return signer_host.build(program, [*INSTRUMENT, "-DMKB_AES_MBEDTLS", *sources, "-lmbedcrypto"])


@pytest.mark.parametrize(
    ("scenario", "ecc", "least"),
    [
        ("power-cut", False, 500),
        ("power-cut", True, 500),
        ("lost-sector", False, 16 * 7),
        ("failing-sector", False, 16 * 7),
        ("aes", False, 300),
        ("callbacks", False, 32),
    ],
)
def test_no_failure_repeats_an_index(faults, scenario, ecc, least):
    assert int(subprocess.check_output([faults, scenario, geometry(1024, 7, ecc=ecc)])) >= least


def test_avr_aes_equals_mbed_tls_in_constant_time(host, avr):
    rng = random.Random(0)
    work = [command("a", rng.randbytes(16), rng.randbytes(16 + i % 2 * 16)) for i in range(100)]
    answers, calls = avr.run(work, "mkb_aes_avr")
    assert values(answers) == values(host.run(work))
    assert len(set(calls[::2])) == len(set(calls[1::2])) == 1


@pytest.mark.slow
@pytest.mark.parametrize("key_type", [SMALL, Type(32, 2, 2, 4)])
def test_avr_signs_and_verifies_as_the_host_does(host, avr, key_type):
    messages = [b"%d" % index for index in range(2**key_type.height)]
    key, partition, *signatures = life(host, key_type, messages)
    answers, _ = avr.run([command("m", partition), *(command("s", m) for m in messages)])
    assert values(answers)[1:] == signatures
    checks = [command("v", key, message, signatures[1]) for message in messages[:2]]
    assert results(avr.run(checks)[0]) == [SIGNATURE, OK]


@pytest.mark.slow
def test_avr_generates_the_hosts_key(host, avr):
    work = [command("g", Type(20, 2, 2, 2), SEED), b"d"]
    assert values(avr.run(work)[0]) == values(host.run(work))


def test_version_1_partition_goes_on_as_it_always_did(host):
    """The fixture has made five signatures."""
    stored = (FIXTURES / "mss-partition.bin").read_bytes()
    _, key, signature = values(host.run([command("m", stored), b"k", command("s", b"text")]))
    model = mss_model.Key(SMALL, SEED)
    assert (key, signature) == (model.public, model.sign(5, b"text"))


def test_never_a_boot_key(host, cli):
    key, _, signature = life(host, SMALL, [bytes(32)])
    work = [cases.verify(key, bytes(32), signature, scheme=scheme) for scheme in cases.SCHEMES]
    assert set(backends.results(work)) == {KEY}
    cli.refuses("unknown key type", "keygen", "-k", "new", "-t", SMALL.name, status=2)


@pytest.mark.slow
@pytest.mark.parametrize(("traversal", "total", "most"), [("bds", 3586, 8), ("balanced", 1921, 4)])
def test_engine_touches_secrets_as_often_as_the_paper_says(tmp_path, traversal, total, most):
    """Key generation and signing add a pass each to Table 2 of Eisenbarth et al."""
    touches = leakage.of_engine(mss.Host(tmp_path, traversal), Type(20, 10, 2, 2))
    assert (sum(touches.keys), max(touches.keys)) == (total + 2 * 1024, most + 2)
    assert max(touches.seeds) == most + 2 + 8


@pytest.mark.slow
@pytest.mark.parametrize(("traversal", "total", "most"), [("bds", 2946, 6), ("balanced", 1697, 3)])
def test_gmss_touches_secrets_within_its_bounds(tmp_path, traversal, total, most):
    program = signer_host.build_life(tmp_path, traversal)
    top, *whole = leakage.of_gmss(program, "gmss-m24-h10w1-h2w1", 4096)
    assert (sum(top.keys), max(top.keys)) == (total + 2 * 1024, most + 2)
    assert max(top.seeds) == most + 6 + 3
    # Key generation builds the first two, and writes no notes.
    most_uses = [(max(tree.keys), max(tree.seeds)) for tree in whole[:1024]]
    assert most_uses == [(2, 4)] * 2 + [(2, 5)] * 1022

    (bottom,) = leakage.of_gmss(program, "gmss-m24-h10w1", 1024)
    assert sum(bottom.keys) == total + 2 * 1024 + 512
    assert max(bottom.keys) <= most + 3
    assert max(bottom.seeds) == most + 6 + 4

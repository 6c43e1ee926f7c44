# SPDX-License-Identifier: Apache-2.0
"""The same cases on every SHA-256 back end and CPU."""

import hashlib
import random
import subprocess
from collections import Counter
from itertools import combinations

import pytest

import images
import samples
from backends import EVERY, FIRMWARE, HASH, KERNELS, OK, SIGNATURE, Program, built
from lab import ROOT, cases, firmware
from lab.cases import Verdict
from lab.sources import c_files

EMULATED = (*FIRMWARE, *KERNELS, "armv8")
RNG = random.Random(2)
MESSAGES = [RNG.randbytes(size) for size in (*range(200), 1000, 4096, 70001)]
PIECES = [RNG.choice([1, 3, 63, 64, 65, 129, 1 << 20]) for _ in MESSAGES]


def spoilt(signed, every):
    """Derive invalid cases. Those that take a whole verification, only from one in `every`."""
    for number, (name, good) in enumerate(signed.items()):
        rng = random.Random(name)
        if number % every == 0:
            at = rng.randrange(len(good.signature))
            yield f"{name}, byte {at}", good.case(signature=images.flip(good.signature, at))
            yield f"{name}, other message", good.case(message=good.message + b"\0")
            yield f"{name}, shorter", good.case(signature=good.signature[:-1])
            yield f"{name}, longer", good.case(signature=good.signature + b"\0")


def image_cases():
    for scheme in (*samples.SCHEMES, *samples.SLH_DSA):
        key, image = samples.image(scheme)
        yield "images", scheme, cases.verify_image(key, image, scheme=scheme)
    key, image = samples.image("lms")
    for name, forged in images.forgeries(image, samples.image("lms", seed=3)[1]).items():
        yield "forgeries", name, cases.verify_image(key, forged, scheme="lms")


def run_all(backend, work):
    """Return lines by group and name. Renode is slow to start, so all cases go in at once."""
    found = {}
    lines = built(backend).run([case for _, _, case in work])
    for (group, name, _), line in zip(work, lines, strict=True):
        found.setdefault(group, {})[name] = line if group == "sha256" else Verdict.parse(line)
    return found


def signature_cases(group, signed, spoil_every):
    yield from ((group, name, good.case()) for name, good in signed.items())
    yield from (("spoilt", *case) for case in spoilt(signed, spoil_every))


@pytest.fixture(scope="module", params=EVERY)
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def answers(backend):
    stateless = {scheme: samples.slh_dsa(scheme) for scheme in samples.SLH_DSA}
    work = [
        *(("sha256", m, cases.sha256(m, size)) for m, size in zip(MESSAGES, PIECES, strict=True)),
        *signature_cases("invented", samples.every_type(), 16 if backend in EMULATED else 1),
        *signature_cases("stateless", stateless, 2 if backend in EMULATED else 1),
        *image_cases(),
    ]
    return run_all(backend, work)


def stack_outside_limit(backend, verdicts):
    # Only microcontrollers measure it.
    allowed = range(256, 1025) if backend in (*FIRMWARE, *KERNELS) else [0]
    return {name: found.stack for name, found in verdicts.items() if found.stack not in allowed}


def other_than(result, verdicts):
    assert verdicts
    return {name: verdict.result for name, verdict in verdicts.items() if verdict.result != result}


def test_sha256_matches_hashlib(answers):
    assert answers["sha256"] == {m: hashlib.sha256(m).hexdigest() for m in MESSAGES}


def test_public_vectors_are_valid_until_spoilt(backend, vectors):
    work = signature_cases("public", samples.public(vectors), 16 if backend in EMULATED else 1)
    found = run_all(backend, list(work))
    assert other_than(OK, found["public"]) == {}
    assert other_than(SIGNATURE, found["spoilt"]) == {}
    assert stack_outside_limit(backend, found["public"]) == {}


def test_the_models_signatures_of_every_type_are_valid(answers):
    assert other_than(OK, answers["invented"]) == {}


def test_slh_dsa_signatures_are_valid(answers):
    assert other_than(OK, answers["stateless"]) == {}


def test_spoilt_signatures_are_invalid(answers):
    assert other_than(SIGNATURE, answers["spoilt"]) == {}


def test_images_pass_and_forgeries_do_not(answers):
    assert other_than(OK, answers["images"]) == {}
    assert other_than(OK, answers["forgeries"]).keys() == answers["forgeries"].keys()


def test_verifying_takes_at_most_1_kib_of_stack(backend, answers):
    assert stack_outside_limit(backend, answers["invented"] | answers["stateless"]) == {}


def test_no_public_vector_is_left_out(vectors):
    schemes = Counter(signed.scheme for signed in samples.public(vectors).values())
    assert schemes == {"xmss": 18 + 6, "xmssmt": 8, "lms": 40 + 2, "hss": 3 + 16}
    # Botan's third file has seeds, which test_signer.py reads.
    files = Counter(path.suffix for path in vectors.glob("*/*") if path.stem != "LICENSE")
    assert files == {".vec": 3, ".rsp": 6 + 8 + 2 + 16, ".bin": 3 * 40}


@pytest.mark.slow
def test_arm64_runs_its_sha_instructions():
    built("armv8").run([])
    assert built("armv8").errors == "armv8-sha2\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "function"),
    [
        *((name, "psa_hash_update") for name in ("psa", "psa-3.6", "psa-4")),
        ("mbedtls", "mbedtls_sha256_update_ret"),
    ],
)
def test_each_failed_hash_is_a_refusal(monkeypatch, name, function):
    fault = [ROOT / "tests/core/c/failing_hash.c", f"-DFUNCTION={function}"]
    program = Program(name, libraries=[*fault, f"-Wl,--wrap={function}"])

    def result(case, failing_call):
        monkeypatch.setenv("FAIL_AT", str(failing_call))
        return program.results([case])[0]

    for scheme in (*samples.SCHEMES, "slh_dsa_128s"):
        case = cases.verify_image(*samples.image(scheme), scheme=scheme)
        # Bisect for the last call, so that the tree's path gets its failures too.
        last, beyond = 0, 1 << 16
        assert result(case, beyond) == OK
        while last + 1 < beyond:
            middle = (last + beyond) // 2
            last, beyond = (last, middle) if result(case, middle) == OK else (middle, beyond)
        calls = [*range(24), *range(24, last, last // 8), *range(last - 6, last + 1)]
        assert last > 300
        assert {result(case, call) for call in calls} == {HASH}, scheme


def test_two_back_ends_at_once_stop_the_build():
    def errors(*names):
        flags = [*firmware.INCLUDES, *(f"-DMKB_SHA256_{name}" for name in names)]
        command = ["gcc", "-E", *flags, firmware.CORE / "hash/sha256.c"]
        return subprocess.run(command, capture_output=True, text=True).stderr

    names = ("CORTEX_M", "ARMV6_M", "RV32", "AVR", "MSP430", "HOST", "MBEDTLS", "PSA")
    assert [errors(name) for name in names] == [""] * len(names)
    for pair in combinations(names, 2):
        assert '#error "define at most one SHA-256 back end' in errors(*pair)


@pytest.mark.parametrize("target", ["msp430", "thumbv6m-none-eabi", "riscv32"])
def test_core_is_freestanding_c99_without_variables(tmp_path, target):
    """The first target's int has 16 bits."""
    sources = sorted({*c_files("verify", "image", "signer", "host", "mss")})
    strict = ["-Wall", "-Wextra", "-Wconversion", "-Wvla", "-pedantic", "-Werror"]
    subprocess.run(
        [
            *("clang", f"--target={target}", "-std=c99", "-ffreestanding", "-nostdlibinc", "-Os"),
            *(*strict, *firmware.INCLUDES, "-c", *sources),
        ],
        cwd=tmp_path,
        check=True,
    )
    table = subprocess.run(["nm", *tmp_path.glob("*.o")], capture_output=True, text=True).stdout
    symbols = [line.split()[-2:] for line in table.splitlines() if " " in line.strip()]
    assert ["T", "mkb_verify"] in symbols
    assert [name for kind, name in symbols if kind in "bBdDsSC"] == []
    needed = {name for kind, name in symbols if kind == "U"}
    assert {name for name in needed if not name.startswith(("mkb_", "__", "mem"))} == set()

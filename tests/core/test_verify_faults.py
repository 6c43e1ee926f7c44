# SPDX-License-Identifier: Apache-2.0
"""Each scheme on our compression function and on a library's hash, with and without faults."""

import subprocess
from functools import cache, partial

import pytest

import images
import samples
from backends import OK, SIGNATURE, Program, built, program
from lab import ROOT, cases

SOURCES = ROOT / "tests/core/c"
each_back_end = pytest.mark.parametrize("backend", ["host", "mbedtls"])


def sample(scheme):
    return samples.slh_dsa(scheme) if scheme in samples.SLH_DSA else samples.quick(scheme)


def wrapped(backend, source, *functions):
    return Program(backend, [SOURCES / source], [f"-Wl,--wrap=mkb_{name}" for name in functions])


@cache
def with_faults(backend):
    return wrapped(backend, "with_faults.c", "verify", "sha256_final", "is_ok", "confirm_root")


@cache
def with_heads():
    return wrapped("host", "heads.c", "sha256_start", "sha256_resume", "sha256_end_96")


@pytest.mark.parametrize("backend", [with_heads, partial(built, "mbedtls")], ids=["own", "library"])
@pytest.mark.parametrize("scheme", [*samples.SCHEMES, *samples.SLH_DSA])
def test_every_type_is_valid(backend, scheme):
    every = [*samples.every_type().values(), *map(samples.slh_dsa, samples.SLH_DSA)]
    work = [signed.case() for signed in every if signed.scheme == scheme]
    assert set(backend().results(work)) == {OK}


@each_back_end
@pytest.mark.parametrize("scheme", [*samples.SCHEMES, "slh_dsa_128s"])
def test_a_failed_hash_is_never_taken_for_a_good_one(backend, scheme):
    assert with_faults(backend).results([sample(scheme).case(cases.UNCHECKED)]) == [OK]


@pytest.mark.parametrize("scheme", [*samples.SCHEMES, "slh_dsa_128s"])
def test_one_glitch_does_not_pass_a_forgery(scheme):
    """In HSS, the changed byte is in a link."""
    good = sample(scheme)
    forged = good.case(cases.UNCHECKED, signature=images.flip(good.signature, 100))
    assert with_faults("host").results([forged]) == [SIGNATURE]


def test_parts_under_the_sanitizers():
    subprocess.run([program("portable", [SOURCES / "verify_parts.c"])], check=True)

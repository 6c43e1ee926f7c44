# SPDX-License-Identifier: Apache-2.0
"""Each scheme on our compression function and on a library's hash, with and without faults."""

from functools import cache, partial

import pytest

import images
import samples
from backends import OK, SIGNATURE, Program, built
from lab import ROOT, cases

each_back_end = pytest.mark.parametrize("backend", ["host", "mbedtls"])


@cache
def with_faults(backend):
    wrapped = ",".join(f"--wrap=mkb_{name}" for name in ("verify", "sha256_final", "is_ok"))
    return Program(backend, [ROOT / "tests/core/c/with_faults.c"], [f"-Wl,{wrapped}"])


@cache
def with_heads():
    wrapped = ",".join(f"--wrap=mkb_sha256_{name}" for name in ("start", "resume", "end_96"))
    return Program("host", [ROOT / "tests/core/c/heads.c"], [f"-Wl,{wrapped}"])


@pytest.mark.parametrize("backend", [with_heads, partial(built, "mbedtls")], ids=["own", "library"])
@pytest.mark.parametrize("scheme", [*samples.SCHEMES, *samples.SLH_DSA])
def test_every_type_is_valid(backend, scheme):
    every = [*samples.every_type().values(), *map(samples.slh_dsa, samples.SLH_DSA)]
    work = [signed.case() for signed in every if signed.scheme == scheme]
    assert set(backend().results(work)) == {OK}


@each_back_end
@pytest.mark.parametrize("scheme", [*samples.SCHEMES, "slh_dsa_128s"])
def test_a_failed_hash_is_never_taken_for_a_good_one(backend, scheme):
    good = samples.slh_dsa(scheme) if scheme in samples.SLH_DSA else samples.quick(scheme)
    assert with_faults(backend).results([good.case(cases.UNCHECKED)]) == [OK]


def test_one_glitch_does_not_pass_a_forged_link_of_hss():
    good = samples.quick("hss")
    forged = good.case(cases.UNCHECKED, signature=images.flip(good.signature, 100))
    assert with_faults("host").results([forged]) == [SIGNATURE]

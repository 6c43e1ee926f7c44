# SPDX-License-Identifier: Apache-2.0
"""What SLH-DSA's verifier must refuse. test_core.py runs it on every back end."""

import random

import pytest

import images
import samples
from backends import KEY, OK, READ, SIGNATURE, TLV, UNSIGNED, results
from lab import cases

N = 16
each_set = pytest.mark.parametrize("scheme", samples.SLH_DSA)


def some_nodes(scheme, rng):
    """Every node of 128s. 128f has twice the nodes, each at thrice the cost, and the same code."""
    count = len(samples.slh_dsa(scheme).signature) // N
    if scheme == "slh_dsa_128s":
        return range(count)
    return [0, 1, count - 1, *rng.sample(range(count), 60)]


@each_set
def test_any_changed_node_or_length_is_invalid(scheme):
    rng = random.Random(3)
    good = samples.slh_dsa(scheme)
    signature = good.signature
    changed = [
        images.flip(signature, N * node + rng.randrange(N), rng.randrange(8))
        for node in some_nodes(scheme, rng)
    ]
    changed += [signature[:size] for size in (0, 1, N, -N, -1)]
    changed += [signature + bytes(size) for size in (1, 8, N)]
    work = [good.case(signature=value) for value in changed]
    work += [good.case(key=images.flip(good.key, at)) for at in range(2 * N)]
    # The last is the message as the internal interface of FIPS 205 sees it.
    messages = (b"", images.flip(good.message, -1), bytes(2) + good.message)
    work += [good.case(message=message) for message in messages]
    assert results([good.case(), *work]) == [OK] + [SIGNATURE] * len(work)


@each_set
def test_a_key_of_another_length_is_refused(scheme):
    good = samples.slh_dsa(scheme)
    keys = [good.key[:size] for size in range(2 * N)]
    keys += [good.key + bytes(size) for size in (1, 16, 32)]
    assert set(results([good.case(key=key) for key in keys])) == {KEY}


@each_set
def test_the_key_chooses_the_scheme(scheme):
    others = [other for other in cases.SCHEMES if other != scheme]
    work = [samples.slh_dsa(scheme).case(scheme=other) for other in others]
    work += [samples.quick(other).case(scheme=scheme) for other in samples.SCHEMES]
    assert set(results(work)) == {KEY, SIGNATURE}


@each_set
def test_each_node_is_one_read_and_a_failed_one_is_a_refusal(scheme):
    good = samples.slh_dsa(scheme)
    reads = len(good.signature) // N
    failing = some_nodes(scheme, random.Random(4))
    found = results([good.case(good_reads) for good_reads in (*failing, reads)])
    assert found == [READ] * len(failing) + [OK]


@each_set
def test_an_image_takes_the_signature_alone_under_its_own_type(scheme):
    key, image = samples.image(scheme)
    hashed, (digest, keyhash, (kind, signature)) = images.split(image)
    assert kind == 0x4DA4
    (other,) = set(samples.SLH_DSA) - {scheme}

    def case(*tlv, key=key, scheme=scheme):
        return cases.verify_image(key, images.join(hashed, [digest, keyhash, tlv]), scheme=scheme)

    work = [
        case(kind, signature),
        case(kind, signature + bytes(8)),
        case(kind, signature, scheme=other),
        case(images.XMSS, signature),
        case(kind, signature, key=samples.slh_dsa(other).key),
    ]
    assert results(work) == [OK, SIGNATURE, SIGNATURE, TLV, UNSIGNED]

# SPDX-License-Identifier: Apache-2.0
"""What each scheme's verifier must refuse."""

import random
import struct
from itertools import permutations, product

import pytest

import images
import lms_model
import samples
import xmss_model
from backends import KEY, OK, READ, SIGNATURE, results
from lms_model import Tree, Winternitz, tree
from samples import SCHEMES, invent, quick

each_scheme = pytest.mark.parametrize("scheme", SCHEMES)


def invented(scheme, shape, index=1):
    return invent(random.Random(4), scheme, shape, index, b"a message")


@each_scheme
def test_any_changed_bit_or_length_is_invalid(scheme):
    rng = random.Random(3)
    good = quick(scheme)
    signature = good.signature
    # Every field has at least four bytes, but for XMSS^MT's index.
    changed = [images.flip(signature, at, rng.randrange(8)) for at in range(0, len(signature), 4)]
    changed += [images.flip(signature, at, bit) for at, bit in product(range(12), range(8))]
    changed += [signature[:size] for size in range(len(signature))]
    changed += [signature + bytes(size) for size in (1, 4, 8, 24, 32)]
    work = [good.case(signature=value) for value in changed]
    work += [good.case(key=images.flip(good.key, at)) for at in range(12, len(good.key))]
    work += [good.case(message=message) for message in (b"", images.flip(good.message, -1))]
    assert results([good.case(), *work]) == [OK] + [SIGNATURE] * len(work)


@each_scheme
def test_a_key_of_another_length_or_type_is_refused(scheme):
    good = quick(scheme)
    keys = [good.key[:size] for size in range(len(good.key))]
    keys += [good.key + bytes(size) for size in (1, 8, 16)]
    assert set(results([good.case(key=key) for key in keys])) == {KEY}

    type_bytes = {"xmss": 4, "xmssmt": 4, "lms": 8, "zots": 8, "hss": 12}[scheme]
    keys = [images.flip(good.key, at, bit) for at, bit in product(range(type_bytes), range(8))]
    assert set(results([good.case(key=key) for key in keys])) <= {KEY, SIGNATURE}


def test_no_scheme_accepts_anothers_signature():
    work = [quick(ours).case(scheme=other) for ours, other in permutations(SCHEMES, 2)]
    assert set(results(work)) <= {KEY, SIGNATURE}


def known(scheme, keys):
    """Return the names of those keys that the verifier can read."""
    work = {name: samples.Signed(scheme, key, b"", b"").case() for name, key in keys.items()}
    return {name for name, result in results(work).items() if result != KEY}


@pytest.mark.parametrize("scheme", ["xmss", "xmssmt"])
def test_exactly_the_sha256_types_of_xmss_are_known(scheme):
    codes = [*range(0x40), 0x101, 0x10001, 0xFFFFFFFF]
    keys = {(c, n): struct.pack(">I", c) + bytes(2 * n) for c, n in product(codes, (24, 32, 64))}
    expected = {(code, n) for code, (n, _, _) in xmss_model.TYPES[scheme].items()}
    assert known(scheme, keys) == expected


@pytest.mark.parametrize("scheme", ["lms", "zots", "hss"])
def test_exactly_the_defined_types_of_lms_trees_are_known(scheme):
    def codes(numbers):
        private = (0xF0000000 | number << 4 | size for number in numbers for size in (2, 3, 4))
        return [*range(26), 0x105, 0xFFFFFFFF, *private, 0xF1000034, 0xF0001034]

    one_time = [*codes(range(13)), *(ots.type for ots in lms_model.ZOTS_SETS)]
    one_time += [lms_model.ZOTS_SETS[2].type ^ 1 << bit for bit in range(32)]
    levels = struct.pack(">I", 1) if scheme == "hss" else b""
    keys = {
        (types, n): levels + types + bytes(16 + n)
        for pair, n in product(product(codes(range(33)), one_time), (24, 32))
        for types in [struct.pack(">II", *pair)]
    }
    trees = {
        "lms": [tree(*t) for t in product((24, 32), lms_model.HEIGHTS, lms_model.WIDTHS)],
        "zots": [Tree(*t) for t in product(lms_model.HEIGHTS, lms_model.ZOTS_SETS)],
        "hss": [tree(*t) for t in product((24, 32), (*range(2, 21), 25), range(1, 11))],
    }
    assert known(scheme, keys) == {(t.types, t.ots.n) for t in trees[scheme]}


def test_hss_has_one_to_eight_levels():
    work = [invented("hss", [tree(24, 5, 2)] * levels).case() for levels in range(1, 10)]
    one = invented("hss", [tree(24, 5, 2)])
    work.append(one.case(key=bytes(4) + one.key[4:], signature=b"\xff" * 4 + one.signature[4:]))
    assert results(work) == [OK] * 8 + [KEY] * 2


def test_a_signed_child_key_must_have_a_defined_type():
    children = [
        Tree(5, Winternitz(32, 4, False), private=True),
        Tree(5, Winternitz(32, 4, True)),
        Tree(5, lms_model.ZOTS_SETS[2]),
        *(tree(32, height, w) for height, w in ((1, 4), (21, 4), (5, 11))),
    ]
    work = [invented("hss", [tree(32, 5, 2), child]).case() for child in children]
    assert results(work) == [SIGNATURE] * len(children)


def test_an_upper_level_of_hss_is_no_signature_of_its_own():
    whole = invented("hss", [tree(32, 5, 4)] * 2)
    upper, child = whole.signature[4 : 4 + 2348], whole.signature[4 + 2348 : 4 + 2348 + 56]
    as_lms = whole.case(scheme="lms", key=whole.key[4:], message=child, signature=upper)
    assert results([as_lms, whole.case(message=child, signature=bytes(4) + upper)]) == [
        OK,
        SIGNATURE,
    ]


@pytest.mark.parametrize(
    ("scheme", "shape", "capacity"),
    [
        ("xmss", 0x01, 1 << 10),
        ("xmssmt", 0x21, 1 << 20),
        ("xmssmt", 0x26, 1 << 60),
        ("lms", tree(32, 5, 4), 1 << 5),
        ("zots", Tree(25, lms_model.ZOTS_SETS[2]), 1 << 25),
    ],
)
def test_first_and_last_leaf_are_valid_and_the_next_is_not(scheme, shape, capacity):
    work = [invented(scheme, shape, index).case() for index in (0, capacity - 1, capacity)]
    assert results(work) == [OK, OK, SIGNATURE]


@each_scheme
def test_each_failed_read_is_a_refusal(scheme):
    found = results([quick(scheme).case(good_reads) for good_reads in range(300)])
    reads = found.index(OK)
    assert reads > 5
    assert found == [READ] * reads + [OK] * (300 - reads)

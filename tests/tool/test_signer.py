# SPDX-License-Identifier: Apache-2.0
"""Key derivation, signing and the search, against public vectors and the models."""

import math
import random
from collections import Counter
from functools import cache
from statistics import mean

import pyhsslms
import pytest

import lms_model
import xmss_model
from merkleboot import _native
from merkleboot.schemes import keytypes
from merkleboot.schemes.lms import LmsSigner
from merkleboot.schemes.publickey import PublicKey
from merkleboot.schemes.trees import Tree
from merkleboot.schemes.xmss import XmssSigner
from support import records
from znaf_model import base

LMS_TREES = {
    **{f"lms-sha256_m{n}_h5_w{w}": lms_model.tree(n, 5, w) for n in (32, 24) for w in (1, 2, 4, 8)},
    **{f"zots-sha256_m32_h5_z{s.z}_l{s.l1}": lms_model.Tree(5, s) for s in lms_model.ZOTS_SETS},
}


@pytest.fixture(params=[True, False], ids=["cpu", "portable"])
def sha256(request):
    name = _native.select_sha256(request.param)
    assert request.param or name == "portable"
    yield
    _native.select_sha256(True)


def made_up_key(rng, name):
    """Return a key and a secret for the extension. One-time signatures do not need a true root."""
    key_type = keytypes.by_name(name)
    raw = key_type.code + rng.randbytes(key_type.public_key_size - len(key_type.code))
    secret = rng.randbytes(key_type.n * (2 if name.startswith("xmss") else 1))
    return PublicKey(key_type, raw), secret


def handle(public, secret):
    return public.handle, secret


def test_seeds_give_the_reference_public_keys(vectors, sha256):
    cases = records(vectors / "botan/xmss_keygen_reference.vec", "Params")
    assert len(cases) == 2
    for case in cases:
        key_type = keytypes.by_name(case["Params"])
        blank = key_type.code + bytes(key_type.n) + bytes.fromhex(case["PublicSeed"])
        secret = bytes.fromhex(case["SecretSeed"] + case["SecretPrf"])
        signer = XmssSigner(PublicKey(key_type, blank), secret)
        root = signer.build_rows(Tree.top(key_type))[-1]
        assert signer.public_with_root(root).raw.hex() == case["PublicKey"]


def test_xmss_signatures_equal_liboqs_byte_for_byte(vectors, sha256):
    """Up to the first path, which takes a whole tree."""
    paths = sorted(vectors.glob("liboqs/XMSS*.rsp"))
    assert len(paths) == 14
    for path in paths:
        (case,) = records(path, "pk")
        raw, private, message, expected = (
            bytes.fromhex(case[f]) for f in ("pk", "sk", "msg", "sm")
        )
        key_type = keytypes.by_name("/".join(path.stem.rsplit("-", path.stem.count("-") - 1)))
        assert len(expected) == key_type.signature_size
        secret = private[4 + key_type.index_size :][: 2 * key_type.n]
        signature = _native.xmss_sign(handle(PublicKey(key_type, raw), secret), 0, message)
        assert signature == expected[: key_type.index_size + key_type.n * (2 * key_type.n + 4)]


@pytest.mark.parametrize("name", LMS_TREES)
def test_the_model_accepts_our_lms_and_zots_signatures(sha256, name):
    rng = random.Random(5)
    signer = LmsSigner(*made_up_key(rng, name))
    rows = signer.build_rows(Tree(0, 0))
    public, n = signer.public_with_root(rows[-1]), signer.public.type.n
    for leaf in (0, 21, 31):
        path = b"".join(row[n * (leaf >> h ^ 1) :][:n] for h, row in enumerate(rows[:-1]))
        message = rng.randbytes(rng.randrange(100))
        signature = signer.sign(leaf, path, message, leaf % 3)
        assert LMS_TREES[name].verify(public.raw, message, signature)
        assert not LMS_TREES[name].verify(public.raw, message + b"\0", signature)


@pytest.mark.parametrize("name", ["lms-sha256_m32_h5_w4", "lms-sha256_m24_h5_w1"])
def test_lms_seeds_give_the_keys_of_rfc_8554s_appendix_a(sha256, name):
    public, secret = made_up_key(random.Random(5), name)
    raw = public.raw
    theirs = pyhsslms.LmsPrivateKey(raw[:4], raw[4:8], SEED=secret, I=raw[8:24])
    assert LmsSigner(public, secret).build_rows(Tree(0, 0))[-1] == theirs.publicKey().K


@pytest.mark.parametrize("name", ["xmss-sha2_10_256", "xmss-sha2_20_192", "xmssmt-sha2_60/6_256"])
@pytest.mark.parametrize("size", [32, 48, 64])
def test_xmss_search_finds_the_first_cheapest_counter(sha256, name, size):
    rng = random.Random(6)
    public, secret = made_up_key(rng, name)
    signer = handle(public, secret)
    for first, count in ((0, 1), (0, 100), (77, 33), (2**32 - 40, 81)):
        index, digest = rng.randrange(public.type.capacity), rng.randbytes(size)
        signature = _native.xmss_sign(signer, index, digest)
        randomizer = signature[public.type.index_size :][: public.type.n]
        expected = min(
            (xmss_model.steps(public.raw, index, randomizer, digest + c.to_bytes(8, "big")), c)
            for c in range(first, first + count)
        )
        assert _native.xmss_search(signer, index, digest, first, count) == expected


@pytest.mark.parametrize("name", [*list(LMS_TREES)[:9], "zots-sha256_m32_h5_z8_l29"])
def test_lms_search_finds_the_first_cheapest_randomizer(sha256, name):
    rng = random.Random(6)
    public, secret = made_up_key(rng, name)
    # With the prefix and a randomizer of either size, these end on both sides of block borders.
    for size, count in ((32, 1), (32, 100), *((s, 65) for s in (0, 1, 2, 9, 10, 18, 65, 66, 200))):
        leaf, message, fresh = rng.randrange(32), rng.randbytes(size), rng.randbytes(public.type.n)
        tries = (fresh[:2] + counter.to_bytes(4, "big") + fresh[6:] for counter in range(count))
        costs = ((LMS_TREES[name].steps(public.raw[8:24], leaf, c, message), c) for c in tries)
        expected = min((cost for cost in costs if cost[0] is not None), default=None)
        assert _native.lms_search(handle(public, secret), leaf, fresh, message, count) == expected


def test_search_on_all_cores_equals_one_long_search():
    key = made_up_key(random.Random(7), "xmss-sha2_10_256")
    for leaf in range(3):
        _, counter = _native.xmss_search(handle(*key), leaf, bytes(32), 0, 1 << 21)
        assert XmssSigner(*key).search(leaf, bytes(32), 21) == counter.to_bytes(8, "big")


EFFORTS = (0, 10, 16, 20, 24, 27, 32)
# By n and width: the mean steps at each of those efforts, then the most that there can be.
STEPS = {
    (32, 4): (505.9, 391.4, 356.4, 337.5, 320.6, 308.8, 283.5, 990),
    (24, 4): (390.5, 288.1, 249.2, 233.3, 219.1, 208.3, 193.6, 750),
    (32, 2): (200.0, 160.0, 147.5, 141.3, 132.0, 128.0, 122.4, 396),
    (24, 2): (153.3, 117.0, 107.3, 100.4, 96.2, 93.1, 86.2, 300),
}


@cache
def digests_by_steps(n, w):
    """Count, among all digests, those that leave the verifier each number of steps."""
    (digits, checksum_digits), last = lms_model.Winternitz(n, w, False).counts, 2**w - 1
    by_checksum = [1]
    for _ in range(digits):
        sums = range(len(by_checksum) + last)
        by_checksum = [sum(by_checksum[max(0, total - last) : total + 1]) for total in sums]
    found = Counter()
    for checksum, count in enumerate(by_checksum):
        found[checksum + sum(last - digit for digit in base(checksum, w, checksum_digits))] += count
    return found


def best_steps(n, w, effort):
    """Return the exact mean and standard deviation of the best of 2^effort tries."""
    chances, so_far, none_yet = {}, 0, 1.0
    for steps, count in sorted(digests_by_steps(n, w).items()):
        so_far += count
        share = so_far / 256**n
        none = math.exp(2**effort * math.log1p(-share)) if share < 1 else 0
        chances[steps], none_yet = none_yet - none, none
    average = sum(steps * chance for steps, chance in chances.items())
    return average, sum((steps - average) ** 2 * p for steps, p in chances.items()) ** 0.5


@pytest.mark.parametrize(("n", "w"), STEPS)
def test_the_table_is_what_a_search_for_the_cheapest_try_must_give(n, w):
    """This carries the tests of the search over to the efforts that take too long to sample."""
    exact = [best_steps(n, w, effort)[0] for effort in EFFORTS]
    assert [*exact, max(digests_by_steps(n, w))] == pytest.approx(STEPS[n, w], abs=0.051)


@pytest.mark.parametrize(
    ("name", "w"),
    [
        *((f"xmss-sha2_10_{bits}", 4) for bits in (256, 192)),
        *((f"lms-sha256_m{n}_h10_w{w}", w) for n, w in STEPS),
    ],
)
def test_mean_steps_agree_with_the_table(name, w):
    rng = random.Random(8)
    public, secret = made_up_key(rng, name)
    signer = handle(public, secret)

    def best_of(count):
        if name.startswith("xmss"):
            return _native.xmss_search(signer, 0, rng.randbytes(32), 0, count)[0]
        randomizer = rng.randbytes(public.type.n)
        return _native.lms_search(signer, 0, randomizer, rng.randbytes(32), count)[0]

    n = public.type.n
    for effort, expected, runs in zip(EFFORTS, STEPS[n, w], (2000, 500, 64, 16), strict=False):
        found = mean(best_of(1 << effort) for _ in range(runs))
        assert abs(found - expected) < 4 * best_steps(n, w, effort)[1] / runs**0.5


def test_extension_refuses_arguments_that_would_overrun():
    rng = random.Random(9)
    xmss = (tlv, raw), secret = handle(*made_up_key(rng, "xmss-sha2_10_256"))
    lms = (lms_tlv, lms_raw), seed = handle(*made_up_key(rng, "lms-sha256_m32_h5_w4"))
    for call, *arguments in [
        (_native.xmss_sign, xmss, 1024, b""),
        (_native.xmss_sign, xmss, -1, b""),
        (_native.xmss_sign, ((tlv, raw), secret[:-1]), 0, b""),
        (_native.xmss_sign, ((tlv, raw[:-1]), secret), 0, b""),
        (_native.xmss_sign_root, xmss, (0, 0), 0, bytes(31)),
        (_native.xmss_leaves, xmss, (0, 0), 1000, 25),
        (_native.xmss_parents, xmss, (0, 0), 0, 0, bytes(63)),
        (_native.xmss_search, xmss, 0, bytes(31), 0, 1),
        (_native.lms_sign, lms, 32, bytes(32), b""),
        (_native.lms_sign, lms, 0, bytes(31), b""),
        (_native.lms_sign, ((lms_tlv, lms_raw), seed[:-1]), 0, bytes(32), b""),
        (_native.lms_sign, ((lms_tlv, lms_raw[:-1]), seed), 0, bytes(32), b""),
        (_native.lms_leaves, lms, 30, 3),
        (_native.lms_parents, lms, 5, 0, bytes(64)),
        (_native.lms_parents, lms, 0, 0, bytes(63)),
        (_native.lms_search, lms, 0, bytes(31), b"", 1),
    ]:
        with pytest.raises(ValueError, match=r"malformed|range|not "):
            call(*arguments)

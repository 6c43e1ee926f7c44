# SPDX-License-Identifier: Apache-2.0
"""z-OTS has no other implementation, so its encoder is held to its definition.

The paper is Zheng and Simplicio, "z-OTS: a one-time hash-based digital signature scheme with fast
verification", sections III and IV.
"""

import ctypes
import random
import shutil
from itertools import product
from statistics import mean, stdev

import pytest

import images
from backends import OK, READ, SIGNATURE, results
from lab import ROOT, firmware, programs
from lab.sources import c_files
from lms_model import ZOTS_SETS, Tree
from samples import Signed
from znaf_model import Zots, naf

TOY = Zots(z=3, l1=4, tmax=3, w=4, n=2)
# (z, L1): L2; the steps of the message chains; the exact means of tries, and of steps to verify.
TABLE = {
    (2, 86): (4, 946, 27, 220),
    (2, 74): (4, 1258, 972, 258),
    (3, 64): (3, 1472, 22, 369),
    (3, 56): (3, 1960, 1567, 445),
    (4, 52): (3, 2028, 37, 596),
    (4, 45): (3, 3195, 2720, 783),
    (5, 43): (2, 3397, 33, 1033),
    (5, 38): (3, 4826, 3687, 1372),
    (6, 37): (2, 5883, 21, 1774),
    (6, 32): (2, 11232, 9016, 2606),
    (7, 32): (2, 10208, 29, 3239),
    (7, 28): (2, 21476, 14490, 4840),
    (8, 29): (2, 14819, 46, 5248),
    (8, 25): (2, 31975, 27636, 8964),
}
each_set = pytest.mark.parametrize("ots", ZOTS_SETS, ids=lambda ots: f"z{ots.z}_l{ots.l1}")


class Encoder:
    def __init__(self, library):
        self.library = library
        self.out = (ctypes.c_int * 128)()
        self.generator = (ctypes.c_ushort * 3)(1, 2, 3)

    def choose(self, ots):
        if ots.n == 32:
            assert self.library.choose_type(ctypes.c_uint32(ots.type))
        else:
            self.library.choose_toy(ots.n, ots.z, ots.l1, ots.tmax, ots.w, ots.l2)

    def positions(self, digest):
        return self.out[: self.library.encode(digest, self.out)] or None

    def draw(self):
        """Return a digest that can be signed, and the tries that it took."""
        digest = ctypes.create_string_buffer(32)
        tries = self.library.draw(self.generator, digest, self.out)
        return digest.raw, tries


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("znaf") / "znaf.so"
    sources = [ROOT / "tests/core/c/znaf.c", *c_files("verify")]
    built = programs.build(["gcc", "-O2", "-fPIC", *firmware.INCLUDES], sources, ["-shared"])
    # A path that has been loaded once is not read again.
    library = ctypes.CDLL(str(shutil.copy(built, path)))
    library.choose_type.restype = ctypes.c_bool
    return library


@pytest.fixture
def encoder(library):
    return Encoder(library)


def test_the_models_naf_meets_the_papers_definition():
    assert [naf(50, z)[::-1] for z in (2, 3, 4)] == [
        [1, 0, -1, 0, 0, 1, 0],
        [3, 0, 0, 1, 0],
        # Zheng and Simplicio leave out a zero here.
        [1, 0, 0, 0, 0, -7, 0],
    ]
    for z, number in product(range(2, 9), range(2000)):
        digits = naf(number, z)
        assert sum(digit << place for place, digit in enumerate(digits)) == number
        for place, digit in enumerate(digits):
            if digit:
                assert digit % 2 == 1 and abs(digit) < 2 ** (z - 1)
                assert not any(digits[place + 1 : place + z])


def test_the_papers_toy_example_with_its_checksum_corrected(encoder):
    encoder.choose(TOY)
    assert [TOY.broken_restriction(number) for number in (0x06CA, 0xF181, 0x230D)] == [1, 3, 0]
    assert encoder.positions(b"\x06\xca") is encoder.positions(b"\xf1\x81") is None
    steps = [15 - position for position in encoder.positions(b"\x23\x0d")]
    assert steps == TOY.digits(0x230D) == [6, 4, 9, 4, 2, 5]
    assert sum(steps) == 30
    assert sum(encoder.positions(n.to_bytes(2, "big")) is not None for n in range(1 << 16)) == 6048


def reachable_pairs(codewords):
    """Count ordered pairs in which the second is at or past the first on every chain."""
    at_or_past = []
    for column in zip(*codewords, strict=True):
        masks = [0] * (max(column) + 2)
        for number, position in enumerate(column):
            masks[position] |= 1 << number
        for position in reversed(range(len(masks) - 1)):
            masks[position] |= masks[position + 1]
        at_or_past.append(masks)
    pairs = 0
    for codeword in codewords:
        reached = -1
        for masks, position in zip(at_or_past, codeword, strict=True):
            reached &= masks[position]
        pairs += reached.bit_count() - 1
    return pairs


def all_codewords(encoder, ots):
    encoder.choose(ots)
    digests = [number.to_bytes(ots.n, "big") for number in range(1 << 8 * ots.n)]
    codewords = [encoder.positions(digest) for digest in digests]
    assert codewords == [ots.positions(digest) for digest in digests], ots
    return list(filter(None, codewords))


@pytest.mark.parametrize(
    "ots",
    # The last three have room for every odd input, and so the most padding.
    [TOY, *(Zots(*s, n=2) for s in ((2, 6, 3, 3), (2, 9, 15, 3), (4, 5, 13, 5), (8, 3, 9, 9)))],
    ids=str,
)
def test_no_16_bit_input_has_or_leads_to_anothers_codeword(encoder, ots):
    codewords = all_codewords(encoder, ots)
    assert len(set(map(tuple, codewords))) == len(codewords) > 6000
    assert reachable_pairs(codewords) == 0
    assert reachable_pairs([codeword[: ots.l1] for codeword in codewords]) > 0


def test_no_8_bit_input_has_or_leads_to_anothers_codeword(encoder):
    total = 0
    for z, l1, tmax in product(range(2, 9), range(1, 6), range(8)):
        codewords = all_codewords(encoder, Zots(z, l1, tmax, z + 1, n=1))
        assert reachable_pairs(codewords) == 0
        total += len(codewords)
    assert total > 20000


@each_set
def test_encoder_equals_the_model(encoder, ots):
    """Digests one bit away from a codeword's lie on both sides of each restriction."""
    encoder.choose(ots)
    digests = [bytes(32), b"\xff" * 32, bytes(31) + b"\1", b"\x55" * 32]
    for _ in range(6):
        digest, _ = encoder.draw()
        digests += [images.flip(digest, bit // 8, bit % 8) for bit in range(256)]
    assert [encoder.positions(d) for d in digests] == [ots.positions(d) for d in digests]
    assert {ots.broken_restriction(int.from_bytes(d, "big")) for d in digests} == {0, 1, 2, 3}


@each_set
def test_mean_tries_and_steps_agree_with_the_table(encoder, ots):
    checksum_chains, whole, *expected = TABLE[ots.z, ots.l1]
    encoder.choose(ots)
    tries, steps = [], []
    for _ in range(10000 if expected[0] < 100 else 400):
        digest, count = encoder.draw()
        positions = encoder.positions(digest)
        tries.append(count)
        steps.append(whole - sum(positions[: ots.l1]))
    assert (len(positions), sum(ots.ends[: ots.l1])) == (ots.l1 + checksum_chains, whole)
    for found, figure in zip((tries, steps), expected, strict=True):
        # The table rounds to whole numbers.
        assert abs(mean(found) - figure) < 0.5 + 4 * stdev(found) / len(found) ** 0.5


@pytest.mark.parametrize("restriction", [0, 1, 2])
def test_verifier_refuses_a_signer_that_ignores_a_restriction(restriction):
    """Breaking the third gives a digit beyond its chain, which no signer can reveal."""
    ots = ZOTS_SETS[2]

    def lenient(digest):
        number = int.from_bytes(digest, "big")
        is_wanted = ots.broken_restriction(number) == restriction
        # The other restrictions hold.
        groups = ots.groups(number | 1)
        fits = max(zeros for _, zeros in groups) <= ots.tmax
        if not (is_wanted and fits and (len(groups) > ots.l1) == (restriction == 2)):
            return None
        return [end - digit for end, digit in zip(ots.ends, ots.digits(number | 1), strict=True)]

    key, signature = Tree(5, ots).invent(random.Random(1), 3, b"", lenient)
    signed = Signed("zots", key, b"", signature)
    assert results([signed.case()]) == [SIGNATURE if restriction else OK]
    # With only the first read good: the verifier stops at whichever refusal it meets first.
    assert results([signed.case(1)]) == [SIGNATURE if restriction == 1 else READ]

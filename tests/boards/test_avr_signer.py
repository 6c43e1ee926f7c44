# SPDX-License-Identifier: Apache-2.0
"""GMSS signing on the ATmega1284P, with its journal in self-programmed flash."""

import random

import pytest

import merkleboot
from lab.sim import avr_signer
from lab.sim.avr_signer import JOURNAL_ADDRESS, JOURNAL_SIZE, journal_of, signatures_of
from merkleboot import _native

# A new tree and a new checkpoint every four signatures.
QUICK_TYPE = "gmss-m24-h5w3-h2w2"


@pytest.fixture(scope="module")
def signer(tmp_path_factory):
    return avr_signer.Signer(tmp_path_factory.mktemp("signer"))


def provisioned(signer, key, key_type, index=0):
    merkleboot.generate_key(key, key_type)
    if index:
        merkleboot.advance_key(key, to=index)
    return signer.provision(key)


def leaves(signature, key_type):
    """Return the upper and the lower leaf's number."""
    upper_size = _native.gmss_sizes(key_type)[2]
    return tuple(int.from_bytes(signature[at : at + 4], "big") for at in (4, upper_size))


@pytest.mark.slow
def test_signs_across_a_tree_change_within_8_kib_of_ram(signer, tmp_path):
    key = tmp_path / "device.key"
    journal = provisioned(signer, key, avr_signer.TYPE, 15)
    first = signer.power_up(journal, b"one\r\n" + b"x" * 65 + b"\n\n" + b"y" * 64 + b"\n")
    assert first.console.startswith(b"loader: image verified\nsigner: ready\n")
    assert first.console.count(b"signer: more than 64 bytes in the line\n") == 1
    second = signer.power_up(journal_of(first), b"three\n", verified=False)
    signatures = signatures_of(first) + signatures_of(second)
    for line, signature in zip([b"one", b"y" * 64, b"three"], signatures, strict=True):
        avr_signer.verify(key, line, signature)
    assert [leaves(s, avr_signer.TYPE) for s in signatures] == [(0, 15), (1, 0), (1, 1)]
    assert {kind for kind, _ in first.operations} == {"erase", "program"}
    assert {(page - JOURNAL_ADDRESS) // JOURNAL_SIZE for _, page in first.operations} == {0}
    assert signer.program.static_ram() + first.total.stack <= 8192


def test_a_blank_partition_or_too_large_a_key_signs_nothing(signer, tmp_path):
    large = provisioned(signer, tmp_path / "large.key", "gmss-m24-h4w2-h2w2")
    for journal, error in ((b"\xff", b"0x20"), (large, b"0x23")):
        outcome = signer.power_up(journal, b"line\n", verified=False)
        assert (outcome.console, outcome.end) == (b"signer: error " + error + b"\n", "halted")


@pytest.mark.slow
def test_power_cuts_never_repeat_an_index(signer, tmp_path):
    key, rng = tmp_path / "quick.key", random.Random(11)
    journal = provisioned(signer, key, QUICK_TYPE)
    _, size, upper_size, _ = _native.gmss_sizes(QUICK_TYPE)
    released, uppers, torn = [], {}, set()
    # In an index's mark, anywhere in a checkpoint, or at any cycle. The last run is not cut.
    cuts = [{"cut": rng.randrange(3)} for _ in range(8)]
    cuts += [{"cut": rng.randrange(90)} for _ in range(10)]
    cuts += [{"cycles": rng.randrange(20_000_000)} for _ in range(6)]
    rng.shuffle(cuts)
    for number, cut in enumerate([*cuts, {}]):
        lines = [b"%d %d" % (number, line) for line in range(5 if cut else 2)]
        text = b"\n".join(lines) + b"\n"
        outcome = signer.power_up(journal, text, seed=number, verified=False, **cut)
        assert outcome.end in (("cut", "limit") if cut else ("waiting",))
        journal = journal_of(outcome)
        if outcome.end == "cut":
            torn.add(outcome.operations[-1][0])
        for line, signature in zip(lines, signatures_of(outcome), strict=not cut):
            if len(signature) == size:
                avr_signer.verify(key, line, signature)
            if len(signature) > upper_size + 4:
                released.append(leaves(signature, QUICK_TYPE))
                upper = signature[:upper_size]
                assert uppers.setdefault(released[-1][0], upper) == upper
    assert released == sorted(set(released))
    assert len(uppers) > 3
    assert torn == {"erase", "program"}

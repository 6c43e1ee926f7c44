# SPDX-License-Identifier: Apache-2.0
"""The simulated ATmega: what it counts, and its flash's rules."""

from pathlib import Path

import pytest

from lab.sim import simavr
from lab.sim.simavr import Call, Run, simulate

PAGE = 0x11000


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    source = Path(__file__).parent / "c/avr_probe.c"
    flags = ["-Os", f"-Wl,--section-start=.boot={simavr.ATMEGA1284P.boot_address:#x}"]
    return simavr.build(tmp_path_factory.mktemp("avr") / "probe.elf", [*flags, source])


def ask(probe, letters, page=b"\xff" * 256, **options):
    return simulate(Run({0: probe.binary(), PAGE: page}, input=letters, **options))


def test_costs(probe):
    function = probe.address_of("known_cost")
    outcome = ask(probe, b"cch", watch=[function])
    assert (outcome.console, outcome.end) == (b"cc", "halted")
    assert outcome.calls[function] == [Call(91, 100, 5)] * 2
    assert [value for value, _ in outcome.marks] == [1, 2, 1, 2]
    assert 100 < outcome.marks[1][1].cycles - outcome.marks[0][1].cycles < 110


def test_ends(probe):
    assert ask(probe, b"c").end == "waiting"
    assert ask(probe, b"c" * 99, cycles=1000).end == "limit"
    # Returns to the application's section while that is busy.
    assert ask(probe, b"bh").end == "crashed"


def test_writing_only_clears_bits(probe):
    outcome = ask(probe, b"w\x3cw\x0f")
    assert outcome.flash[PAGE : PAGE + 3] == b"\x0c\x00\xff"
    assert outcome.operations == [("program", PAGE)] * 2


@pytest.mark.parametrize(("letter", "byte"), [(b"e", b"\xff"), (b"a", b"\0")])
def test_only_the_boot_section_erases(probe, letter, byte):
    assert ask(probe, letter, bytes(257)).flash[PAGE : PAGE + 257] == byte * 256 + b"\0"


def test_cut_falls_before_inside_or_after_an_erase(probe):
    outcomes = [ask(probe, b"w\0ee", bytes(256), cut=1, seed=seed) for seed in range(40)]
    assert {(outcome.end, outcome.console) for outcome in outcomes} == {("cut", b"w")}
    pages = {outcome.flash[PAGE : PAGE + 256] for outcome in outcomes}
    assert pages > {bytes(256), b"\xff" * 256}

# SPDX-License-Identifier: Apache-2.0
"""Both device signers under every fault, every pair of faults, and seeded triples.

c/campaign has the programs. With -s, the tests print the counts that the docs give.
"""

import subprocess
from typing import NamedTuple

import pytest

from lab import mss
from signer_rig import SOURCES, Report, geometry

pytest_plugins = ["signer_rig"]

# The functions whose results each signer's program caches.
CACHED = {
    "gmss": ("gmss_advance_noted", "gmss_grow", "gmss_skip", "gmss_write_lower", "crc32"),
    "mss": ("mss_advance", "mss_encode", "crc32"),
}
TWO_LAYERS, THREE_LAYERS = "gmss-m24-h4w8-h2w2", "gmss-m24-h3w8-h2w8-h2w2"
# Two checkpoints to a tree, so that its link is still needed after one is lost.
TALL = "gmss-m24-h3w8-h5w2"
ENGINE = "mss-mjh160-h4k2w2"

# As in campaign.h.
SEALED, MIGRATES = 2, 4


class Case(NamedTuple):
    key_type: str
    flash: str
    witness: bool
    # Whether the ring can spare a sector, so that one may wear out for good.
    wear: bool
    signatures_before: int
    # r resets, s signs and p prepares. Each script crosses a checkpoint, and for GMSS a tree.
    script: str
    # What one fault may cost.
    most_skipped: int
    # SEALED, MIGRATES or neither.
    seal: int = 0


# Named for their sectors, and those of a checkpoint. Only the largest rings have room to go on from
# an old checkpoint while several newer ones are out of sight.
SHAPES = {
    "gmss-4x2": Case(TWO_LAYERS, geometry(2048, 4), False, False, 10, "rsspsrs", 7),
    "gmss-5x2-ecc": Case(TALL, geometry(3072, 5, 8, ecc=True), False, True, 31, "spsrs", 63),
    "gmss-8x2": Case(TWO_LAYERS, geometry(2048, 8, 1, 0x00), False, True, 19, "spsrs", 7),
    "gmss-7x3": Case(THREE_LAYERS, geometry(2304, 7), False, True, 15, "spsrs", 31),
}
CASES = {
    **SHAPES,
    **{f"{name}-witness": case._replace(witness=True) for name, case in SHAPES.items()},
    **{f"{name}-sealed": case._replace(seal=SEALED) for name, case in SHAPES.items()},
    "gmss-4x2-migrates": SHAPES["gmss-4x2"]._replace(seal=MIGRATES, script="rs", most_skipped=6),
    "gmss-5x2-ecc-migrates": SHAPES["gmss-5x2-ecc"]._replace(
        seal=MIGRATES, script="rs", most_skipped=1
    ),
    "mss-4x2": Case(ENGINE, geometry(1024, 4, 4, 0x00), False, False, 0, "rssrs", 1),
    "mss-5x2": Case(ENGINE, geometry(1024, 5), False, True, 3, "rssrs", 1),
    "mss-10x2-ecc": Case(ENGINE, geometry(1024, 10, 8, ecc=True), False, True, 3, "ssrs", 1),
}
# Neither a seal nor a witness that never refuses changes what the journal does, so not every shape
# has its pairs tried with and without.
PAIRS = [
    *("gmss-4x2-witness", "gmss-4x2-sealed", "gmss-4x2-migrates", "gmss-5x2-ecc-witness"),
    *("gmss-8x2-sealed", "gmss-7x3-witness", "mss-4x2", "mss-5x2", "mss-10x2-ecc"),
]


def campaign(rig, case, faults, *runs):
    """Run a case on a rig's build of the product."""
    signer = case.key_type.partition("-")[0]
    sources = [SOURCES / f"campaign/{name}.c" for name in (signer, "cache", "explore", "faults")]
    engine = [path for path in mss.SOURCES if path.parent.name == signer == "mss"]
    program = rig.build([*sources, *engine], CACHED[signer], ["-lmbedcrypto"])
    numbers = (case.witness | case.seal, int(case.wear), case.signatures_before)
    arguments = (case.key_type, case.flash, *numbers, case.script, faults, *runs)
    result = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return Report(result.stdout), result.stderr


def check(name, faults, report, first_runs):
    print(f"\n{name}: {report[f'runs_{faults}']:,} runs of {faults} faults,", end=" ")
    print(f"{report[f'lost_{faults}']:,} lose the key")
    assert report[f"reused_{faults}"] == 0, first_runs
    assert faults > 2 or report[f"refused_{faults}"] == 0, first_runs


@pytest.mark.parametrize("name", CASES)
def test_no_fault_loses_the_key(fast_rig, name):
    report, first_runs = campaign(fast_rig, CASES[name], 1)
    check(name, 1, report, first_runs)
    assert report["runs_1"] > 1000
    assert report["lost_1"] == report["programmed_twice_1"] == 0, first_runs
    assert (report["skipped_0"], report["skipped_1"]) == (0, CASES[name].most_skipped)


@pytest.mark.parametrize("faults", [2, 3])
@pytest.mark.parametrize("name", CASES)
def test_seeded_faults_reuse_no_leaf(fast_rig, name, faults):
    report, first_runs = campaign(fast_rig, CASES[name], faults, 500)
    check(name, faults, report, first_runs)
    assert report[f"runs_{faults}"] == 500


@pytest.mark.slow
@pytest.mark.parametrize("name", PAIRS)
def test_no_pair_of_faults_reuses_a_leaf(fast_rig, name):
    report, first_runs = campaign(fast_rig, CASES[name], 2)
    check(name, 2, report, first_runs)
    assert report["runs_2"] > 350_000
    assert report["lost_2"] < report["runs_2"] / 30


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_many_seeded_triples_reuse_no_leaf(fast_rig, name):
    check(name, 3, *campaign(fast_rig, CASES[name], 3, 5000))


MUTANTS = {
    "a set mark is believed at one reading": (
        ("store/checkpoint.c", "mkb_mark_is(sectors, sector, mark, MKB_MARK_SET);", "true;"),
        (CASES["gmss-4x2"]._replace(script="s"), 2),
        "reused_2",
    ),
    "a checkpoint goes after the newest or nowhere": (
        (
            "store/journal.c",
            "i <= sectors->count; i++) {\n\t\theader",
            "i <= 1; i++) {\n\t\theader",
        ),
        (CASES["mss-4x2"], 1),
        "lost_1",
    ),
    "the witness is told before the save": (
        (
            "store/index.c",
            "\tif (outdated && index",
            "\ttell_witness(index);\n\tif (outdated && index",
        ),
        (CASES["gmss-4x2-witness"]._replace(script="rs"), 2),
        "refused_2",
    ),
    "a lost link is made again, with another randomizer": (
        (
            "sign/gmss.c",
            "number = first_difference(state, target);",
            "mkb_gmss_open_layer(&layer, state, 0); layer.next_link[8] ^= 1; number = 1;",
        ),
        (CASES["gmss-5x2-ecc"], 1),
        "reused_1",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", MUTANTS)
def test_the_campaign_catches_a_signer_with_this_fault(fast_rig, tmp_path, name):
    change, arguments, outcome = MUTANTS[name]
    report, _ = campaign(fast_rig.mutant(tmp_path, *change), *arguments)
    assert report[outcome] > 0

# SPDX-License-Identifier: Apache-2.0
"""`merkleboot params`: its model against the C signer, and its search by brute force.

The paper is Buchmann et al., "Merkle Signatures with Virtually Unlimited Signature Capacity".
"""

import json
import math
import random
import re
from functools import cache
from itertools import product

import pytest

from lab import ROOT
from merkleboot import _native
from merkleboot.device.gmss_cost import Flash, Shape, node_bytes
from merkleboot.device.gmss_search import Bounds, Search
from merkleboot.schemes import keytypes
from merkleboot.schemes.lms import count_chains
from signer_rig import geometry

pytest_plugins = ["signer_rig"]


def shape_of(name):
    key_type = keytypes.by_name(name)
    return Shape(key_type.n, key_type.gmss)


def random_shape(rng):
    count = rng.randint(1, 8)
    layers = [(rng.randint(2, min(20, 80 // count)), rng.randint(1, 10)) for _ in range(count)]
    return Shape(rng.choice((24, 32)), layers)


@pytest.mark.parametrize(
    ("widths", "offline", "private_key", "signature"),
    [
        ((10, 5), 3160, 1640, 1860),
        ((9, 3), 3200, 1680, 2340),
        ((8, 8, 8, 5), 7320, 4320, 3620),
        ((7, 7, 7, 3), 7500, 4500, 4240),
    ],
)
def test_the_papers_table_1_at_160_bits(widths, offline, private_key, signature):
    n, height = 20, 20
    chains = [count_chains(n, w, checksum_from=2**w) for w in widths]
    assert node_bytes(n, [(height, count) for count in chains]) == signature
    # Equations 11 and 4 of Buchmann et al. describe their signer, but with the same chains.
    assert n * (3 * height + sum(count + 4 * height for count in chains[:-1])) == offline
    assert n * (height + 1 + sum(count + 2 * height + 3 for count in chains[:-1])) == private_key


def test_sizes_are_exactly_the_signers():
    rng = random.Random(1)
    for shape in (random_shape(rng) for _ in range(2000)):
        assert (shape.cost.ram, shape.cost.signature) == _native.gmss_sizes(shape.name)[:2]


@pytest.mark.parametrize(
    ("name", "signatures"),
    [
        ("gmss-m32-h10w4-h5w4", 300),
        ("gmss-m32-h10w2", 1023),
        ("gmss-m24-h14w1", 1100),
        ("gmss-m24-h5w8", 31),
        ("gmss-m24-h8w4-h4w2", 300),
        ("gmss-m32-h7w3-h6w5", 200),
        ("gmss-m24-h6w6-h2w1", 255),
        ("gmss-m24-h3w10-h3w9", 63),
        ("gmss-m24-h4w1-h4w1-h4w1", 600),
        ("gmss-m32-h6w7-h7w4-h3w3", 1100),
        ("gmss-m24" + "-h5w4" * 8, 100),
        ("gmss-m24" + "-h2w2" * 8, 300),
    ],
)
def test_work_is_what_the_signer_counts(fast_rig, name, signatures):
    counted = fast_rig.run("model/count", name, geometry(8192, 32), signatures)
    cost = shape_of(name).cost
    assert cost.keygen == pytest.approx(counted["keygen"], rel=0.01)
    assert cost.sign == pytest.approx(counted["sign"], rel=0.1)
    assert cost.verify == pytest.approx(counted["verify"], rel=0.1)


@pytest.mark.parametrize(
    ("name", "sector_size", "sectors", "write_size"),
    [
        ("gmss-m32-h6w4-h5w2", 4096, 16, 4),
        ("gmss-m24-h7w2-h3w2", 4096, 7, 32),
        ("gmss-m24-h8w4-h2w1", 256, 101, 1),
        ("gmss-m24-h10w1", 32768, 5, 8),
        ("gmss-m24-h6w4-h4w2", 1024, 70, 16),
    ],
)
def test_flash_life_is_what_counted_erases_give(fast_rig, name, sector_size, sectors, write_size):
    signatures = 1000
    flash = geometry(sector_size, sectors, write_size)
    erases = fast_rig.run("model/count", name, flash, signatures)["erases"]
    within_one_erase = (
        Flash(sector_size * sectors, sector_size, write_size, endurance).life(shape_of(name))
        for endurance in (erases - 1, erases + 1)
    )
    assert next(within_one_erase) <= signatures <= next(within_one_erase)


def test_a_state_fits_just_where_the_signer_takes_it():
    rng = random.Random(2)
    verdicts = []
    for name in ("gmss-m24-h2w4", "gmss-m24-h2w4-h2w2", "gmss-m32-h3w1-h2w2"):
        state = _native.gmss_grow(_native.gmss_seed(name, bytes(32)), 1 << 30)
        for _ in range(400):
            write_size, sectors = 1 << rng.randrange(6), rng.randint(1, rng.choice((12, 200)))
            sector_size = 32 * rng.randint(1, rng.choice((16, 200)))
            flash = Flash(sector_size * sectors, sector_size, write_size, 1000)
            try:
                verdicts.append(
                    bool(_native.gmss_provision(state, sector_size, sectors, write_size, 0))
                )
            except ValueError:
                verdicts.append(False)
            assert (flash.life(shape_of(name)) is not None) == verdicts[-1], (name, flash)
    assert 300 < sum(verdicts) < 900


@cache
def every_type(standard):
    """Of up to four standard layers, or up to two of any kind."""
    heights, widths = ((5, 10, 15, 20), (1, 2, 4, 8)) if standard else (range(2, 21), range(1, 11))
    kinds = list(product(heights, widths))
    counts = range(1, 5 if standard else 3)
    shapes = (Shape(32, layers) for count in counts for layers in product(kinds, repeat=count))
    return [(shape, shape.bits, shape.cost) for shape in shapes]


def meets(bounds, bits, cost):
    return bounds.bits <= bits <= 80 and all(
        getattr(cost, name) <= getattr(bounds, name) for name in ("keygen", "sign", "verify", "ram")
    )


def widths_of(shape):
    return tuple(sorted(w for _, w in shape.layers))


@pytest.mark.parametrize("standard", [False, True])
def test_brute_force_finds_nothing_that_the_search_missed(standard):
    rng, compared = random.Random(3), 0
    for _ in range(25):
        # Bounds around some type's own costs, so that each of them bites now and then.
        _, bits, cost = rng.choice(every_type(standard))
        limits = (value * rng.choice((1.001, 1.2, 3, math.inf)) for value in cost[1:])
        bounds = Bounds(bits - rng.randrange(min(bits, 4)), *limits)
        found = Search(32, standard).smallest(bounds, 4)

        sizes = {widths_of(shape): shape.cost.signature for shape in found}
        assert len(sizes) == len(found) > 0
        assert list(sizes.values()) == sorted(sizes.values())
        assert all(meets(bounds, shape.bits, shape.cost) for shape in found)
        last = found[-1].cost.signature if len(found) == 4 else math.inf
        keygen = {widths_of(shape): shape.cost.keygen for shape in found}
        for shape, bits, cost in every_type(standard):
            if cost.signature < last and meets(bounds, bits, cost):
                compared += 1
                assert sizes[widths_of(shape)] <= cost.signature, (bounds, shape)
                if sizes[widths_of(shape)] == cost.signature:
                    assert keygen[widths_of(shape)] <= 1.01 * cost.keygen, (bounds, shape)
    assert compared > 200


def listed(cli, *options):
    return json.loads(cli("params", "--json", *options))


def test_every_option_has_its_effect(cli):
    (free,) = listed(cli, "--capacity", 20, "--count", 1)
    assert free["type"] == "gmss-m32-h20w10"
    loose = ("--capacity", 20, "--max-keygen", 10**7)
    for name, bound in (("keygen", 10**6), ("sign", 3000), ("verify", 900), ("ram", 13500)):
        rows = listed(cli, *loose, f"--max-{name}", bound)
        assert len(rows) == 5
        assert max(row[name] for row in rows) <= bound < listed(cli, *loose)[0][name]
        assert min(row["capacity_bits"] for row in rows) >= 20
    rows = listed(cli, "--capacity", 33, "--standard", "--hash-size", 24)
    assert all(re.fullmatch(r"gmss-m24(-h(5|10|15|20)w[1248])+", row["type"]) for row in rows)

    def life(*options):
        return listed(cli, "--capacity", 20, "--count", 1, *options)[0]["flash_life"]

    assert life("--endurance", 20000) == life("--flash-size", "0x20000") == 2 * life()
    assert life("--sector-size", 16384) < life()
    # Two of these sectors hold the state, unless the marks take 32 bytes each.
    tight = ("--sector-size", 4224, "--flash-size", 16 * 4224)
    assert life(*tight, "--write-size", 32) < life(*tight)
    assert life("--flash-size", 8192) is None
    assert b"does not fit" in cli("params", "--capacity", 20, "--flash-size", 8192)


def test_a_listed_type_makes_a_key_with_signatures_of_that_size(cli, workdir):
    row = listed(cli, "--capacity", 9, "--max-keygen", "5e4")[0]
    cli("keygen", "-k", "listed", "-t", row["type"])
    cli("sign-blob", "-k", "listed", "app.bin", "signature")
    assert (workdir / "signature").stat().st_size == row["signature"]


def test_the_largest_capacity_under_tight_bounds(cli):
    bounds = ("--max-keygen", "2e7", "--max-sign", 3000, "--max-verify", 9000)
    rows = listed(cli, "--capacity", 80, *bounds)
    assert [row["capacity_bits"] for row in rows] == [80] * 5


@pytest.mark.parametrize(
    ("cause", "options", "status"),
    [
        ("within these bounds", "--capacity 80 --max-keygen 1000", 1),
        ("within these bounds", "--capacity 40 --max-ram 3000", 1),
        ("within these bounds", "--capacity 40 --max-sign 100", 1),
        ("within these bounds", "--capacity 1 --max-verify 1e-9", 1),
        ("--capacity", "", 2),
        ("--capacity", "--capacity 81", 2),
        ("more than 0", "--capacity 9 --max-sign nan", 2),
        ("more than 0", "--capacity 9 --sector-size 0", 2),
        ("--max-ram", "--capacity 9 --max-ram 16K", 2),
        ("multiple of --sector-size", "--capacity 9 --flash-size 65537", 2),
        ("of --write-size", "--capacity 9 --sector-size 16 --write-size 32", 2),
    ],
)
def test_refusals(cli, cause, options, status):
    cli.refuses(cause, "params", *options.split(), status=status)


def test_the_manuals_examples_are_what_the_command_prints(cli):
    examples = re.findall(
        r"\$ merkleboot (.*)\n([^`]+)", (ROOT / "docs/guide/params.md").read_text()
    )
    assert examples
    for command, output in examples:
        assert cli(*command.split()).decode() == output

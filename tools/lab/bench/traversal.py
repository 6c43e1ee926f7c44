# SPDX-License-Identifier: Apache-2.0
"""Balanced traversal beside plain BDS: secrets touched, and the engine's cycles on AVR."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from .. import leakage, mss, signer_host
from ..mss import command, values
from ..sim import simavr
from . import gmss
from .rows import Row

TYPE = mss.Type(digest_size=20, height=10, k=2, width=2)
BY = {"bds": "plain-bds", "balanced": "merkleboot"}
VERIFIED_ON_AVR = 8


def _row(job: str, by: str, calls: Sequence[simavr.Call]) -> Row:
    instructions = round(mean(call.instructions for call in calls))
    cycles = round(mean(call.cycles for call in calls))
    stack = max(call.stack for call in calls)
    return Row("avr", f"{TYPE.name}/{job}", by, instructions, cycles, None, stack)


def _on_avr(folder: Path, host: mss.Host, traversal: str) -> list[Row]:
    """Use up a key from the host, which then verifies every signature."""
    avr, by = mss.Avr(folder, traversal), BY[traversal]
    _, key, partition = values(host.run([command("g", TYPE, bytes(16)), b"k", b"d"]))
    messages = [b"%32d" % index for index in range(2**TYPE.height)]
    answers, calls = avr.run([command("m", partition), *(command("s", m) for m in messages)])
    checks = [command("v", key, *pair) for pair in zip(messages, values(answers)[1:], strict=True)]
    values(host.run(checks))

    rows = [
        _row("sign-mean", by, calls),
        _row("sign-worst", by, [max(calls, key=lambda call: call.cycles)]),
    ]
    if traversal == "balanced":
        answers, calls = avr.run(checks[:VERIFIED_ON_AVR], "mkb_mss_verify")
        values(answers)
        rows.append(_row("verify", by, calls))
    return rows


def _summary(name: str, trees: Sequence[leakage.Touches]) -> str:
    keys = [count for tree in trees for count in tree.keys]
    seeds = [count for tree in trees for count in tree.seeds]
    return (
        f"{name}: passes over a one-time key, mean {mean(keys):.2f}, most {max(keys)};"
        f" uses of a seed, mean {mean(seeds):.2f}, most {max(seeds)}"
    )


def count(folder: Path, plots: Path) -> Iterator[str]:
    top = f"{gmss.TYPE}, top tree"
    trees: dict[str, dict[str, leakage.Touches]] = {TYPE.name: {}, top: {}}
    for traversal in BY:
        life = signer_host.build_life(folder, traversal)
        trees[top][traversal], *bottom = leakage.of_gmss(life, gmss.TYPE, gmss.LIFE)
        trees[TYPE.name][traversal] = leakage.of_engine(mss.Host(folder, traversal), TYPE)
        for name, touches in trees.items():
            yield _summary(f"{name}, {traversal}", [touches[traversal]])
    yield _summary(f"{gmss.TYPE}, bottom trees, kept whole", bottom)
    leakage.plot(trees).savefig(plots / "leakage.png")


def measure(folder: Path, plots: Path) -> tuple[list[Row], list[str]]:
    """Return the rows, and lines of text for the figures that are not rows."""
    host = mss.Host(folder)
    with ThreadPoolExecutor() as pool:
        plain, balanced = pool.map(lambda traversal: _on_avr(folder, host, traversal), BY)
    assert balanced[0].cycles and plain[0].cycles
    saved = 1 - balanced[0].cycles / plain[0].cycles
    note = f"{TYPE.name} on AVR, in true cycles: balanced traversal saves {saved:.1%} over BDS"
    return [*balanced, *plain], [note, *count(folder, plots)]

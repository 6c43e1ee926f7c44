# SPDX-License-Identifier: Apache-2.0
"""The whole campaign: python -m lab.glitch --help."""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from ..sim.sysbuild import Sysbuild
from .boots import BUILDS, KEYS, Build
from .campaign import campaign
from .engine import MAX_STEPS, Device, Engine, Outcome, Tally
from .mcuboot import Bootloader, UnfitBuildError

LOADER_LONGEST = 150_000


class Table:
    """Prints its rows as they come."""

    def __init__(self, titles: Sequence[str], columns: Sequence[Outcome]) -> None:
        self._labels = len(titles)
        self._columns = columns
        self._executed = 0
        self._outcomes = Counter[Outcome]()
        self._print(*titles, "Executed", "Skipped", *(column.name.title() for column in columns))
        self._print(*["---"] * len(titles), *["--:"] * (2 + len(columns)))

    def _print(self, *cells: str | int) -> None:
        texts = (cell if isinstance(cell, str) else f"{cell:,}" for cell in cells)
        print(f"| {' | '.join(texts)} |", flush=True)

    def _print_counts(self, labels: Sequence[str], executed: int, counts: Counter[Outcome]) -> None:
        self._print(*labels, executed, counts.total(), *(counts[c] for c in self._columns))

    def add(self, labels: Sequence[str], executed: int, outcomes: Counter[Outcome]) -> None:
        self._print_counts(labels, executed, outcomes)
        self._executed += executed
        self._outcomes += outcomes

    def finish(self) -> int:
        """Return the exit status."""
        self._print_counts(["All", *[""] * (self._labels - 1)], self._executed, self._outcomes)
        return int(self._outcomes[Outcome.STARTED] > 0)


def _attack_loader(pair: tuple[str, str], longest: int) -> tuple[int, Counter[Outcome]]:
    scheme, name = pair
    executed, outcomes = 0, Counter[Outcome]()
    with tempfile.TemporaryDirectory() as folder:
        build = Build(Path(folder), name)
        for tally, holes in campaign(Engine(Path(folder)), build, KEYS[scheme], longest):
            executed += tally.executed
            outcomes += tally.outcomes
            for hole in holes:
                print(f"{scheme}, {name}, {hole}", file=sys.stderr)
    return executed, outcomes


def _attack_loaders(pairs: Sequence[tuple[str, str]], longest: int, jobs: int | None) -> int:
    table = Table(("Scheme", "Build"), list(Outcome)[Outcome.REFUSED : Outcome.GENUINE])
    with ProcessPoolExecutor(jobs) as pool:
        for pair, result in zip(
            pairs, pool.map(_attack_loader, pairs, repeat(longest)), strict=True
        ):
            table.add(pair, *result)
    return table.finish()


def _attack_device(boot: tuple[Device, int], longest: int) -> Tally:
    with tempfile.TemporaryDirectory() as folder:
        return Engine(Path(folder)).attack(*boot, longest)


def _attack_mcuboot(build: Sysbuild, longest: int, jobs: int | None) -> int:
    with tempfile.TemporaryDirectory() as folder:
        boots = Bootloader(build).boots(Engine(Path(folder)))
    table = Table(("Flash",), list(Outcome)[Outcome.REFUSED :])
    with ProcessPoolExecutor(jobs) as pool:
        tallies = pool.map(_attack_device, boots.values(), repeat(longest))
        for name, tally in zip(boots, tallies, strict=True):
            table.add([name], tally.executed, tally.outcomes)
            for address in sorted(set(tally.breaches)):
                place = build.mcuboot.source_line(address)
                print(f"{name}: started by skipping {place}", file=sys.stderr)
    return table.finish()


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tools/run glitch",
        description="Skip each instruction of a refused boot in turn. Fails if an image starts.",
    )
    parser.add_argument(
        "--mcuboot",
        type=Path,
        metavar="FOLDER",
        help="attack the MCUboot of this sysbuild for an nRF52840, in place of our own loaders",
    )
    parser.add_argument("--scheme", nargs="+", choices=KEYS, default=list(KEYS))
    parser.add_argument("--build", nargs="+", choices=BUILDS, default=list(BUILDS))
    parser.add_argument(
        "--longest",
        type=int,
        metavar="N",
        help="in a boot of more instructions than this, skip only the first and the last pass over"
        f" each (default: {LOADER_LONGEST}, or with --mcuboot no limit)",
    )
    parser.add_argument(
        "--jobs", type=int, choices=range(1, 62), metavar="N", help="default: one for each CPU"
    )
    options = parser.parse_args()

    if options.mcuboot is None:
        pairs = [(scheme, build) for build in options.build for scheme in options.scheme]
        longest = LOADER_LONGEST if options.longest is None else options.longest
        return _attack_loaders(pairs, longest, options.jobs)
    try:
        longest = MAX_STEPS if options.longest is None else options.longest
        return _attack_mcuboot(Sysbuild(options.mcuboot), longest, options.jobs)
    except UnfitBuildError as error:
        parser.error(f"{options.mcuboot}: {error}")


if __name__ == "__main__":
    sys.exit(main())

# SPDX-License-Identifier: Apache-2.0
"""`tools/run bench`: costs on the simulated Cortex-M4, AVR and MSP430, and the host's speed."""

import argparse
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from itertools import repeat
from pathlib import Path

from .. import ROOT
from ..sim.sysbuild import Sysbuild
from . import gmss, host, mcuboot, plots, slh_dsa, small, traversal, verify
from .rows import Row

Entry = Row | str
LINE = "{:<50}{:<18}{:>13}{:>12}{:>8}{:>7}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/run bench", description=__doc__)
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the rows to this file")
    parser.add_argument(
        "--plots",
        type=Path,
        default=ROOT / ".cache/plots",
        metavar="FOLDER",
        help="where to draw the plots; default .cache/plots",
    )
    parser.add_argument(
        "--skip", choices=[*SIMULATED, "host"], action="append", default=[], help="may be repeated"
    )
    parser.add_argument(
        "--mcuboot",
        type=Path,
        action="append",
        default=[],
        metavar="BUILD",
        help="also measure the boot of this sysbuild folder, built for mkb_m4; may be repeated",
    )
    arguments = parser.parse_args()
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"no such folder: {arguments.json.parent}")
    return arguments


def _verify(folder: Path, plot_folder: Path) -> Iterator[Entry]:
    yield "\nVerifying on the Cortex-M4, in Renode, with modelled cycles.\n"
    jobs = list(verify.make_jobs(folder))
    rows = [
        *verify.block_rows(folder),
        *verify.our_rows(folder, jobs),
        *verify.peer_rows(folder, jobs),
    ]
    plots.draw(plot_folder, rows, {job.name: job.signature_size for job in jobs})
    yield from rows


def _signer(folder: Path, _plot_folder: Path) -> Iterator[Entry]:
    rows, notes = gmss.measure(folder)
    yield "\nSigning on the Cortex-M4, in Renode.\n"
    yield from rows
    yield from ["", *notes]


def _leakage(folder: Path, plot_folder: Path) -> Iterator[Entry]:
    rows, notes = traversal.measure(folder, plot_folder)
    yield "\nThe bounded-leakage engine on AVR, in simavr.\n"
    yield from rows
    yield from ["", *notes]


def _small(folder: Path, _plot_folder: Path) -> Iterator[Entry]:
    for title, rows in small.tables(folder):
        yield f"\n{title}\n"
        yield from rows


SIMULATED = {"verify": _verify, "small": _small, "signer": _signer, "leakage": _leakage}


def _run(part: str, folder: Path, plot_folder: Path) -> list[Entry]:
    (folder / part).mkdir()
    return list(SIMULATED[part](folder / part, plot_folder))


def main() -> None:
    arguments = parse_arguments()
    arguments.plots.mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []

    def show(entries: Iterable[Entry]) -> None:
        for entry in entries:
            if isinstance(entry, Row):
                rows.append(entry)
                figures = (entry.instructions, entry.cycles, entry.flash, entry.stack)
                cells = ("-" if figure is None else f"{figure:,}" for figure in figures)
                entry = LINE.format(entry.job, entry.by, *cells)
            print(entry, flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps([asdict(row) for row in rows], indent=2) + "\n")

    print("Each part takes minutes; --skip leaves one out.\n")
    print(LINE.format("job", "by", "instructions", "cycles", "flash", "stack"), flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Keys that are thrown away need no record in the user's state folder.
        os.environ["XDG_STATE_HOME"] = name
        show(mcuboot.row(Sysbuild(build)) for build in arguments.mcuboot)
        # Counts do not depend on the host's load, so these parts share its cores.
        with ProcessPoolExecutor() as pool:
            parts = [part for part in SIMULATED if part not in arguments.skip]
            for entries in pool.map(_run, parts, repeat(folder), repeat(arguments.plots)):
                show(entries)
        if "host" not in arguments.skip:
            show(["", *host.report(folder), *slh_dsa.report(folder)])


if __name__ == "__main__":
    main()

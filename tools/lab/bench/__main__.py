# SPDX-License-Identifier: Apache-2.0
"""`tools/run bench`: costs on the simulated parts, and the host's speed."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import ROOT
from ..boards import BOARDS
from ..sim.sysbuild import Sysbuild
from . import gmss, host, mcuboot, plots, signatures, slh_dsa, small, traversal, verify
from .rows import Row
from .signatures import Job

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
        "--board",
        choices=[*BOARDS, *small.JOBS],
        action="append",
        help="measure only this board, and not the host; may be repeated; default all but m33",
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


@dataclass(frozen=True)
class Task:
    part: str
    board: str
    folder: Path
    plots: Path
    jobs: Mapping[str, Job]


def _verify(task: Task) -> Iterator[Entry]:
    board = BOARDS[task.board]
    yield f"\nVerifying on {board.name}, the {board.core}, in Renode, with modelled cycles.\n"
    rows = verify.measure(task.folder, board, task.jobs)
    if board.name == "m4":
        sizes = {name: len(job.signed[0].signature) for name, job in task.jobs.items()}
        plots.draw(task.plots, rows, sizes)
    yield from rows


def _signer(task: Task) -> Iterator[Entry]:
    rows, notes = gmss.measure(task.folder)
    yield "\nSigning on the Cortex-M4, in Renode.\n"
    yield from rows
    yield from ["", *notes]


def _leakage(task: Task) -> Iterator[Entry]:
    rows, notes = traversal.measure(task.folder, task.plots)
    yield "\nThe bounded-leakage engine on AVR, in simavr.\n"
    yield from rows
    yield from ["", *notes]


def _small(task: Task) -> Iterator[Entry]:
    for title, rows in small.tables(task.folder, task.board, task.jobs):
        yield f"\n{title}\n"
        yield from rows


# Each part, and the boards that it runs on.
SIMULATED: dict[str, tuple[Callable[[Task], Iterator[Entry]], list[str]]] = {
    "verify": (_verify, list(BOARDS)),
    "small": (_small, list(small.JOBS)),
    "signer": (_signer, ["m4"]),
    "leakage": (_leakage, ["avr"]),
}


def chosen(boards: list[str] | None, skipped: list[str]) -> list[tuple[str, str]]:
    """Return pairs of a part and a board."""
    # The Cortex-M33 has the Cortex-M4's kernel, and no model of its own.
    return [
        (part, board)
        for part, (_, served) in SIMULATED.items()
        for board in served
        if part not in skipped and (board in boards if boards else board != "m33")
    ]


def _job_names(part: str, board: str) -> list[str]:
    if part == "verify":
        return verify.job_names(BOARDS[board])
    return small.job_names(board) if part == "small" else []


def _run(task: Task) -> list[Entry]:
    task.folder.mkdir()
    return list(SIMULATED[task.part][0](task))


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

    print("Each part takes minutes; --skip leaves one out, and --board chooses a board.\n")
    print(LINE.format("job", "by", "instructions", "cycles", "flash", "stack"), flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Keys that are thrown away need no record in the user's state folder.
        os.environ["XDG_STATE_HOME"] = name
        show(mcuboot.row(Sysbuild(build)) for build in arguments.mcuboot)
        pairs = chosen(arguments.board, arguments.skip)
        jobs = signatures.make(folder, (job for pair in pairs for job in _job_names(*pair)))
        tasks = [Task(*pair, folder / "-".join(pair), arguments.plots, jobs) for pair in pairs]
        # Counts do not depend on the host's load, so these tasks share its cores.
        with ProcessPoolExecutor() as pool:
            for entries in pool.map(_run, tasks):
                show(entries)
        if "host" not in arguments.skip and not arguments.board:
            show(["", *host.report(folder), *slh_dsa.report(folder)])


if __name__ == "__main__":
    main()

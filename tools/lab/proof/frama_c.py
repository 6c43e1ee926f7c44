# SPDX-License-Identifier: Apache-2.0
"""Runs one proof, and lists everything that Frama-C has not proved."""

import csv
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..sources import CORE

HARNESSES = Path(__file__).parent / "c"
EVA = (
    *("-eva", "-eva-no-print", "-eva-no-show-progress", "-eva-msg-key=-initial-state"),
    *("-eva-min-loop-unroll", "1", "-eva-ilevel", "24"),
    *("-eva-split-return", "auto", "-eva-split-limit", "300", "-warn-invalid-pointer"),
)
WP = (
    "-wp",
    "-wp-prover",
    "z3,cvc4",
    "-wp-timeout",
    "100",
    "-wp-par",
    "2",
    "-wp-no-warn-memory-model",
    "-wp-model",
    "Typed+cast",
    "-wp-cache",
    "none",
    "-wp-warn-key",
    "pedantic-assigns=inactive",
)

# An alarm is a property too, and a build may lack a function that `paths` names.
# WP proves only bounds here, and no value that is seen through a cast.
EXPECTED = re.compile(
    "eva:alarm|ignoring non-existing function|Missing RTE guards|Cast with incompatible pointers"
)


@dataclass(frozen=True)
class Proof:
    # A file of c/, without its suffix.
    harness: str
    # Patterns, in the module.
    sources: str = ""
    # How many paths Eva keeps apart in which functions, so that it forgets no relation.
    paths: dict[str, int] = field(default_factory=dict)
    options: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    # ACSL for statements of the module, by file and by the text that the statement starts with.
    annotations: dict[tuple[str, str], str] = field(default_factory=dict)
    int_bits: int = 32
    engine: tuple[str, ...] = EVA

    def __str__(self) -> str:
        return " ".join([self.harness, *self.defines, f"int{self.int_bits}"])


@dataclass(frozen=True)
class Outcome:
    unproved: list[str]
    log: str


def _unproved(report: Path) -> list[str]:
    """Eva counts no alarm for a precondition that fails, so every property's status is read."""
    found = []
    for row in csv.DictReader(report.read_text().splitlines(), delimiter="\t"):
        status = row["status"]
        # A harness whose assertion is never reached may have proved nothing. In a model, or in a
        # callee's contract, that is only a case which does not arise.
        is_idle = status in ("Dead", "Unreachable") and row["function"] != "main"
        if status not in ("Valid", "Considered valid") and not is_idle:
            found.append(f"{row['file']}:{row['line']}: {status}: {row['property']}")
    return found


def _annotate(core: Path, proof: Proof) -> None:
    for (file, start), annotation in proof.annotations.items():
        text = (core / file).read_text()
        if text.count(start) != 1:
            raise ValueError(f"{file} no longer has just one statement that starts with {start!r}")
        (core / file).write_text(
            text.replace(start, f"/*@ {' '.join(annotation.split())} */ {start}")
        )


def prove(proof: Proof, core: Path = CORE, options: Sequence[str] = ()) -> Outcome:
    sources = [path for pattern in proof.sources.split() for path in sorted(core.glob(pattern))]
    # Only a glitch changes a volatile variable of ours behind the program's back.
    defines = [f"-D{name}" for name in ("volatile=", *proof.defines)]
    with tempfile.TemporaryDirectory() as folder:
        # Frama-C splits its preprocessor's options at spaces.
        Path(folder, "c").symlink_to(HARNESSES)
        _annotate(shutil.copytree(core, Path(folder, "core")), proof)
        settings = os.environ | {"PWD": folder, "WHY3CONFIG": f"{folder}/why3.conf"}
        if "-wp" in proof.engine:
            subprocess.run(["why3", "config", "detect"], env=settings, capture_output=True)
        levels = [f"{name}:{n}" for names, n in proof.paths.items() for name in names.split()]
        command = [
            *(
                "frama-c",
                "-machdep",
                f"gcc_x86_{proof.int_bits}",
                "-keep-unused-specified-functions",
            ),
            f"-cpp-extra-args=-Icore -Icore/include -Ic {' '.join(defines)}",
            f"c/{proof.harness}.c",
            *(f"core/{path.relative_to(core)}" for path in sources),
            *(
                *proof.engine,
                *proof.options,
                *options,
                "-permissive",
                f"-eva-slevel-function={','.join(levels)}",
            ),
            *("-then", "-report-csv", "report.csv"),
        ]
        done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)
        log = done.stdout + done.stderr
        if done.returncode != 0:
            return Outcome([log], log)
        # Such as a function without a body, whose effects Eva would guess.
        warnings = re.findall(r"^\[.*Warning:.*(?:\n  .*)*", log, re.MULTILINE)
        warnings = [warning for warning in warnings if not EXPECTED.search(warning)]
        return Outcome([*_unproved(Path(folder, "report.csv")), *warnings], log)

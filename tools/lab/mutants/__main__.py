# SPDX-License-Identifier: Apache-2.0
"""Mutation testing. Fails if under 95% of a folder's mutants die, or a survivor has no reason."""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .. import ROOT
from .mutant import HERE, Mutant, mutants_of
from .targets import TARGETS, Target
from .trial import INVALID, KILLED, SAME, SURVIVED

LOG = ROOT / ".cache/mutants.jsonl"
TARGET_SCORE = 0.95


def explained() -> set[str]:
    """In survivors/, a comment says why the mutants below it change nothing."""
    lines = (line for path in HERE.glob("survivors/*") for line in path.read_text().splitlines())
    return {line for line in lines if line and not line.startswith("#")}


def verdicts() -> dict[str, str]:
    return dict(json.loads(line)[:2] for line in LOG.read_text().splitlines())


def run(target: Target, mutants: list[Mutant], budget: float) -> None:
    """Try these mutants in a copy of the checkout."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "checkout")
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "build"))
        (copy / ".cache").symlink_to(ROOT / ".cache")
        job = {
            "files": sorted({str(mutant.path.relative_to(ROOT)) for mutant in mutants}),
            "mutants": [mutant.name for mutant in mutants],
            "tests": target.tests,
            "budget": budget,
            "log": str(LOG),
        }
        settings = {
            "PYTHONPATH": str(copy / "tools"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "ASAN_OPTIONS": "detect_leaks=0:symbolize=0",
            "TMPDIR": folder,
        }
        command = [sys.executable, "-m", "lab.mutants.trial"]
        subprocess.run(
            command,
            input=json.dumps(job),
            text=True,
            cwd=copy,
            env=os.environ | settings,
            check=True,
        )


def report(mutants: list[Mutant]) -> bool:
    known, reasons = verdicts(), explained()
    counts: dict[str, Counter[str]] = {}
    unexplained = []
    for mutant in mutants:
        verdict = SURVIVED if mutant.name in reasons else known.get(mutant.name, SURVIVED)
        counts.setdefault(mutant.path.parent.name, Counter())[verdict] += 1
        if verdict == SURVIVED and mutant.name not in reasons:
            unexplained.append(mutant)
            print(f"{mutant.line:4} {mutant.name}")
    print(f"{'':10}{'Killed':>8}{'Survived':>10}{'Score':>8}{'Same code':>11}{'Invalid':>9}")
    scores = []
    for folder, count in counts.items():
        scores.append(count[KILLED] / max(1, count[KILLED] + count[SURVIVED]))
        print(
            f"{folder + '/':10}{count[KILLED]:8}{count[SURVIVED]:10}{scores[-1]:8.1%}"
            f"{count[SAME]:11}{count[INVALID]:9}"
        )
    print(f"Survivors without a reason: {len(unexplained)}")
    return not unexplained and min(scores) >= TARGET_SCORE


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run mutate", description=__doc__)
    parser.add_argument("only", nargs="*", help="folders or files, such as image or store/index.c")
    parser.add_argument("--resume", action="store_true", help="try again only what has not died")
    parser.add_argument("--report", action="store_true", help="print the verdicts so far")
    parser.add_argument("--seconds", type=float, default=math.inf, help="of tests for a mutant")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    LOG.parent.mkdir(exist_ok=True)
    LOG.touch()
    settled = explained()
    if options.resume:
        settled |= {name for name, verdict in verdicts().items() if verdict != SURVIVED}
    everything, jobs = [], []
    for target in TARGETS:
        mutants = [
            mutant
            for path in target.paths()
            if f"{path.parent.name}/{path.name}".startswith(tuple(options.only) or "")
            for mutant in mutants_of(path)
        ]
        everything += mutants
        if due := [mutant for mutant in mutants if mutant.name not in settled]:
            share = math.ceil(len(due) / options.jobs)
            jobs += [(target, due[at : at + share]) for at in range(0, len(due), share)]
    if not everything:
        parser.error("no such file is among the targets")
    if not options.report:
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(lambda job: run(job[0], job[1], options.seconds), jobs))
    sys.exit(not report(everything))


main()

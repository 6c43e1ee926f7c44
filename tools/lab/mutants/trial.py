# SPDX-License-Identifier: Apache-2.0
"""Runs the tests against one mutant after another. It changes the checkout that it is in.

The tests run once here, which fills their caches and builds their programs. Each mutant then gets a
fork of this process, and first meets the tests that killed the mutants before it.
"""

import gc
import json
import math
import os
import resource
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from .. import ROOT, programs
from .mutant import Mutant, compiled, compiles, mutants_of

KILLED, SURVIVED, INVALID, SAME = "killed", "survived", "invalid", "same"
PYTEST = ["-qx", "--tb=short", "-p", "no:cacheprovider", "-m", "not slow"]
# For a mutant that waits without end. One that loops meets its limit on CPU time far sooner.
PATIENCE = 60


def cpu_seconds() -> float:
    return sum(os.times()[:4])


@dataclass(eq=False)
class Stopwatch:
    seconds: dict[str, float] = field(default_factory=dict)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        start = cpu_seconds()
        yield
        self.seconds[item.nodeid] = cpu_seconds() - start


@dataclass(eq=False)
class Runner:
    """In the fork. Notes each test before it starts, and ends the process at the first failure."""

    order: list[str]
    seconds: dict[str, float]
    progress: Path

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[name] for name in self.order if name in by_name]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.progress.write_text(nodeid)
        limit = sum(os.times()[:2]) + 1.5 + 4 * self.seconds[nodeid]
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(limit), resource.RLIM_INFINITY))
        signal.alarm(PATIENCE + int(4 * self.seconds[nodeid]))

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            if call.excinfo.errisinstance(programs.BuildError):
                self.progress.write_text(INVALID)
            os._exit(1)


def forget_python() -> None:
    """So that the package, and the tests that hold parts of it, are imported anew."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) or ""
        if file.endswith(".py") and file.startswith((f"{ROOT}/tests", f"{ROOT}/tools/merkleboot")):
            del sys.modules[name]


class Trial:
    def __init__(self, tests: list[str], budget: float, is_python: bool) -> None:
        self.is_python = is_python
        self.budget = budget
        self.kills: Counter[str] = Counter()
        self.recent: list[str] = []
        stopwatch = Stopwatch()
        # The second run has nothing left to build.
        for _ in range(2):
            if pytest.main([*PYTEST, *tests], [stopwatch]) != pytest.ExitCode.OK:
                sys.exit("the tests fail without a mutant")
        self.seconds = stopwatch.seconds
        programs.extra_flags += ["-O0", "-w", "-fuse-ld=gold"]
        # The collector would make each fork copy every page.
        gc.freeze()
        if self.failure(list(self.seconds)) is not None:
            sys.exit("the tests fail in a fork, without a mutant")

    def order(self) -> list[str]:
        def yield_of(test: str) -> float:
            return (0.2 + self.kills[test]) / (0.02 + self.seconds[test])

        ranked = dict.fromkeys([*self.recent, *sorted(self.seconds, key=yield_of, reverse=True)])
        chosen, spent = [], 0.0
        for test in ranked:
            if spent + self.seconds[test] <= self.budget:
                chosen.append(test)
                spent += self.seconds[test]
        return chosen

    def failure(self, tests: list[str]) -> str | None:
        """Return the test that fails first, which is "" if they cannot even be imported."""
        progress = ROOT / "progress"
        progress.write_text("")
        if (child := os.fork()) == 0:
            try:
                os.setsid()
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                signal.alarm(PATIENCE)
                if self.is_python:
                    forget_python()
                files = dict.fromkeys(test.partition("::")[0] for test in tests)
                runner = Runner(tests, self.seconds, progress)
                os._exit(pytest.main([*PYTEST, f"--basetemp={ROOT}/tmp", *files], [runner]))
            finally:
                os._exit(1)
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        os.killpg(child, signal.SIGKILL)
        return progress.read_text() if os.waitpid(child, 0)[1] else None

    def verdict(self, mutant: Mutant) -> str:
        before = _unchanged(mutant.path)
        # Collecting is much of the cost, and most mutants fall to the last killer's file.
        order = self.order()
        first = [test for test in order if test.split("::")[0] == order[0].split("::")[0]]
        quick = [test for test in first if test in self.recent or self.seconds[test] < 0.1]
        rest = [test for test in order if test not in quick]
        with mutant.planted():
            if not compiles(mutant.path):
                return INVALID
            test = self.failure(quick) if quick else None
            if test is None and all(map(bytes.__eq__, compiled(mutant.path), before)):
                return SAME
            if test is None and rest:
                test = self.failure(rest)
        if test is None or test == INVALID:
            return test or SURVIVED
        if test:
            self.kills[test] += 1
            self.recent = [test, *(other for other in self.recent if other != test)][:3]
        return KILLED


@cache
def _unchanged(path: Path) -> list[bytes]:
    return list(compiled(path))


def main(job: dict[str, Any]) -> None:
    sys.dont_write_bytecode = False
    trial = Trial(job["tests"], job["budget"], job["files"][0].endswith(".py"))
    # A cached module is taken for current if its source has the same size and second.
    sys.dont_write_bytecode = True
    wanted = set(job["mutants"])
    for file in job["files"]:
        for stale in (ROOT / file).parent.glob(f"__pycache__/{Path(file).stem}.*"):
            stale.unlink()
        for mutant in mutants_of(ROOT / file):
            if mutant.name in wanted:
                start = time.monotonic()
                verdict = trial.verdict(mutant)
                with Path(job["log"]).open("a") as log:
                    print(json.dumps([mutant.name, verdict, time.monotonic() - start]), file=log)


if __name__ == "__main__":
    main(json.load(sys.stdin))

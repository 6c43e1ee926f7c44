# SPDX-License-Identifier: Apache-2.0
"""Builds host programs from shared objects, and compiles a file again only if it has changed."""

import atexit
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

Arguments = Sequence[str | Path]

# tools/run sets this for its second pass, to the folder that keeps gcov's counts.
COVERAGE_FOLDER = os.environ.get("MERKLEBOOT_COVERAGE")
# Added to each command, without a part in what counts as changed.
extra_flags: list[str] = []


class BuildError(Exception):
    pass


@cache
def folder() -> Path:
    path = tempfile.mkdtemp(dir=COVERAGE_FOLDER)
    if not COVERAGE_FOLDER:
        atexit.register(shutil.rmtree, path)
    return Path(path)


def _output(stem: str, command: Arguments) -> Path:
    return folder() / f"{stem}-{hashlib.sha256(repr(command).encode()).hexdigest()[:16]}"


def _is_newer(output: Path, inputs: Sequence[Path]) -> bool:
    if not output.exists():
        return False
    made = output.stat().st_mtime_ns
    return all(path.stat().st_mtime_ns <= made for path in inputs)


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise BuildError(done.stderr)


@cache
def _inputs(rule: Path) -> list[Path]:
    names = re.findall(r"(?:\\ |[^\s\\])+", rule.read_text().partition(": ")[2])
    return [Path(name.replace("\\ ", " ")) for name in names]


def _compile(compiler: Arguments, source: Path) -> Path:
    output = _output(source.stem, [*compiler, source]).with_suffix(".o")
    rule = output.with_suffix(".d")
    if not rule.exists() or not _is_newer(output, _inputs(rule)):
        _run(*compiler, *extra_flags, "-MMD", "-c", source, "-o", output)
    return output


def build(compiler: Arguments, sources: Sequence[Path], libraries: Arguments = ()) -> Path:
    """Return the program. It is quick to call before each run, and a mutant needs that."""
    objects = [_compile(compiler, source) for source in sources]
    command = [*compiler, *objects, *libraries]
    program = _output(sources[0].stem, command)
    if not _is_newer(program, objects):
        _run(*command, *extra_flags, "-o", program)
    return program

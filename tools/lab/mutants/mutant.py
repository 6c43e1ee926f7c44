# SPDX-License-Identifier: Apache-2.0
"""The mutants that universalmutator makes of a file, and what a compiler can tell of them."""

import ast
import contextlib
import io
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from universalmutator.mutator import mutants_regexp

from ..firmware import INCLUDES
from ..sources import c_files

HERE = Path(__file__).parent
# Between them they compile every line.
BACK_ENDS: tuple[list[str], ...] = ([], ["-DMKB_SMALL"], ["-DMKB_SHA256_MBEDTLS"])
FUNCTION = re.compile(r"^\s*def (\w+)|^\w[^(=]*?(\w+)\(")


@dataclass(frozen=True)
class Mutant:
    path: Path
    line: int
    text: str
    # File, function and text, so that it outlasts changes to other lines.
    name: str

    @contextlib.contextmanager
    def planted(self) -> Iterator[None]:
        original = self.path.read_text()
        lines = original.splitlines(keepends=True)
        lines[self.line - 1] = self.text
        self.path.write_text("".join(lines))
        try:
            yield
        finally:
            self.path.write_text(original)


def mutants_of(path: Path) -> Iterator[Mutant]:
    lines = path.read_text().splitlines(keepends=True)
    rules = HERE / ("python.rules" if path.suffix == ".py" else "c.rules")
    with contextlib.redirect_stdout(io.StringIO()):
        found = mutants_regexp(lines, [str(rules)], ignorePatterns=[], ignoreStringOnly=True)
    seen: Counter[str] = Counter()
    for line, text, *_ in found:
        above = (FUNCTION.match(earlier) for earlier in reversed(lines[:line]))
        function = next((match[1] or match[2] for match in above if match), "-")
        name = f"{path.parent.name}/{path.name} {function}: {' '.join(text.split())}"
        seen[name] += 1
        yield Mutant(path, line, text, name + f" #{seen[name]}" * (seen[name] > 1))


def compiles(path: Path) -> bool:
    if path.suffix != ".py":
        command = ["gcc", "-fsyntax-only", "-w", *INCLUDES, str(path)]
        return subprocess.run(command, capture_output=True).returncode == 0
    try:
        ast.parse(path.read_text())
    except SyntaxError:
        return False
    return True


@cache
def _includers(header: Path) -> list[Path]:
    def includes(unit: Path) -> bool:
        rule = subprocess.check_output(["gcc", "-MM", *INCLUDES, str(unit)], text=True)
        return f"/{header.name}" in rule

    units = sorted(
        c_files("verify", "image", "signer"), key=lambda unit: unit.parent != header.parent
    )
    return list(filter(includes, units))


def compiled(path: Path) -> Iterator[bytes]:
    """A mutant for which this stays the same is the same program."""
    if path.suffix == ".py":
        tree = ast.parse(path.read_text())
        for node in ast.walk(tree):
            # Docstrings do not count.
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = None
        yield ast.dump(tree).encode()
        return
    units = [path] if path.suffix == ".c" else _includers(path)
    command = ["gcc", "-O1", "-S", "-w", "-o", "-", *INCLUDES]
    for unit in units:
        for flags in BACK_ENDS:
            yield subprocess.run([*command, *flags, unit], capture_output=True).stdout

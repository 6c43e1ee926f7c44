# SPDX-License-Identifier: Apache-2.0
"""Builds and runs the programs in signer/ that count what a signer does on the host."""

import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from . import ROOT
from .firmware import INCLUDES
from .sources import c_files

PROGRAMS = ROOT / "tools/lab/signer"
NATIVE = ROOT / "tools/merkleboot/native"
# What to add to a program's build.
TRAVERSALS: dict[str, list[str | Path]] = {
    "bds": [PROGRAMS / "plain_bds.c", "-Wl,--wrap=mkb_traversal_next,--wrap=mkb_traversal_updates"],
    "balanced": [],
}


def gmss_sources() -> list[Path]:
    paths = c_files("verify", "signer")
    return [path for path in paths if not path.name.startswith(("xmss", "slh"))]


def build(program: Path, arguments: Sequence[str | Path]) -> Path:
    compiler = ["gcc", "-O2", "-std=c99", "-Wall", "-Wextra", "-Werror", *INCLUDES]
    subprocess.run([*compiler, PROGRAMS / "ram_flash.c", *arguments, "-o", program], check=True)
    return program


def build_life(folder: Path, traversal: str = "balanced") -> Path:
    flags = ["-DMKB_SHA256_HOST", f"-I{NATIVE}", "-Wl,--wrap=mkb_sha256_compress"]
    sources = [PROGRAMS / "life.c", NATIVE / "dispatch.c", *gmss_sources()]
    return build(folder / f"life-{traversal}", [*flags, *sources, *TRAVERSALS[traversal]])


def run(program: Path, *arguments: object) -> dict[str, list[str]]:
    """Return the rest of each line that it prints, by the line's first word."""
    lines = defaultdict(list)
    for line in subprocess.check_output([program, *map(str, arguments)], text=True).splitlines():
        name, _, rest = line.partition(" ")
        lines[name].append(rest)
    return lines

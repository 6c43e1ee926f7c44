# SPDX-License-Identifier: Apache-2.0
"""The module's source files, from the lists that every build shares."""

from pathlib import Path

from . import ROOT

CORE = ROOT / "modules/merkleboot"


def listed(*names: str) -> list[Path]:
    """Return the C and assembly files of these lists in the module's sources/."""
    lists = (CORE / f"sources/{name}.txt" for name in names)
    patterns = (pattern for path in lists for pattern in path.read_text().split())
    return [path for pattern in patterns for path in sorted(CORE.glob(pattern))]


def c_files(*names: str) -> list[Path]:
    return [path for path in listed(*names) if path.suffix == ".c"]

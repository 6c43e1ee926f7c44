# SPDX-License-Identifier: Apache-2.0
"""C libraries' source, from the Rust crates that carry it. It is kept in .cache/."""

import os
import subprocess
from pathlib import Path

from .. import ROOT

CARGO_HOME = ROOT / ".cache/cargo"


def download(crate: str, version: str) -> Path:
    """Return the unpacked crate. Nothing of it is built or run."""
    pattern = f"registry/src/*/{crate}-{version}/.cargo-ok"
    if not any(CARGO_HOME.glob(pattern)):
        subprocess.run(
            ["cargo", "info", "--quiet", f"{crate}@{version}"],
            env={**os.environ, "CARGO_HOME": str(CARGO_HOME)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return min(CARGO_HOME.glob(pattern)).parent

#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Keeps `west flash` from flashing an image that is still to be signed.

`west flash` builds first, and each build makes this script the default runner for as long as that
is so. Naming a missing file would not do: several runners then fall back on the ELF file.
"""

import sys
from pathlib import Path

RUNNER = "misc-flasher"
HEADING = "merkleboot: not flashed: the image is NOT SIGNED. Sign it, and run 'west flash' again:"
# In runners.yaml, the entries as they were.
SAVED = "merkleboot-saved"
ADVICE = "merkleboot/unsigned.txt"


def guard(runners: Path, advice: dict[Path, str]) -> None:
    """`advice` has each unsigned file, and how to sign it."""
    if not runners.exists():
        return
    text = runners.read_text(encoding="utf-8")
    if not advice and SAVED not in text:
        return
    # Not at the top: as a runner, this may get another Python than the build's.
    import yaml

    settings = yaml.safe_load(text)
    settings |= settings.pop(SAVED, {})

    flashed = {Path(settings["config"].get(f"{kind}_file", "")).name for kind in ("hex", "bin")}
    # The nRF Connect SDK flashes merged.hex, which it makes from the signed HEX.
    is_merged = any(name.startswith("merged") for name in flashed)
    lines = [
        line
        for file, line in advice.items()
        if file.name in flashed or (is_merged and file.name.endswith(".signed.hex"))
    ]
    if lines and "flash-runner" in settings:
        (runners.parent / ADVICE).write_text("\n  ".join([HEADING, *lines]), encoding="utf-8")
        settings |= {
            SAVED: {name: settings[name] for name in ("runners", "flash-runner", "args")},
            "runners": [*dict.fromkeys([*settings["runners"], RUNNER])],
            "flash-runner": RUNNER,
            "args": {**settings["args"], RUNNER: [str(Path(__file__).resolve())]},
        }
    runners.write_text(yaml.safe_dump(settings, sort_keys=False, width=sys.maxsize))


if __name__ == "__main__":
    sys.exit(Path(sys.argv[1], "zephyr", ADVICE).read_text(encoding="utf-8"))

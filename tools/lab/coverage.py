# SPDX-License-Identifier: Apache-2.0
"""Prints the C's coverage, from the counts that test programs left under a folder.

Fails if image/, verify/ or store/ has a branch that no test takes, unless only a glitch can.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from .sources import CORE

FOLDERS = ("hash", "verify", "image", "sign", "store")
COMPLETE = ("verify", "image", "store")
# Each repeats a test that has already passed, so only a glitch takes its other branch.
GLITCH_ONLY = (
    "source->read == again->read",
    "size > sizeof(hash)",
    "if (mkb_image_parse_header(&header, raw_header, slot->size) != MKB_OK)",
)


def report(counts: Path) -> None:
    summary, page = counts / "summary.json", counts / "index.html"
    subprocess.run(
        [
            *(sys.executable, "-m", "gcovr", "--root", CORE, counts),
            # A function that has a variant for each back end starts at several lines.
            "--merge-mode-functions=merge-use-line-min",
            # Threads share the counters without a lock, and SHA-256's pass 2^32.
            "--gcov-ignore-parse-errors=negative_hits.warn_once_per_file",
            "--gcov-suspicious-hits-threshold=0",
            f"--exclude-branches-by-pattern=.*({'|'.join(map(re.escape, GLITCH_ONLY))})",
            *("--json-summary", summary, "--html-details", page),
        ],
        check=True,
    )
    files = json.loads(summary.read_text())["files"]
    print(f"{'Coverage':8}{'Branches':>22}{'Lines':>22}")
    for folder in FOLDERS:
        own = [file for file in files if Path(file["filename"]).parts[0] == folder]
        row = f"{folder + '/':8}"
        for kind in ("branch", "line"):
            covered = sum(file[f"{kind}_covered"] for file in own)
            total = sum(file[f"{kind}_total"] for file in own)
            if not covered:
                sys.exit(f"{counts} has no counts for {folder}/")
            row += f"{covered:>7} of {total:>4} {covered / total:6.1%}"
        print(row)
    print(f"Line by line: {page}")
    if incomplete := [
        file["filename"]
        for file in files
        if Path(file["filename"]).parts[0] in COMPLETE
        and file["branch_covered"] < file["branch_total"]
    ]:
        sys.exit(f"No test takes some branch of {', '.join(incomplete)}")


if __name__ == "__main__":
    report(Path(sys.argv[1]).absolute())

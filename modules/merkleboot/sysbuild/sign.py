#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Stands in for imgtool in the signing step: sign.py sign [OPTION...] IN OUT

sign.cmake copies this file into the build, beside sign.txt. That has a value a line: an input,
the one to use in its place, the bytes that must stay free of --slot-size, and the command's words.
"""

import subprocess
import sys
from pathlib import Path


def main() -> int:
    _, _verb, *options, source, output = sys.argv
    settings = Path(__file__).with_name("sign.txt").read_text(encoding="utf-8")
    replaced, replacement, reserved, *command = settings.splitlines()
    if Path(source) == Path(replaced):
        source = replacement
    if int(reserved):
        slot_size = int(options[options.index("--slot-size") + 1], 0)
        command += ["--max-size", str(slot_size - int(reserved))]
    # If signing fails, the last build's image must not pass for this one's.
    Path(output).unlink(missing_ok=True)
    return subprocess.call([*command, *options, source, output])


if __name__ == "__main__":
    sys.exit(main())

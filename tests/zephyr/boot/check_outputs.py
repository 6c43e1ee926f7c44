# SPDX-License-Identifier: Apache-2.0
"""check_outputs.py FOLDER KERNEL: fails a build that lacks that kernel or a signed output.

It is part of the build, so that it also serves boards that nothing here can run.
"""

import re
import subprocess
import sys
from pathlib import Path

folder, kernel = Path(sys.argv[1]), sys.argv[2]

placed = (folder / "mcuboot/zephyr/zephyr.map").read_text().partition("and memory map")[2]
code = r"^ \.text\S*\s+0x\w+ +0x0*[1-9a-f]\w* \S*libmerkleboot\.a\(compress_(\w+)\."
# Those two have only what a kernel leaves to C.
kernels = set(re.findall(code, placed, re.MULTILINE)) - {"generic", "start"}
if kernels != {kernel}:
    sys.exit(f"MCUboot should hash with {kernel}, but has {sorted(kernels)}")

for name in ("zephyr.signed.bin", "zephyr.signed.hex"):
    image = folder / "boot/zephyr" / name
    subprocess.run(["merkleboot", "verify", "-k", folder / "keys/1", image], check=True)

# SPDX-License-Identifier: Apache-2.0
"""The options, markers and fixtures are those of ../boot."""

import runpy
import sys
from pathlib import Path

BOOT = Path(__file__).parents[1] / "boot"
sys.path.append(str(BOOT))
for module in ("conftest.py", "test_smp.py"):
    globals().update(
        (name, value)
        for name, value in runpy.run_path(str(BOOT / module)).items()
        if name.startswith("pytest_") or name in ("build", "release", "board", "wait_for")
    )

# SPDX-License-Identifier: Apache-2.0
"""Runs the tests in c/image, which take each rule of image/ to its bounds."""

import subprocess

import pytest

from backends import program
from lab import ROOT

FOLDER = ROOT / "tests/core/c/image"


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("test_*.c")))
def test_image(name):
    faults = ["-Wl,--wrap=mkb_is_ok,--wrap=mkb_sha256_final"]
    built = program("portable", sorted(FOLDER.glob("*.c")), faults)
    done = subprocess.run([built, name], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) == (FOLDER / name).read_text().count("\nTEST(")

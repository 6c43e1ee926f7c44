# SPDX-License-Identifier: Apache-2.0
"""<merkleboot/version.h> alone decides the version of the C module, the package and the command."""

import re
import subprocess
import sys

import pytest

import merkleboot
from lab import ROOT
from merkleboot.cli import main

PROGRAM = """
#include <merkleboot/version.h>
#include <stdio.h>
#if MKB_VERSION_MAJOR + MKB_VERSION_MINOR + MKB_VERSION_PATCH == 0
#error The preprocessor cannot compare the version.
#endif
int main(void) { return fputs(MKB_VERSION_STRING, stdout) < 0; }
"""


@pytest.fixture(scope="module")
def version(tmp_path_factory):
    """What a program sees that is built with a compiler and nothing else."""
    program = tmp_path_factory.mktemp("version") / "program"
    flags = ["-std=c99", "-pedantic", "-Wundef", "-Werror", f"-I{ROOT}/modules/merkleboot/include"]
    subprocess.run(["gcc", *flags, "-xc", "-", "-o", program], input=PROGRAM.encode(), check=True)
    return subprocess.check_output([program], text=True)


def test_package_and_command_have_the_headers_version(version, tmp_path, monkeypatch, capsys):
    # The metadata that an installation would get, ahead of any that is installed.
    command = [sys.executable, "setup.py", "--quiet", "egg_info", "--egg-base", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    assert merkleboot.__version__ == version
    main(["--version"])
    assert capsys.readouterr().out.split()[-1] == version


def test_other_names_stay_unknown():
    assert not hasattr(merkleboot, "__versions__")


def test_changelog_starts_with_the_version(version):
    assert re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.M)[0] == version

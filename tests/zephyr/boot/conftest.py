# SPDX-License-Identifier: Apache-2.0
"""Each scenario of testcase.yaml runs the tests that apply to its build."""

import os
import re
from pathlib import Path

import pytest
from release import Release
from targets import Device, Simulation

from lab.sim.sysbuild import Sysbuild


def pytest_addoption(parser):
    parser.addoption("--simulate", type=Path, help="a sysbuild folder to boot in Renode")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*options): MCUboot has one of these options")
    config.addinivalue_line("markers", "needs_file(path): the build folder has this file")
    config.addinivalue_line("markers", "simulated: it cuts power, or reads flash or a second UART")
    folder = config.getoption("--simulate") or Path(config.getoption("--build-dir"))
    config.build = Sysbuild(folder.resolve())
    if config.getoption("--simulate"):
        # Twister ends a run on a Renode board by killing the process that this file names.
        (folder / "renode.pid").write_text(str(os.getpid()))


def pytest_collection_modifyitems(config, items):
    build = config.build
    applicable = [
        item
        for item in items
        if all(build.has(*mark.args) for mark in item.iter_markers("needs"))
        and all((build.folder / mark.args[0]).exists() for mark in item.iter_markers("needs_file"))
    ]
    # An option that a later MCUboot renames would take its tests away in silence.
    cache = (build.folder / "CMakeCache.txt").read_text()
    for expected in re.findall(r"^TEST_COUNT:\w+=(\d+)", cache, re.M):
        if len(applicable) != int(expected) and not config.getoption("keyword"):
            names = ", ".join(item.name for item in applicable)
            pytest.exit(f"TEST_COUNT is {expected}, but {len(applicable)} apply: {names}", 1)
    simulate = config.getoption("--simulate")
    items[:] = [item for item in applicable if simulate or not item.get_closest_marker("simulated")]


@pytest.fixture
def build(request):
    return request.config.build


@pytest.fixture
def release(build, tmp_path):
    return Release(build, tmp_path)


@pytest.fixture
def boot(request, build):
    if request.config.getoption("--simulate"):
        return Simulation(build).boot
    return Device(request.getfixturevalue("unlaunched_dut"), build).boot

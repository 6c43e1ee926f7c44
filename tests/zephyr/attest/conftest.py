# SPDX-License-Identifier: Apache-2.0
import os
from pathlib import Path

import pytest
from attest_board import Board

from lab.sim import live
from lab.sim.sysbuild import Sysbuild


def pytest_addoption(parser):
    parser.addoption("--sysbuild", type=Path, required=True)


@pytest.fixture(scope="session")
def build(request):
    folder = request.config.getoption("--sysbuild").resolve()
    # Twister ends a run on a Renode board by killing the process that this file names.
    (folder / "renode.pid").write_text(str(os.getpid()))
    return Sysbuild(folder)


@pytest.fixture(scope="session")
def renode(build):
    with live.running(build.partition("slot1").start) as board:
        board.monitor(f"sysbus.uart0 CreateFileBackend @{board.folder}/console true")
        yield board


@pytest.fixture
def board(renode, build, tmp_path, monkeypatch):
    """MCUboot and the application, just started, with no key; and a host that has seen none."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    board = Board(renode, build)
    assert "no key" in board.install()
    yield board
    board.close()

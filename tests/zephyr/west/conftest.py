# SPDX-License-Identifier: Apache-2.0

import pytest
from project import QUICK_TYPE, Project

import merkleboot


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    project = Project(tmp_path)
    merkleboot.generate_key(project.key, QUICK_TYPE)
    return project

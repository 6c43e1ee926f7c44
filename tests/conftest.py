# SPDX-License-Identifier: Apache-2.0
import os
import shutil
from dataclasses import dataclass

import pytest
from click.testing import CliRunner
from imgtool.main import imgtool as imgtool_command

from lab import ROOT
from merkleboot.cli import main

# That tier needs a west workspace.
collect_ignore = ["zephyr"]


@pytest.fixture(scope="session")
def vectors():
    folder = ROOT.parent / "shared/vectors"
    if not folder.is_dir():
        is_needed = os.environ.get("CI") and not os.environ.get("MERKLEBOOT_VECTORS_OPTIONAL")
        (pytest.fail if is_needed else pytest.skip)(f"no public vectors in {folder}")
    return folder


@pytest.fixture(scope="session", autouse=True)
def shared_state_folder(tmp_path_factory):
    """Keep fixtures that outlive a test away from the user's own state and passphrase."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.delenv("MERKLEBOOT_PASSPHRASE", raising=False)
        patch.delenv("MERKLEBOOT_SIGNER_TIMEOUT", raising=False)
        yield


@pytest.fixture(autouse=True)
def new_machine(tmp_path_factory, monkeypatch):
    """Each test starts with an empty state folder, and gets another by calling this."""

    def move():
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))

    move()
    return move


@pytest.fixture(scope="session")
def unused_keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name, bits in (("key", 256), ("other", 256), ("short", 192)):
        main(["keygen", "-k", str(folder / name), "-t", f"xmss-sha2_10_{bits}"])
    return folder


@pytest.fixture
def workdir(tmp_path, unused_keys, monkeypatch):
    """A current folder with the unused keys `key`, `other` and `short` (n=24), and `app.bin`."""
    folder = shutil.copytree(unused_keys, tmp_path / "a folder?#%20 é")
    (folder / "app.bin").write_bytes(bytes(range(251)) * 12)
    monkeypatch.chdir(folder)
    return folder


@dataclass
class Result:
    status: int
    out: bytes
    err: str


class Cli:
    """Runs the command in this process."""

    def __init__(self, capture, folder):
        self.capture = capture
        self.folder = folder

    def run(self, *arguments):
        self.capture.readouterr()
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as stop:
            status = stop.code
        out, err = self.capture.readouterr()
        return Result(status, out, err.decode())

    def __call__(self, *arguments):
        result = self.run(*arguments)
        assert result.status == 0, result.err
        return result.out

    def refuses(self, cause, *arguments, status=1):
        """Check for one line that names the cause, and that no file changed, keys included."""
        before = self.snapshot()
        result = self.run(*arguments)
        assert (result.status, result.out) == (status, b""), result.err
        assert result.err.count("\n") == 1
        assert cause in result.err
        assert self.snapshot() == before

    def snapshot(self):
        small = (p for p in self.folder.rglob("*") if p.is_file() and p.stat().st_size < 1 << 24)
        return {path: path.read_bytes() for path in small}


@pytest.fixture
def cli(capsysbinary, workdir):
    return Cli(capsysbinary, workdir)


@pytest.fixture
def imgtool(workdir):
    def run(*arguments):
        return CliRunner().invoke(imgtool_command, list(map(str, arguments)))

    def must_succeed(*arguments):
        result = run(*arguments)
        assert result.exit_code == 0, result.output

    must_succeed.run = run
    return must_succeed

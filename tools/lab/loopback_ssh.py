# SPDX-License-Identifier: Apache-2.0
"""An OpenSSH server on 127.0.0.1 with its own keys and settings."""

import os
import pwd
import shlex
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HOST = "127.0.0.1"


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


class Server:
    def __init__(self, folder: Path, forced_command: str) -> None:
        self.folder, self.port = folder, _free_port()
        for name in ("host", "client"):
            keygen: list[str | Path] = [
                "ssh-keygen",
                "-q",
                "-t",
                "ed25519",
                "-N",
                "",
                "-f",
                folder / name,
            ]
            subprocess.run(keygen, check=True)
        client = (folder / "client.pub").read_text()
        (folder / "authorized").write_text(f'restrict,command="{forced_command}" {client}')
        (folder / "known").write_text(f"signer {(folder / 'host.pub').read_text()}")
        (folder / "sshd_config").write_text(
            f"""
            ListenAddress {HOST}:{self.port}
            HostKey "{folder}/host"
            AuthorizedKeysFile "{folder}/authorized"
            AuthenticationMethods publickey
            PermitRootLogin forced-commands-only
            PidFile none
            StrictModes no
            MaxStartups 64
            SetEnv "HOME={folder}"
            """
        )
        (folder / "ssh_config").write_text(
            f"""
            HostName {HOST}
            User {pwd.getpwuid(os.geteuid()).pw_name}
            IdentityFile "{folder}/client"
            IdentitiesOnly yes
            IdentityAgent none
            HostKeyAlias signer
            UserKnownHostsFile "{folder}/known"
            GlobalKnownHostsFile none
            UpdateHostKeys no
            KexAlgorithms curve25519-sha256
            BatchMode yes
            """
        )

    def client(self, port: int | None = None) -> str:
        config = str(self.folder / "ssh_config")
        return shlex.join(["ssh", "-F", config, "-p", str(port or self.port), "signer"])

    @contextmanager
    def running(self) -> Iterator["Server"]:
        if os.geteuid() == 0:
            # Only root's sshd needs this empty folder, which Debian makes when the service starts.
            Path("/run/sshd").mkdir(0o755, exist_ok=True)
        log = self.folder / "sshd.log"
        log.touch()
        command: list[str | Path] = [
            "/usr/sbin/sshd",
            "-D",
            "-f",
            self.folder / "sshd_config",
            "-E",
            log,
        ]
        with subprocess.Popen(command) as sshd:
            try:
                while "Server listening" not in log.read_text():
                    assert sshd.poll() is None, log.read_text()
                    time.sleep(0.05)
                yield self
            finally:
                sshd.terminate()

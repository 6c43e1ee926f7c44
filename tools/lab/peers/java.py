# SPDX-License-Identifier: Apache-2.0
"""Runs a Java source file over Bouncy Castle, which Maven fetches on first use."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import ROOT

# 1.82 has no XMSS with n=24.
VERSION = "1.85"
CACHE = ROOT / ".cache"
JAR = CACHE / f"bcprov-jdk18on-{VERSION}.jar"
SLH_DSA_PEER = Path(__file__).with_name("SlhDsaPeer.java")

Ask = Callable[..., list[str]]


def _jar() -> Path:
    if not JAR.exists():
        CACHE.mkdir(exist_ok=True)
        # The jar appears whole, however many tests ask for it at once.
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            subprocess.run(
                [
                    *("mvn", "--batch-mode", "--quiet", "dependency:copy"),
                    f"-Dartifact=org.bouncycastle:bcprov-jdk18on:{VERSION}",
                    f"-DoutputDirectory={folder}",
                ],
                cwd=folder,
                check=True,
            )
            Path(folder, JAR.name).replace(JAR)
    return JAR


@contextmanager
def running(source: Path) -> Iterator[Ask]:
    """Yield a function that sends its arguments as a line of words, and returns the answer's.

    Bytes are sent in hexadecimal.
    """
    command: list[str | Path] = ["java", "-XX:+UseSerialGC", "-cp", _jar(), source]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:

        def ask(*request: object) -> list[str]:
            assert jvm.stdin and jvm.stdout
            words = (word.hex() if isinstance(word, bytes) else word for word in request)
            print(*words, file=jvm.stdin, flush=True)
            if not (answer := jvm.stdout.readline()):
                raise RuntimeError(f"{source.name} ended without an answer")
            return list(answer.split())

        yield ask

# SPDX-License-Identifier: Apache-2.0
"""Users' text stays text, whatever it holds and whatever the terminal can show."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import RAW_OPTIONS

NAME = os.fsdecode("é鍵\u202e\x1b[2J\r\x9b".encode() + b"\xff")
CONTROLS = r"\u202e\x1b[2J\r\x9b"
SHOWN = {"utf-8": "é鍵", "cp1252": r"é\u9375", "ascii": r"\xe9\u9375"}


def run(encoding, *words, **options):
    environment = os.environ | {"PYTHONIOENCODING": encoding, "LC_ALL": "C.UTF-8"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-m", "merkleboot", *words], env=environment, **options)


@pytest.mark.parametrize("encoding", SHOWN)
def test_in_output_warnings_and_errors(cli, encoding):
    Path(NAME).write_bytes(b"\x7fELF")
    sign = ("sign", "-k", "key", "--effort", "0", *RAW_OPTIONS)
    cli(*sign, "app.bin", f"{NAME}.bin")
    for words, status, lines in (
        (("split", "-k", "key", "-n", "1", f"{NAME}.key"), 0, 2),
        (("log", "-k", "key"), 0, 2),
        ((*sign, "--max-size", "1", NAME, "out"), 1, 2),
    ):
        result = run(encoding, *words)
        shown = (result.stdout + result.stderr).decode(encoding).split("\n")[:-1]
        assert (result.returncode, len(shown)) == (status, lines), shown
        assert all(line.isprintable() for line in shown)
        assert SHOWN[encoding] + CONTROLS in shown[-1]


def test_an_error_is_one_line_that_shows_each_byte(cli):
    cli.refuses(CONTROLS + r"\xff\nvalid: No such file", "dumpinfo", f"{NAME}\nvalid")


def test_bytes_are_written_as_they_are(cli):
    words = ("getpub", "-k", "key", "-e", "raw")
    assert run("ascii", *words).stdout == cli(*words)


def test_a_closed_pipe_is_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    result = run("utf-8", "types", stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, b"")

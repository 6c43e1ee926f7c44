# SPDX-License-Identifier: Apache-2.0
"""Keys whose seeds are encrypted."""

import hashlib
import json
import os
import pty
import shutil
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from merkleboot.keystore.keyfile import KeyFile
from support import FIXTURES, SMALL_TYPES, release, sql

VARIABLE = "MERKLEBOOT_PASSPHRASE"
PASSPHRASE = "déjà vu"
BLOB = ("sign-blob", "-k", "new", "app.bin", "signature")


@pytest.mark.parametrize("key_type", SMALL_TYPES)
def test_only_signing_needs_the_passphrase(cli, monkeypatch, key_type):
    monkeypatch.setenv(VARIABLE, PASSPHRASE)
    cli("keygen", "-k", "new", "-t", key_type, "-p")
    monkeypatch.setenv(VARIABLE, unicodedata.normalize("NFD", PASSPHRASE))
    assert release(cli, "new", "0.bin") == 0

    monkeypatch.setenv(VARIABLE, "deja vu")
    cli.refuses("wrong passphrase", *BLOB)
    monkeypatch.delenv(VARIABLE)
    cli.refuses(VARIABLE, *BLOB)
    assert json.loads(cli("status", "-k", "new", "--json"))["encrypted"]
    cli("getpub", "-k", "new")
    cli("log", "-k", "new")
    cli("verify", "-k", "new", "0.bin")


def test_format_is_as_documented_and_survives_a_split(cli, monkeypatch):
    shutil.copy(FIXTURES / "encrypted.key", "old")
    cli("split", "-k", "old", "-n", 2, "new")
    ((public, salt, stored),) = sql("new", "SELECT public, salt, secret FROM key")
    key = hashlib.scrypt(b"fixture", salt=salt, n=1 << 17, r=8, p=1, maxmem=1 << 28, dklen=32)
    secret = ChaCha20Poly1305(key).decrypt(stored[:12], stored[12:], public)
    assert secret == KeyFile(Path("new"), "fixture").secret
    assert secret not in Path("new").read_bytes() + Path("old").read_bytes()
    monkeypatch.setenv(VARIABLE, "fixture")
    cli(*BLOB)


def test_empty_passphrase_is_refused_and_the_variable_alone_encrypts_nothing(cli, monkeypatch):
    keygen = ("keygen", "-k", "new", "-t", "lms-sha256_m24_h5_w1")
    monkeypatch.setenv(VARIABLE, "")
    cli.refuses("not empty", *keygen, "-p")
    monkeypatch.setenv(VARIABLE, PASSPHRASE)
    cli(*keygen)
    assert not json.loads(cli("status", "-k", "new", "--json"))["encrypted"]


def typing_at_prompts(*command):
    """Return all that a terminal shows."""
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(sys.executable, [sys.executable, "-m", "merkleboot", *command])
    shown = b""
    with suppress(OSError):
        while data := os.read(terminal, 4096):
            shown += data
            if shown.endswith((b"for new: ", b"confirmation: ")):
                os.write(terminal, b"typed words\n")
    os.close(terminal)
    assert os.waitpid(pid, 0)[1] == 0, shown
    return shown


def test_prompt(workdir):
    made = typing_at_prompts("keygen", "-k", "new", "-t", "lms-sha256_m24_h5_w1", "-p")
    signed = typing_at_prompts(*BLOB)
    assert b"confirmation" in made
    assert signed.count(b"Passphrase") == 1
    assert b"typed" not in made + signed
    assert KeyFile(Path("new"), "typed words").secret

# SPDX-License-Identifier: Apache-2.0
"""The commands' output, and the tool as pip installs it."""

import hashlib
import json
import os
import pty
import shutil
import subprocess
import sys
import termios
from contextlib import suppress

import pytest
from asn1crypto import pem

from lab import ROOT, firmware
from merkleboot.schemes import keytypes
from support import FIXTURES, RAW_OPTIONS, SANITIZE


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def test_types(cli):
    names = [line.split()[0] for line in cli("types").decode().splitlines()]
    assert len(set(names)) == len(names)
    assert all(keytypes.by_name(name.upper()).name == name for name in names)
    assert {
        "xmss-sha2_10_256",
        "xmssmt-sha2_60/12_192",
        "lms-sha256_m24_h10_w4",
        "gmss-m32-h10w4-h5w4",
        "zots-sha256_m32_h10_z3_l64",
    } <= set(names)


@pytest.mark.parametrize(
    ("key", "prefix"),
    [
        ("key", "3053300a06082b06010505070622034500"),
        ("short", "3043300a06082b06010505070622033500"),
    ],
)
def test_pem_is_rfc_9802_exactly(cli, workdir, key, prefix):
    cli("getpub", "-k", key, "-o", "public.pem")
    label, _, der = pem.unarmor((workdir / "public.pem").read_bytes())
    assert label == "PUBLIC KEY"
    assert der == bytes.fromhex(prefix) + cli("getpub", "-k", key, "-e", "raw")
    assert "1.3.6.1.5.5.7.6.34" in run("botan", "asn1print", "public.pem")


@pytest.mark.parametrize(
    ("name", "scheme"),
    [("lms-sha256_m24_h5_w1", "lms"), ("gmss-m24-h2w2-h2w2", "hss")],
)
def test_json_encoding_agrees_with_the_others(cli, workdir, name, scheme):
    cli("keygen", "-k", "new", "-t", name)
    raw = cli("getpub", "-k", "new", "-e", "raw")
    assert json.loads(cli("getpub", "-k", "new", "-e", "json")) == {
        "type": name,
        "scheme": scheme,
        "raw": raw.hex(),
        "keyhash": hashlib.sha256(raw).hexdigest(),
    }
    assert f"SCHEME mkb_{scheme}\n".encode() in cli("getpub", "-k", "new", "-e", "lang-c")


def test_c_encoding_compiles_to_the_raw_key(cli, workdir):
    cli("getpub", "-k", "key", "-e", "lang-c", "-o", "key.h")
    (workdir / "main.c").write_text(
        '#include <stdio.h>\n#include "key.h"\n'
        "int main(void) { return !fwrite(mkb_pub_key, mkb_pub_key_len, 1, stdout); }"
    )
    run("gcc", "-Wall", "-Werror", *firmware.INCLUDES, "main.c")
    assert subprocess.check_output(["./a.out"]) == cli("getpub", "-k", "key", "-e", "raw")


@pytest.mark.parametrize(
    ("command", "unit"),
    [
        (("keygen", "-k", "new", "-t", "xmss-sha2_10_192"), b"leaves/s"),
        (("keygen", "-k", "new", "-t", "gmss-m24-h5w4-h5w4"), b"hashes/s"),
        (("sign", "-k", "key", "--effort", "20", *RAW_OPTIONS, "app.bin", "out.bin"), b"tries/s"),
    ],
)
def test_progress_bar_on_a_terminal(workdir, command, unit):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    shown = b""
    with subprocess.Popen([sys.executable, "-m", "merkleboot", *command], stderr=theirs) as tool:
        os.close(theirs)
        with suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert tool.returncode == 0
    assert unit in shown


def test_no_progress_bar_elsewhere(cli):
    assert cli.run("keygen", "-k", "new", "-t", "xmss-sha2_10_192").err == ""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the working tree, without anything that a build left in it."""
    folder = tmp_path_factory.mktemp("install") / "merkleboot"
    left = shutil.ignore_patterns(".*", "*.so", "*.egg-info", "build", "dist", "twister-out*")
    shutil.copytree(ROOT, folder, ignore=left)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test", cwd=folder)
    return folder


def install(source, target, **environment):
    """Return the environment in which Python finds this installation before any other."""
    pip = (
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-compile",
    )
    run(*pip, "--no-cache-dir", "--target", target, source, env=os.environ | environment)
    return os.environ | {"PYTHONPATH": str(target)}


@pytest.mark.slow
def test_sdist_holds_all_that_its_wheel_needs(checkout, tmp_path):
    copy = shutil.copytree(checkout, tmp_path / "copy")
    # Asked for neither, this makes the sdist and then a wheel from the sdist.
    run(sys.executable, "-m", "build", "--no-isolation", copy)
    (wheel,) = copy.glob("dist/*.whl")
    target = tmp_path / "site"
    environment = install(wheel, target)

    where = "from merkleboot import _native; print(_native.__file__)"
    assert run(sys.executable, "-c", where, env=environment).startswith(str(target))
    assert (target / "merkleboot/py.typed").exists()
    command = ("verify", "-k", FIXTURES / "xmss-256.pem", FIXTURES / "image.bin")
    assert run(target / "bin/merkleboot", *command, env=environment) == "valid\n"


@pytest.mark.slow
def test_install_from_git_under_sanitizers(checkout, tmp_path):
    flags = " ".join(SANITIZE)
    source = f"git+{checkout.as_uri()}"
    environment = install(source, tmp_path / "site", CFLAGS=flags, LDFLAGS=flags) | {
        "LD_PRELOAD": run("gcc", "-print-file-name=libasan.so").strip(),
        "ASAN_OPTIONS": "detect_leaks=0",
        "PYTHONMALLOC": "malloc",
        "PYTHONDONTWRITEBYTECODE": "",
    }
    path = f"pythonpath={tmp_path / 'site'} tests/support tools"
    files = [f"tests/tool/test_{name}.py" for name in ("signer", "sign_image", "gmss_keys")]
    slow = "reference or largest or trailer or default_effort or 2_80 or peers or revived or device"
    selection = ("-k", f"not ({slow})")
    report = run(
        *(sys.executable, "-m", "pytest", "-o", path, "-p", "no:cacheprovider", *selection, *files),
        cwd=ROOT,
        env=environment,
    )
    assert " passed" in report
    # pip compiled nothing, so this shows that the tests imported this installation.
    assert (tmp_path / "site/merkleboot/signing/__pycache__").is_dir()

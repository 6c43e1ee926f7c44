# SPDX-License-Identifier: Apache-2.0
"""The library, through its public names alone."""

import inspect
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from typing import get_type_hints

import pytest

import merkleboot
from lab import ROOT
from support import RAW_OPTIONS

MANUAL = ROOT / "docs/reference/python-api.md"


def test_manuals_example_runs(workdir):
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    shutil.copy("app.bin", "zephyr.bin")
    exec(example, {})
    assert merkleboot.key_status("boot.key")["used"] == 1
    assert merkleboot.image_info("signed.bin")["version"] == "1.2.0+0"


def test_manual_lists_every_public_name():
    assert [name for name in merkleboot.__all__ if f"`{name}" not in MANUAL.read_text()] == []


def test_each_failure_has_its_exception(workdir):
    def sign(key, name="app.bin", **options):
        merkleboot.sign_blob(key, name, "signature", **options)

    merkleboot.generate_key("locked", "LMS-sha256_m24_h5_w1", passphrase="words")
    shutil.copy("key", "old")
    sign("key")
    merkleboot.verify_blob("key", "app.bin", "signature")
    merkleboot.advance_key("other", to=1024)
    Path("cut").write_bytes(Path("key").read_bytes()[:5000])
    sign_image = ("key", "app.bin", "out.bin")
    for error, call in (
        (merkleboot.PassphraseError, lambda: sign("locked")),
        (merkleboot.StaleKeyError, lambda: sign("old")),
        (merkleboot.ExhaustedKeyError, lambda: sign("other")),
        (merkleboot.DamagedKeyError, lambda: sign("cut")),
        (merkleboot.MerklebootError, lambda: sign("key", "absent")),
        (
            merkleboot.InvalidSignatureError,
            lambda: merkleboot.verify_blob("key", "old", "signature"),
        ),
        (merkleboot.UsageError, lambda: merkleboot.verify_image([], "app.bin")),
        (merkleboot.UsageError, lambda: merkleboot.public_key("key", "der")),
        (merkleboot.UsageError, lambda: merkleboot.sign_image(*sign_image, effort=41)),
        (merkleboot.UsageError, lambda: merkleboot.sign_image(*sign_image, imgtool_options=["-Z"])),
    ):
        with pytest.raises(error) as caught:
            call()
        assert type(caught.value) is error
    sign("locked", passphrase={Path("locked"): "words"}.get)


PARTITION = {"size": 0x8000, "sector_size": 4096, "write_size": 4, "erased_value": 255}
LINK_NUMBERS = ("baud", "timeout")
NUMBERS = {
    "count": (2, lambda n: merkleboot.split_key("key", "new", n)),
    "to": (100, lambda n: merkleboot.advance_key("key", to=n)),
    "effort": (1, lambda n: sign_raw(effort=n)),
    "max_size": (0x8000, lambda n: sign_raw(effort=0, max_size=n)),
    **{
        name: (
            value,
            lambda n, name=name: merkleboot.provision("gmss", "new", **PARTITION | {name: n}),
        )
        for name, value in (PARTITION | {"hex_address": 0x1000}).items()
    },
}


def sign_raw(**options):
    merkleboot.sign_image("key", "app.bin", "new", imgtool_options=RAW_OPTIONS, **options)


class Index:
    """An integer that is no int, like NumPy's."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_that_is_no_integer_changes_nothing(cli, name):
    good, call = NUMBERS[name]
    merkleboot.generate_key("gmss", "gmss-m24-h2w2-h2w2")
    before = cli.snapshot()
    floats = [] if name == "max_size" else [float(good), good + 0.5]
    for bad in (True, False, str(good), float("nan"), Fraction(good), *floats):
        with pytest.raises(merkleboot.UsageError, match=f"{name} must be an integer"):
            call(bad)
    assert cli.snapshot() == before
    call(Index(good))
    assert cli.snapshot() != before


def test_every_numeric_argument_is_tried():
    functions = filter(inspect.isfunction, map(vars(merkleboot).get, merkleboot.__all__))
    hints = [hint for function in functions for hint in get_type_hints(function).items()]
    numeric = {name for name, kind in hints if kind in (int, int | None)}
    assert numeric == NUMBERS.keys() | set(LINK_NUMBERS)


@pytest.mark.parametrize("name", LINK_NUMBERS)
def test_a_links_numbers_are_checked_before_it_is_opened(name):
    for bad in (True, "1", 1.0, 0, 1 << 40):
        with pytest.raises(merkleboot.UsageError, match=name):
            merkleboot.attest("missing.pem", serial="missing", **{name: bad})


def test_a_size_limit_may_be_a_float(workdir):
    with pytest.raises(merkleboot.MerklebootError, match="1000"):
        sign_raw(effort=0, max_size=1e3)
    sign_raw(effort=0, max_size=1e5)


def peak_memory(*arguments):
    script = (
        "import sys; from merkleboot.cli import main; main(sys.argv[1:])\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return 1024 * int(subprocess.check_output([sys.executable, "-c", script, *arguments]))


@pytest.mark.parametrize(
    ("size", "slot", "names", "bytes_a_byte"),
    [(32 << 20, 64 << 20, ["out.bin"], 8), (1 << 20, 2 << 20, ["out.hex", "again.bin"], 30)],
    ids=["binary", "hex"],
)
def test_memory_is_a_small_multiple_of_the_image(workdir, size, slot, names, bytes_a_byte):
    sign = ("sign", "-k", "key", "--effort", "0")
    idle = peak_memory(*sign, *RAW_OPTIONS, "app.bin", "out.bin")
    Path("big.bin").write_bytes(bytes(size))
    source = (*RAW_OPTIONS, "-S", str(slot), "--pad", "-x", "0", "big.bin")
    for name in names:
        assert peak_memory(*sign, *source, name) - idle < bytes_a_byte * size
        source = (name,)

# SPDX-License-Identifier: Apache-2.0
"""Helpers that several test files use."""

import hashlib
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import merkleboot
from lab import ROOT
from lab.programs import COVERAGE_FOLDER

FIXTURES = ROOT / "tests/fixtures/v1"
RAW_OPTIONS = ("--header-size", "0x200", "--pad-header", "--slot-size", "0x10000", "-v", "1.2.3")
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# The sanitizers are off for gcov, which would count the branches that they add. So is
# inlining, or it would count a function's branches once for each call. Counts add up only among
# programs of one level of optimisation.
GCOV = ["--coverage", "-fprofile-update=single", "-fno-inline", "-O1"]
COVERAGE = GCOV if COVERAGE_FOLDER else []
# For a host program that gcc builds.
INSTRUMENT = COVERAGE or SANITIZE
# A quick key of each kind.
SMALL_TYPES = [
    "xmss-sha2_10_192",
    "xmssmt-sha2_20/4_192",
    "lms-sha256_m24_h5_w2",
    "zots-sha256_m32_h5_z3_l64",
    "gmss-m24-h4w2-h3w3",
]


def slow_except(quick, values):
    """Parameters of which only these are in the default run."""
    return [pytest.param(v, marks=() if v in quick else pytest.mark.slow) for v in values]


def release(cli, key, name, *options):
    """Sign an image that no other name gives, and return its index."""
    unique = ("--custom-tlv", "0xa0", name)
    cli("sign", "-k", key, "--effort", 0, *RAW_OPTIONS, *unique, *options, "app.bin", name)
    cli("verify", "-k", key, name)
    return merkleboot.image_info(name)["signatures"][0]["index"]


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def used(key):
    return int(sql(key, "SELECT next_index FROM key")[0][0])


def record_of(key):
    keyhash = hashlib.sha256(sql(key, "SELECT public FROM key")[0][0]).hexdigest()
    return Path(os.environ["XDG_STATE_HOME"], "merkleboot", f"{keyhash}.db")


def set_next_index(key, index):
    """Rewrite a key's index and checksum (docs/reference/key-file.md), and forget its record."""
    ((name, public, salt, secret, first, _, end, moved, _),) = sql(key, "SELECT * FROM key")
    text = f"{name} {int(first)} {index} {int(end)} {int(moved)} {len(salt)} "
    checksum = hashlib.sha256(text.encode() + public + salt + secret).digest()
    sql(key, "UPDATE key SET next_index = ?, checksum = ?", f"{index:025}", checksum)
    record_of(key).unlink(missing_ok=True)


def records(path, first_field):
    """Read a vector file of `name = value` lines; `first_field` starts each record."""
    found = []
    for name, value in re.findall(r"^(\w+) *= *(.*?)\s*?$", path.read_text(), re.MULTILINE):
        if name == first_field:
            found.append({})
        found[-1][name] = value
    return found

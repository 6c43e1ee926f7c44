# SPDX-License-Identifier: Apache-2.0
"""Builds the module's C files into the package's extension; pyproject.toml has the rest."""

import re
from pathlib import Path

from setuptools import Extension, setup

CORE = Path("modules/merkleboot")
NATIVE = Path("tools/merkleboot/native")


def sources() -> list[Path]:
    lists = (CORE / f"sources/{name}.txt" for name in ("verify", "image", "signer", "host"))
    patterns = (pattern for path in lists for pattern in path.read_text().split())
    listed = (path for pattern in patterns for path in CORE.glob(pattern) if path.suffix == ".c")
    return [*listed, *NATIVE.glob("*.c")]


def version() -> str:
    header = (CORE / "include/merkleboot/version.h").read_text()
    parts = dict(re.findall(r"#define MKB_VERSION_(\w+) +(\d+)", header))
    return "{MAJOR}.{MINOR}.{PATCH}".format_map(parts)


setup(
    version=version(),
    ext_modules=[
        Extension(
            "merkleboot._native",
            sources=sorted(path.as_posix() for path in sources()),
            depends=sorted(path.as_posix() for top in (CORE, NATIVE) for path in top.rglob("*.h")),
            include_dirs=[str(CORE), str(CORE / "include")],
            define_macros=[("MKB_SHA256_HOST", None), ("Py_LIMITED_API", "0x030A0000")],
            extra_compile_args=["-O3", "-fvisibility=hidden"],
            py_limited_api=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)

# SPDX-License-Identifier: Apache-2.0
"""Builds the module's C files into the package's extension; pyproject.toml has the rest."""

import re
from pathlib import Path

from setuptools import Extension, setup

CORE = Path("modules/merkleboot")
FOLDERS = [
    *(CORE / name for name in ("hash", "verify", "image", "sign", "store", "host")),
    CORE / "include/merkleboot",
    Path("tools/merkleboot/native"),
]


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for folder in FOLDERS for path in folder.glob(pattern))


def version() -> str:
    header = (CORE / "include/merkleboot/version.h").read_text()
    parts = dict(re.findall(r"#define MKB_VERSION_(\w+) +(\d+)", header))
    return "{MAJOR}.{MINOR}.{PATCH}".format_map(parts)


setup(
    version=version(),
    ext_modules=[
        Extension(
            "merkleboot._native",
            sources=files("*.c"),
            depends=files("*.h"),
            include_dirs=[str(CORE), str(CORE / "include")],
            define_macros=[("MKB_SHA256_HOST", None), ("Py_LIMITED_API", "0x030A0000")],
            extra_compile_args=["-O3", "-fvisibility=hidden"],
            py_limited_api=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)

# SPDX-License-Identifier: Apache-2.0
"""The builds without Zephyr, as the docs give them, and the lists that the other builds share."""

import re
import subprocess

import pytest

from lab import ROOT
from lab.sources import CORE, c_files, listed

# Three or more folders or files of the module in a row, then perhaps flags.
PATH = r"`[a-z]+/(?:[\w*]+\.c)?`"
RECIPE = re.compile(
    rf"(?:[Cc]ompile [\w ]*|\| )({PATH}(?:(?:, | and ){PATH}){{2,}})(?:, with `(-.*?)`)?"
)
# A function of each API, and the lists that it needs.
APIS = {
    "mkb_image_verify": ("verify", "image"),
    "mkb_signer_sign": ("verify", "signer"),
    "mkb_mss_sign": ("mss",),
    # It is compiled, and links, only with its recipe's flags.
    "mkb_aes_mbedtls": ("mss",),
}
FOLDERS = {
    "mkb_image_verify": "image/",
    "mkb_signer_sign": "`sign/`",
    "mkb_mss_sign": "mss/",
    "mkb_aes_mbedtls": "mss/",
}


def documented(function):
    """Return the files and the flags of each recipe that has this function's folder."""
    pages = (" ".join(page.read_text().split()) for page in ROOT.glob("docs/**/*.md"))
    found = []
    for paths, flags in (recipe for page in pages for recipe in RECIPE.findall(page)):
        if FOLDERS[function] in paths:
            patterns = (re.sub("/$", "/*.c", path) for path in re.findall("`(.*?)`", paths))
            found.append(([path for p in patterns for path in CORE.glob(p)], flags.split()))
    assert found, f"the docs have no recipe with {FOLDERS[function]}"
    return found


@pytest.mark.parametrize("function", APIS)
def test_a_documented_recipe_links_with_plain_gcc(tmp_path, function):
    main = tmp_path / "main.c"
    main.write_text("int main(void) { return 0; }\n")
    for files, flags in documented(function):
        command = ["gcc", f"-I{CORE}/include", main, *files, *flags]
        subprocess.run([*command, f"-Wl,--require-defined={function}"], cwd=tmp_path, check=True)
        assert set(files) <= set(listed(*APIS[function]))


def test_cmake_finds_the_same_files_as_python(tmp_path):
    names = [path.stem for path in CORE.glob("sources/*.txt")]
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(ask NONE)\n"
        'include("${CORE}/sources/sources.cmake")\n'
        'merkleboot_sources(found ${NAMES})\nfile(WRITE found "${found}")\n'
    )
    settings = [f"-DCORE={CORE}", f"-DNAMES={';'.join(names)}"]
    subprocess.run(["cmake", *settings, "-B", "build"], cwd=tmp_path, check=True)
    found = (tmp_path / "found").read_text().split(";")
    assert set(found) == set(map(str, c_files(*names)))
    folders = {path.parent.name for path in c_files(*names)}
    assert folders == {"hash", "verify", "image", "sign", "store", "host", "mss"}

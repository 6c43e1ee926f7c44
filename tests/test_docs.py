# SPDX-License-Identifier: Apache-2.0
"""The Markdown's links, anchors and paths lead somewhere."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from lab import ROOT

FOLDERS = (".ci", ".github", "apps", "boards", "docs", "modules", "tests", "tools", "zephyr")
TREE = [path for folder in FOLDERS for path in (ROOT / folder, *(ROOT / folder).rglob("*"))]
PAGES = sorted([*ROOT.glob("*.md"), *(path for path in TREE if path.suffix == ".md")])
# A page may start a path at any folder.
NAMES = {
    "/".join(parts[start:])
    for parts in (path.relative_to(ROOT).parts for path in TREE)
    for start in range(len(parts))
} | {path.name for path in ROOT.iterdir()}
SOURCE_SUFFIXES = {".c", ".h", ".S", ".py", ".cmake", ".md"}
# What users write or builds make, under names that look like ours.
NOT_OURS = {"build/hello", "sysbuild/mcuboot.conf", "sysbuild/mcuboot.overlay"}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    blocks = tokens(page)
    titles = (blocks[i + 1].content for i, one in enumerate(blocks) if one.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def is_missing(word):
    if not re.fullmatch(r"[\w.][\w./-]*", word) or word in NOT_OURS or word.startswith(".."):
        return False
    folder, slash, _ = word.partition("/")
    looks_ours = Path(word).suffix in SOURCE_SUFFIXES or (slash and folder in NAMES - {".cache"})
    # In a west workspace, the repository is the folder merkleboot.
    return looks_ours and NAMES.isdisjoint({word.rstrip("/"), word.removeprefix("merkleboot/")})


def faults(page):
    for span in (span for block in tokens(page) for span in block.children or ()):
        link = span.attrs.get("href") or span.attrs.get("src")
        if link and "://" not in link and not leads_somewhere(page, link):
            yield link
        if span.type == "code_inline":
            yield from filter(is_missing, span.content.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_paths_exist(page):
    assert list(faults(page)) == []


def test_each_kind_of_fault_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# It's `here`\n[a](#its-here) [b](#there) [c](gone.md) ![d](gone.png) [e](page.md#gone)\n"
        "`tools/run test` `tools/gone` `image/boot.c` `image/gone.c` `gone.py`\n"
    )
    links = ["#there", "gone.md", "gone.png", "page.md#gone"]
    assert list(faults(page)) == [*links, "tools/gone", "image/gone.c", "gone.py"]

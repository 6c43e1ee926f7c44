# SPDX-License-Identifier: Apache-2.0
"""Released images as evidence of which leaves are spent."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from ..errors import MerklebootError
from ..image import firmware, signatures
from ..image.mcuboot import MAGIC, Image
from ..plumbing import files
from ..signers.signer import Signer

logger = logging.getLogger(__name__)


class Repeat(TypedDict):
    keyhash: str
    # 0 for a leaf that signs images. Above it, leaves sign trees.
    layer: int
    index: int
    files: list[str]


class Audit(TypedDict):
    images: int
    signatures: int
    skipped: list[str]
    repeats: list[Repeat]


def check_after(path: Path, signers: Sequence[Signer]) -> None:
    """Raise unless each key that signed this image is past it."""
    stateful = {s.public: s for s in signers if not s.public.type.scheme.is_stateless}
    # A stateless key's signature says nothing of the others' indices, so it cannot stand for them.
    names = {signer.public: signer.name for signer in stateful.values() or signers}
    for public, signature in signatures.released(path, names):
        if public in stateful:
            stateful[public].check_after(path, signature)


def _files_under(paths: Sequence[Path], fail: Callable[[Path, OSError], None]) -> Iterator[Path]:
    """Unlike rglob(), tell of a folder that cannot be read, and enter a linked folder."""
    pending, seen = [*reversed(paths)], set()
    while pending:
        path = pending.pop()
        try:
            if not path.is_dir():
                yield path
            elif path.resolve() not in seen:
                seen.add(path.resolve())
                pending += sorted(path.iterdir(), reverse=True)
        except OSError as error:
            fail(path, error)


def _read_image(path: Path) -> Image | None:
    """Go by what a file holds, not by its name. Raise only if that may be an image."""
    # Not a file: a pipe, a device, or a link that leads nowhere.
    start = files.read_start(path, firmware.SNIFF_SIZE) if path.is_file() else b""
    if not (start.startswith(MAGIC) or firmware.looks_like_hex(start)):
        return None
    content = files.read(path)
    try:
        found = firmware.decode(content, path, as_hex=not start.startswith(MAGIC))
    except MerklebootError:
        if MAGIC.hex().encode() in content.replace(b"\0", b"").lower():
            raise
        return None
    return Image.at_start_of(found) if found.data(len(MAGIC)) == MAGIC else None


def audit(paths: Sequence[Path]) -> Audit:
    """A file that may be an image and cannot be read is an error, but never hides a repeat."""
    report = Audit(images=0, signatures=0, skipped=[], repeats=[])
    # For each leaf, one file for each different thing that it gave.
    uses: dict[tuple[bytes, int, int], dict[bytes, str]] = {}
    failures: list[MerklebootError] = []

    def fail(path: Path, error: OSError | MerklebootError) -> None:
        report["skipped"].append(str(path))
        failures.append(MerklebootError.of(error) if isinstance(error, OSError) else error)

    for path in paths:
        # What the caller named must exist.
        path.stat()
    for path in _files_under(paths, fail):
        try:
            image = _read_image(path)
        except (OSError, MerklebootError) as error:
            fail(path, error)
            continue
        if image is None:
            report["skipped"].append(str(path))
            continue
        report["images"] += 1
        for signature in signatures.of(image):
            report["signatures"] += 1
            for layer, (index, share) in enumerate(signature.layers):
                use = hashlib.sha256(share).digest()
                uses.setdefault((signature.keyhash, layer, index), {}).setdefault(use, str(path))
    report["repeats"] = [
        Repeat(keyhash=keyhash.hex(), layer=layer, index=index, files=list(names.values()))
        for (keyhash, layer, index), names in sorted(uses.items())
        if len(names) > 1
    ]
    if failures and not report["repeats"]:
        raise failures[0]
    for failure in failures:
        logger.warning("%s", failure)
    if not report["signatures"]:
        raise MerklebootError(f"{', '.join(map(str, paths))}: holds no signed image to audit")
    return report

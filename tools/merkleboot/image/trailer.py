# SPDX-License-Identifier: Apache-2.0
"""The end of a slot: the room that MCUboot's trailer needs, and the marks of a padded image."""

from dataclasses import dataclass

from ..errors import MerklebootError
from .mcuboot import Image

MAGIC_SIZE = 16
DEFAULT_MAX_ALIGN = 8
DEFAULT_MAX_SECTORS = 128

# MCUboot's boot magic, which for a wider alignment starts with that number.
MAX_ALIGN_BY_MAGIC = {
    bytes.fromhex("77c295f360d2ef7f3552500f2cb67980"): 8,
    bytes.fromhex("10002de15d29410b8d77679c110f1f8a"): 16,
    bytes.fromhex("20002de15d29410b8d77679c110f1f8a"): 32,
}


def size(align: int, max_align: int, max_sectors: int, overwrite_only: bool, key: int = 0) -> int:
    """Return the room that a trailer takes. `key` is the size of an encrypted image's saved key."""
    magic = max(MAGIC_SIZE, max_align)
    if overwrite_only:
        return magic + 2 * max_align
    return magic + 4 * max_align + 3 * align * max_sectors + 2 * (key + -key % max_align)


@dataclass(frozen=True)
class Padding:
    """What follows an image in its file: erased bytes, then perhaps image-ok and the magic."""

    file_size: int
    erased: bytes
    marks: bytes
    # None without marks: then the file's size says nothing of the slot's.
    max_align: int | None

    @classmethod
    def of(cls, image: Image, erased: bytes | None) -> "Padding":
        first = image.tail[:1] or b"\xff"
        marks = image.tail.lstrip(first)
        max_align = MAX_ALIGN_BY_MAGIC.get(marks[-MAGIC_SIZE:])
        longest = 0 if max_align is None else size(1, max_align, 0, overwrite_only=False)
        if first not in (b"\x00", b"\xff") or len(marks) > longest:
            raise MerklebootError(
                f"{image.name}: the {len(image.tail)} bytes after its TLVs"
                " are not padding and a trailer"
            )
        return cls(image.size + len(image.tail), erased or first, marks, max_align)

    @classmethod
    def new(cls, slot_size: int, erased: bytes, max_align: int, confirmed: bool) -> "Padding":
        """Pad as imgtool does, which itself would take nine times the slot's size in memory."""
        (marks,) = (magic for magic, align in MAX_ALIGN_BY_MAGIC.items() if align == max_align)
        if confirmed:
            marks = b"\x01".ljust(max_align, erased) + marks.rjust(max_align, erased)
        return cls(slot_size, erased, marks, max_align)

    @property
    def marks_offset(self) -> int:
        return self.file_size - len(self.marks)

    def apply(self, image: bytes) -> bytes:
        return image.ljust(self.marks_offset, self.erased) + self.marks

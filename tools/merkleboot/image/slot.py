# SPDX-License-Identifier: Apache-2.0
"""The slot that an image is bound for: whether the image fits, and the file that fills it."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import MerklebootError, UsageError
from ..plumbing import files
from . import firmware, trailer
from .imgtool_bridge import Options
from .mcuboot import MAX_TLV_AREA_SIZE, TLVS_WRAPPED_KEY, Image, area_size
from .trailer import Padding

# The imgtool options that describe the slot or the output, and so apply to a finished image too.
OPTIONS = {
    "align",
    "erased_val",
    "hex_addr",
    "max_align",
    "max_sectors",
    "overwrite_only",
    "save_enctlv",
    "slot_size",
}


def erased_byte(options: Options) -> bytes | None:
    return bytes([int(options["erased_val"], 0)]) if "erased_val" in options else None


def max_align(options: Options) -> int:
    widest = max(int(options.get("align", 1)), trailer.DEFAULT_MAX_ALIGN)
    return int(options.get("max_align", widest))


@dataclass(frozen=True)
class Slot:
    options: Options
    padding: Padding
    # Where the input file put the image, if it was HEX.
    address: int | None

    def check_fit(self, image: Image, max_size: int | None) -> None:
        if area_size(image.tlvs) > MAX_TLV_AREA_SIZE:
            raise MerklebootError(
                f"{image.name}: the TLVs would pass MCUboot's limit of {MAX_TLV_AREA_SIZE} bytes"
            )
        limits = self.limits(image)
        if max_size is not None:
            limits.append((max_size, "--max-size"))
        for limit, cause in limits:
            if image.size > limit:
                raise MerklebootError(
                    f"{image.name}: does not fit its slot: signed, it has {image.size} bytes,"
                    f" and {cause} leaves room for {max(limit, 0)}"
                )

    def limits(self, image: Image) -> list[tuple[int, str]]:
        """Return each bound on the image's size, with its cause."""
        options, padding = self.options, self.padding
        sizes = [options["slot_size"]] if options.get("slot_size") else []
        if padding.max_align:
            sizes.append(padding.file_size)
        # A padded image does not record its alignment, so assume the widest that its magic allows.
        align = int(options.get("align") or padding.max_align or 1)
        wrapped = sum(len(value) for kind, value in image.tlvs if kind in TLVS_WRAPPED_KEY)
        reserved = trailer.size(
            align,
            padding.max_align or max_align(options),
            options.get("max_sectors", trailer.DEFAULT_MAX_SECTORS),
            options.get("overwrite_only", False),
            wrapped if options.get("save_enctlv") else image.aes_key_size,
        )
        limits = [
            (size - reserved, f"a slot of {size} with a trailer of {reserved} (--align {align})")
            for size in sizes
        ]
        if padding.marks:
            limits.append((padding.marks_offset, "the trailer's marks"))
        return limits

    def address_in(self, target: Path, image: Image) -> int | None:
        """Return None for a binary file. Raise if the image cannot be written there."""
        is_hex = firmware.is_hex(target)
        limit = firmware.MAX_HEX_DATA_SIZE if is_hex else files.MAX_FILE_SIZE
        if image.size > limit:
            raise MerklebootError(
                f"{target}: the image would pass the limit of {limit // files.MIB} MiB"
            )
        if not is_hex:
            return None
        address: int | None = self.options.get("hex_addr", self.address)
        if address is None:
            raise UsageError(f"{target}: HEX output from a binary file needs --hex-addr")
        if not 0 <= address <= (1 << 32) - max(image.size, self.padding.file_size):
            raise MerklebootError(f"{target}: at {address:#x}, the image leaves 32-bit addresses")
        return address

    def write(self, target: Path, image: Image) -> None:
        address, padding = self.address_in(target, image), self.padding
        if address is None:
            files.write(target, padding.apply(image.to_bytes()))
        else:
            # As imgtool does, leave the padding out, so that flashing does not program it.
            pieces = [(address, image.to_bytes()), (address + padding.marks_offset, padding.marks)]
            files.write(target, firmware.to_hex(pieces))

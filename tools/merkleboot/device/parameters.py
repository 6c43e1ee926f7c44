# SPDX-License-Identifier: Apache-2.0
"""What `params` reports, as data that JSON can hold."""

import math
from dataclasses import replace
from typing import Any

from ..errors import MerklebootError, UsageError
from .gmss_cost import Flash
from .gmss_search import Bounds, Search

# More than any type needs.
ANY_RAM = 1 << 20


def smallest_types(
    bounds: Bounds, flash: Flash, hash_size: int, standard: bool, count: int
) -> list[dict[str, Any]]:
    size, sector_size = flash.size, flash.sector_size
    if size % sector_size or sector_size % max(4, flash.write_size) or size >> 32:
        raise UsageError(
            "--flash-size must be below 4 GiB and a multiple of --sector-size,"
            " and that a multiple of 4 and of --write-size"
        )
    bounds = replace(bounds, ram=min(bounds.ram, ANY_RAM))
    shapes = Search(hash_size, standard).smallest(bounds, count)
    if not shapes:
        raise MerklebootError(f"no GMSS type has 2^{bounds.bits} signatures within these bounds")
    return [
        {
            "type": shape.name,
            "capacity_bits": shape.bits,
            **{name: math.ceil(value) for name, value in shape.cost._asdict().items()},
            "flash_life": flash.life(shape),
        }
        for shape in shapes
    ]

# SPDX-License-Identifier: Apache-2.0
"""The benchmark's rows, as its JSON has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from ..sim.cycles import Cost


@dataclass(frozen=True)
class Row:
    board: str
    job: str
    by: str
    instructions: int
    cycles: int | None
    flash: int | None
    stack: int | None


def mean_row(
    job: str,
    by: str,
    costs: Sequence[Cost],
    flash: int | None,
    stack: int | None,
    board: str = "m4",
) -> Row:
    instructions = round(mean(cost.instructions for cost in costs))
    return Row(board, job, by, instructions, round(mean(c.cycles for c in costs)), flash, stack)

# SPDX-License-Identifier: Apache-2.0
"""Each core's cycles by its manual, as docs/reference/performance.md sets them out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timed:
    """A straight run of code."""

    cycles: int
    # The address after it.
    end: int
    # Further cycles if it ends by jumping elsewhere, and if a jump led to it.
    leaving: int
    entering: int = 0

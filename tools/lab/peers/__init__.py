# SPDX-License-Identifier: Apache-2.0
"""Other implementations, to test against and to measure beside ours."""

from dataclasses import dataclass

from ..firmware import SLOT_ADDRESS, Program


@dataclass(frozen=True)
class Peer:
    """Firmware that answers the runner's cases."""

    program: Program
    # The function whose calls are measured.
    entry: str
    # Bytes of code and constants that the job brings into a program.
    flash: int
    # Where it reads them.
    cases_address: int = SLOT_ADDRESS

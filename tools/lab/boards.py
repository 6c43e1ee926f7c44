# SPDX-License-Identifier: Apache-2.0
"""The 32-bit boards that Renode simulates. All have one memory map, and differ in their core."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Board:
    # As `--board` and the benchmark's rows have it.
    name: str
    core: str
    # The Renode script that creates it, under boards/merkleboot/.
    machine: str
    # apps/loader's PART.
    part: str
    # The compiler's option for the core, and the macro that selects its SHA-256 kernel.
    cpu: str
    kernel: str

    @property
    def is_riscv(self) -> bool:
        return self.cpu.startswith("-march=rv32")

    @property
    def default_flags(self) -> tuple[str, ...]:
        return "-O2", f"-D{self.kernel}"

    @property
    def small_flags(self) -> tuple[str, ...]:
        return "-Os", f"-D{self.kernel}", "-DMKB_SMALL"


M4 = Board(
    name="m4",
    core="Cortex-M4",
    machine="mkb_m4/support/machine.resc",
    part="nrf52840",
    cpu="-mcpu=cortex-m4",
    kernel="MKB_SHA256_CORTEX_M",
)
M0PLUS = Board(
    name="m0plus",
    core="Cortex-M0+",
    machine="mkb_m0plus/support/machine.resc",
    part="m0plus",
    cpu="-mcpu=cortex-m0plus",
    kernel="MKB_SHA256_ARMV6_M",
)
M33 = Board(
    name="m33",
    core="Cortex-M33",
    machine="mkb_m33/support/machine.resc",
    part="m33",
    cpu="-mcpu=cortex-m33",
    kernel="MKB_SHA256_CORTEX_M",
)
RV32IMC = Board(
    name="rv32imc",
    core="RV32IMC",
    machine="mkb_rv32/support/machine.resc",
    part="rv32imc",
    cpu="-march=rv32imc",
    kernel="MKB_SHA256_RV32",
)
RV32ZBB = Board(
    name="rv32zbb",
    core="RV32IMC with Zbb",
    machine="mkb_rv32/support/machine_zbb.resc",
    part="rv32zbb",
    cpu="-march=rv32imc_zbb",
    kernel="MKB_SHA256_RV32",
)
BOARDS = {board.name: board for board in (M4, M0PLUS, M33, RV32IMC, RV32ZBB)}

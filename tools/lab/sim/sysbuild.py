# SPDX-License-Identifier: Apache-2.0
"""The output of `west build --sysbuild` for a board whose flash starts at address 0."""

import json
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from .. import boards
from ..firmware import Program


@dataclass(frozen=True)
class Sysbuild:
    folder: Path

    @property
    def application(self) -> str:
        domains = (self.folder / "domains.yaml").read_text()
        return str(re.findall(r"^default: (\S+)", domains, re.MULTILINE)[0])

    @property
    def board(self) -> boards.Board:
        """The simulated board that runs it."""
        others = {
            "BOARD_MKB_M0PLUS": boards.M0PLUS,
            "BOARD_MKB_M33": boards.M33,
            "BOARD_MKB_RV32_ZBB": boards.RV32ZBB,
            "BOARD_MKB_RV32": boards.RV32IMC,
            "SPI_NOR": replace(boards.M4, machine="mkb_m4/support/machine_spi_nor.resc"),
        }
        return next((board for option, board in others.items() if self.has(option)), boards.M4)

    @property
    def mcuboot(self) -> Program:
        return Program(self.folder / "mcuboot/zephyr/zephyr.elf")

    @property
    def primary(self) -> int:
        """The address of the primary slot."""
        return int(self.config(self.application, "FLASH_LOAD_OFFSET") or "", 0)

    @property
    def key_type(self) -> str:
        """Of our signature on the application or, if it has none, of the classical one."""
        command = ["merkleboot", "dumpinfo", "--json", str(self.output("zephyr.signed.bin"))]
        info = json.loads(subprocess.check_output(command))
        return str(
            info["signatures"][0]["type"] if info["signatures"] else info["tlvs"][-1]["name"]
        )

    @property
    def _tree(self) -> str:
        return (self.folder / "mcuboot/zephyr/zephyr.dts").read_text()

    def _node(self, label: str) -> range:
        ((start, size),) = re.findall(rf"\b{label}:[^}}]*?reg = < (\w+) (\w+) >", self._tree)
        return range(int(start, 0), int(start, 0) + int(size, 0))

    def partition(self, name: str) -> range:
        """The addresses of the node with label NAME_partition."""
        return self._node(f"{name}_partition")

    def chosen(self, name: str) -> range | None:
        match = re.search(rf"\b{name} = &(\w+);", self._tree)
        return self._node(match[1]) if match else None

    def has(self, *options: str) -> bool:
        """Whether MCUboot has any of these settings: NAME=VALUE, or NAME for NAME=y."""
        settings = (option.partition("=") for option in options)
        return any(self.config("mcuboot", name) == (value or "y") for name, _, value in settings)

    def output(self, name: str) -> Path:
        return self.folder / self.application / "zephyr" / name

    def signed_image(self) -> bytes:
        return self.output("zephyr.signed.bin").read_bytes()

    def config(self, image: str, option: str) -> str | None:
        settings = (self.folder / image / "zephyr/.config").read_text()
        match = re.search(rf"^CONFIG_{option}=(.*)$", settings, re.MULTILINE)
        return match[1] if match else None

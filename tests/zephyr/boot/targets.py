# SPDX-License-Identifier: Apache-2.0
"""The two ways to boot: each takes flash contents and returns the console of each."""

import subprocess

from lab.firmware import FLASH_SIZE
from lab.sim.renode import Run, simulate


class Simulation:
    def __init__(self, build):
        self.board = build.board

    def boot(self, *flashes, seconds=3):
        runs = [Run(flash, seconds, board=self.board) for flash in flashes]
        return [outcome.console for outcome in simulate(runs)]


class Device:
    """A board of Twister's hardware map."""

    def __init__(self, dut, build):
        self.dut = dut
        self.hex = build.output("zephyr.signed.hex")
        # All of the flash goes in the application's file, so that the board boots once.
        dut.generate_command()
        dut.command[2:2] = ["--domain", build.application]

    def boot(self, *flashes, seconds=3):
        built = self.hex.read_bytes()
        try:
            return [self._boot(flash, seconds) for flash in flashes]
        finally:
            self.hex.write_bytes(built)

    def _boot(self, flash, seconds):
        memory = bytearray(b"\xff") * FLASH_SIZE
        for address, data in flash.items():
            memory[address : address + len(data)] = data
        self.hex.write_bytes(memory)
        subprocess.run(["objcopy", "-I", "binary", "-O", "ihex", self.hex], check=True)
        self.dut.launch()
        # Real flash, unlike the simulated one, takes its time.
        end = "application: running|Unable to find bootable image"
        return "\n".join(self.dut.readlines_until(regex=end, timeout=30 * seconds))

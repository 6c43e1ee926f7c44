# SPDX-License-Identifier: Apache-2.0
"""The 32-bit CPUs that have a SHA-256 kernel, and how to compile for each."""

from dataclasses import dataclass

from lab import firmware

OPTIONS = [
    *("-std=c99", "-ffreestanding", "-Wall", "-Wextra", "-Werror"),
    *("-ffunction-sections", "-fdata-sections", "-nostdlib", *firmware.INCLUDES),
]
BUILDS = {"O2": ["-O2"], "Os": ["-Os"], "small": ["-Os", "-DMKB_SMALL"]}


@dataclass(frozen=True)
class Cpu:
    # GCC's -mcpu for Arm, and its -march for RISC-V.
    target: str
    kernel: str
    # QEMU 7.2's user mode cannot start a Cortex-M, but a Cortex-A runs the same Thumb code.
    model: str = "cortex-a15"

    @property
    def is_arm(self):
        return self.target.startswith("cortex")

    def gcc(self, build):
        if self.is_arm:
            compiler = ["arm-none-eabi-gcc", f"-mcpu={self.target}", "-mthumb"]
        else:
            abi = "ilp32e" if self.target.startswith("rv32e") else "ilp32"
            compiler = ["riscv64-unknown-elf-gcc", f"-march={self.target}", f"-mabi={abi}"]
        return [*compiler, *OPTIONS, *BUILDS[build], f"-DMKB_SHA256_{self.kernel}"]

    def libgcc(self):
        """GCC 12 finds no multilib for a -march with Zbb, so the link names the base alone."""
        return ["-lgcc"] if self.is_arm else [f"-march={self.target.split('_')[0]}", "-lgcc"]

    def qemu(self):
        return ["qemu-arm" if self.is_arm else "qemu-riscv32", "-cpu", self.model]


CPUS = {
    "m0plus": Cpu("cortex-m0plus", "ARMV6_M"),
    "m23": Cpu("cortex-m23", "ARMV6_M"),
    "m4": Cpu("cortex-m4", "CORTEX_M"),
    "m33": Cpu("cortex-m33", "CORTEX_M"),
    "rv32i": Cpu("rv32i", "RV32", "rv32,m=false,zbb=false"),
    "rv32imc": Cpu("rv32imc", "RV32", "rv32,zbb=false"),
    "rv32zbb": Cpu("rv32imc_zbb", "RV32", "rv32,zbb=true"),
    # Too few registers for the kernel.
    "rv32e": Cpu("rv32emc", "RV32", "rv32,zbb=false"),
}

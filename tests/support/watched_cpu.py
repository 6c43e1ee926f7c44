# SPDX-License-Identifier: Apache-2.0
"""Calls a microcontroller's code in Unicorn, and fails where it breaks the calling convention."""

import random

from elftools.elf.elffile import ELFFile
from unicorn import (
    UC_ARCH_ARM,
    UC_ARCH_RISCV,
    UC_HOOK_CODE,
    UC_HOOK_MEM_READ,
    UC_HOOK_MEM_WRITE,
    UC_MEM_WRITE,
    UC_MODE_MCLASS,
    UC_MODE_RISCV32,
    UC_MODE_THUMB,
    Uc,
)
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv

DATA, DATA_SIZE = 0x3000_0000, 0x1_0000
STACK_END = DATA + DATA_SIZE
RETURN, STACK_START = STACK_END - 0x1004, STACK_END - 0x1000
PAGE = 0x1000
X = riscv.UC_RISCV_REG_X0
# An exception's frame, or a handler's, starts right below the stack pointer.
FRAME = b"\xa5" * 128


class WatchedCpu:
    """With `interrupts`, one comes before every instruction, and overwrites the free stack."""

    def __init__(self, cpu, path, interrupts=True):
        self.is_arm, self.faults, self.writable = cpu.is_arm, [], []
        if cpu.is_arm:
            self.uc = Uc(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS)
            self.first, self.sp = arm.UC_ARM_REG_R0, arm.UC_ARM_REG_SP
            self.link, self.pc = arm.UC_ARM_REG_LR, arm.UC_ARM_REG_PC
            self.saved = [self.first + number for number in range(4, 12)]
        else:
            self.uc = Uc(UC_ARCH_RISCV, UC_MODE_RISCV32)
            self.first, self.sp, self.link, self.pc = X + 10, X + 2, X + 1, riscv.UC_RISCV_REG_PC
            self.saved = [X + number for number in (3, 4, 8, 9, *range(18, 28))]
        self.uc.mem_map(DATA, DATA_SIZE)
        self.rotations, self.crossed = {}, set()
        self._load(path, "zbb" in cpu.target)
        self.uc.hook_add(UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, self._access)
        if interrupts:
            self.uc.hook_add(UC_HOOK_CODE, self._interrupt)
        self.veneers = {address & ~1 for name, address in self._all_symbols if "Thunk" in name}
        for places, hook in ((self.veneers, self._cross), (self.rotations, self._rotate)):
            for address in places:
                self.uc.hook_add(UC_HOOK_CODE, hook, begin=address, end=address)

    def _load(self, path, has_zbb):
        with path.open("rb") as file:
            elf = ELFFile(file)
            sections = [
                (s["sh_addr"], s.data(), s.name) for s in elf.iter_sections() if s["sh_addr"]
            ]
            table = elf.get_section_by_name(".symtab")
            self._all_symbols = [(each.name, each["st_value"]) for each in table.iter_symbols()]
        self.symbols = dict(self._all_symbols)
        ends = [(start // PAGE, (start + len(data)) // PAGE) for start, data, _ in sections]
        for page in {page for first, last in ends for page in range(first, last + 1)}:
            self.uc.mem_map(page * PAGE, PAGE)
        for start, data, name in sections:
            self.uc.mem_write(start, data)
            if has_zbb and name.startswith(".text"):
                self._replace_zbb(start, data)

    def _replace_zbb(self, start, code):
        """Unicorn lacks the kernel's rori and rev8, so each becomes a nop that _rotate() sees."""
        at = 0
        while at < len(code):
            word = int.from_bytes(code[at : at + 4], "little")
            if word & 0xFE00707F == 0x60005013 or word & 0xFFF0707F == 0x69805013:
                self.rotations[start + at] = word
                self.uc.mem_write(start + at, b"\x13\0\0\0")
            at += 4 if word & 3 == 3 else 2

    def _rotate(self, uc, address, *_):
        word = self.rotations[address]
        value, distance = uc.reg_read(X + (word >> 15 & 31)), word >> 20 & 31
        if word >> 20 == 0x698:
            value = int.from_bytes(value.to_bytes(4, "little"), "big")
        else:
            value = (value >> distance | value << 32 - distance) & 0xFFFFFFFF
        uc.reg_write(X + (word >> 7 & 31), value)

    def _cross(self, uc, address, *_):
        """A veneer may change r12 and the flags (AAPCS32, "Use of IP by the linker")."""
        self.crossed.add(address)
        uc.reg_write(arm.UC_ARM_REG_APSR_NZCV, uc.reg_read(arm.UC_ARM_REG_APSR_NZCV) ^ 0xF000_0000)
        uc.reg_write(arm.UC_ARM_REG_R12, 0xDEADBEEF)

    def _interrupt(self, uc, address, *_):
        stack = uc.reg_read(self.sp)
        if stack % (4 if self.is_arm else 16):
            self.faults.append(f"a misaligned stack at {address:#x}")
        # A handler relies on gp and tp.
        if not self.is_arm and [*map(uc.reg_read, self.saved[:2])] != self.before[:2]:
            self.faults.append(f"gp or tp changed at {address:#x}")
        uc.mem_write(stack - len(FRAME), FRAME)

    def _access(self, uc, kind, address, size, *_):
        if address % size:
            self.faults.append(f"a misaligned access to {address:#x}")
        allowed = (*self.writable, range(STACK_START, STACK_END))
        if kind == UC_MEM_WRITE and not any(address in each for each in allowed):
            self.faults.append(f"a stray write to {address:#x}")

    def call(self, name, *arguments, writes=()):
        """`writes` has the (address, size) of all that it may write, beside its stack."""
        uc, rng = self.uc, random.Random(name)
        self.writable = [range(address, address + size) for address, size in writes]
        self.before = [rng.getrandbits(32) for _ in self.saved]
        values = [*arguments, *(rng.getrandbits(32) for _ in range(4 - len(arguments)))]
        for register, value in (
            *zip(self.saved, self.before, strict=True),
            *enumerate(values, self.first),
        ):
            uc.reg_write(register, value)
        uc.reg_write(self.sp, STACK_END)
        uc.reg_write(self.link, RETURN | self.is_arm)
        uc.emu_start(self.symbols[name], RETURN, count=20_000_000)
        assert (uc.reg_read(self.pc), uc.reg_read(self.sp)) == (RETURN, STACK_END), name
        assert [*map(uc.reg_read, self.saved)] == self.before, name
        assert self.faults == [], name
        return uc.reg_read(self.first)

# SPDX-License-Identifier: Apache-2.0
"""The Cortex-M assembly with its sections so far apart that each branch between two needs a veneer.

A veneer may change r12 and the flags (AAPCS32, "Use of IP by the linker"). LLD's change r12.
"""

import hashlib
import random
import struct
import subprocess

import pytest
from elftools.elf.elffile import ELFFile
from unicorn import UC_ARCH_ARM, UC_HOOK_CODE, UC_MODE_MCLASS, UC_MODE_THUMB, Uc, arm_const

from lab import firmware

# Twice a branch's reach.
DISTANCE = 0x200_0000
RAM, RAM_SIZE = 0x2000_0000, 0x1000
OUT, HEAD, STATE, BLOCK, RETURN = range(RAM, RAM + 5 * 64, 64)
MESSAGE = random.Random(1).randbytes(128)


def words(data):
    """Swap between a message's byte order and the CPU's."""
    count = len(data) // 4
    return struct.pack(f"<{count}I", *struct.unpack(f">{count}I", data))


def padded(message):
    return message + b"\x80" + bytes((55 - len(message)) % 64) + struct.pack(">Q", 8 * len(message))


def link_far_apart(folder, flags):
    sources = [firmware.CORE / "hash" / name for name in ("compress_cortex_m.S", "constants.c")]
    objects = [folder / f"{source.stem}.o" for source in sources]
    compiler = [*firmware.M4_GCC, "-DMKB_SHA256_CORTEX_M", "-fno-data-sections", *flags]
    subprocess.run([*compiler, "-c", *sources], cwd=folder, check=True)
    with objects[0].open("rb") as file:
        names = [s.name for s in ELFFile(file).iter_sections() if s.name.startswith(".text.")]
    places = [
        f"{name} {DISTANCE * number} : {{ *({name}) }}"
        for number, name in enumerate([*names, ".rodata"], 1)
    ]
    (folder / "far.ld").write_text(f"SECTIONS {{ {' '.join(places)} }}")
    linker = ["ld.lld", "--nmagic", "--entry=mkb_sha256_compress", "-Tfar.ld", "-o", "far.elf"]
    subprocess.run([*linker, *objects], cwd=folder, check=True)
    return folder / "far.elf", len(names)


class Cpu:
    def __init__(self, folder, *flags):
        path, self.sections = link_far_apart(folder, flags)
        self.uc = Uc(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS)
        self.uc.mem_map(RAM, RAM_SIZE)
        for number in range(1, self.sections + 2):
            self.uc.mem_map(DISTANCE * number, 0x1000)
        with path.open("rb") as file:
            elf = ELFFile(file)
            for section in elf.iter_sections():
                if section["sh_addr"]:
                    self.uc.mem_write(section["sh_addr"], section.data())
            table = elf.get_section_by_name(".symtab")
            symbols = [(symbol.name, symbol["st_value"]) for symbol in table.iter_symbols()]
        self.symbols, self.crossed = dict(symbols), set()
        self.veneers = {address & ~1 for name, address in symbols if "Thunk" in name}
        for address in self.veneers:
            self.uc.hook_add(UC_HOOK_CODE, self.cross, begin=address, end=address)

    def cross(self, uc, address, *_):
        self.crossed.add(address)
        flags = arm_const.UC_ARM_REG_APSR_NZCV
        uc.reg_write(flags, uc.reg_read(flags) ^ 0xF000_0000)

    def call(self, name, *arguments):
        for number, value in enumerate(arguments):
            self.uc.reg_write(arm_const.UC_ARM_REG_R0 + number, value)
        self.uc.reg_write(arm_const.UC_ARM_REG_SP, RAM + RAM_SIZE)
        self.uc.reg_write(arm_const.UC_ARM_REG_LR, RETURN | 1)
        self.uc.emu_start(self.symbols[f"mkb_sha256_{name}"], RETURN, count=5000)
        assert self.uc.reg_read(arm_const.UC_ARM_REG_PC) == RETURN

    def absorb(self, blocks):
        self.uc.mem_write(STATE, bytes(self.uc.mem_read(self.symbols["mkb_sha256_iv"], 32)))
        for at in range(0, len(blocks), 64):
            self.uc.mem_write(BLOCK, blocks[at : at + 64])
            self.call("compress_bytes", STATE, STATE, BLOCK)

    def digest(self, name, *arguments):
        self.uc.mem_write(OUT, bytes(32))
        self.call(name, OUT, STATE, *arguments)
        return words(self.uc.mem_read(OUT, 32))


@pytest.mark.parametrize("small", [False, True])
def test_every_function_is_right_through_veneers(tmp_path, small):
    cpu = Cpu(tmp_path, *["-DMKB_SMALL"] * small)
    expected = {size: hashlib.sha256(MESSAGE[:size]).digest() for size in (60, 96, 128)}
    cpu.absorb(MESSAGE[:64])
    cpu.uc.mem_write(BLOCK, words(padded(MESSAGE[:96])[64:]))
    assert cpu.digest("compress", BLOCK) == expected[96]
    if not small:
        assert cpu.digest("end_96", BLOCK, 0) == expected[96]
        for pairs in range(1, 8):
            cpu.call("start", HEAD, STATE, BLOCK, pairs)
            assert cpu.digest("resume", BLOCK, HEAD) == expected[96]
            assert pairs > 4 or cpu.digest("end_96", BLOCK, HEAD) == expected[96]
        for size in (60, 128):
            cpu.absorb(padded(MESSAGE[:size])[:-64])
            assert cpu.digest(f"end_{size}") == expected[size]
    # Each section but the first has one way out, so a function that is not called here shows.
    assert len(cpu.crossed) == len(cpu.veneers) == cpu.sections - 1

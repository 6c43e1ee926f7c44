# SPDX-License-Identifier: Apache-2.0
"""The 32-bit kernels' calling convention, wherever they lie. watched_cpu.py has the rules."""

import hashlib
import random
import struct
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

import samples
from backends import OK
from cpus import CPUS
from lab import ROOT, firmware, sources
from watched_cpu import DATA, WatchedCpu

RAM = 0x2000_0000
# Beyond the reach of a branch on either architecture, so that Arm needs a veneer for each.
DISTANCE = 0x180_0000
OUT, HEAD, STATE, ROOM, BLOCK = range(DATA, DATA + 5 * 128, 128)
MESSAGE = random.Random(1).randbytes(128)


def words(data):
    """Swap between a message's byte order and the CPU's."""
    count = len(data) // 4
    return struct.pack(f"<{count}I", *struct.unpack(f">{count}I", data))


def padded(message):
    return message + b"\x80" + bytes((55 - len(message)) % 64) + struct.pack(">Q", 8 * len(message))


def link_far_apart_in_ram(folder, cpu, build):
    """The constants stay in flash. Return the program, and how many sections the kernel has."""
    kernel = f"compress_{cpu.kernel.lower()}"
    names = (f"{kernel}.S", "constants.c", "compress_start.c")
    # Unicorn lacks Zbb, and watched_cpu.py adds only what the kernel uses.
    plain = CPUS["rv32imc"] if "zbb" in cpu.target else cpu
    for name, target in zip(names, (cpu, cpu, plain), strict=True):
        flags = [*target.gcc(build), *["-mno-relax"] * (not cpu.is_arm)]
        subprocess.run([*flags, "-c", firmware.CORE / "hash" / name], cwd=folder, check=True)
    with (folder / f"{kernel}.o").open("rb") as file:
        code = [s.name for s in ELFFile(file).iter_sections() if s.name.startswith(".text.")]
    places = [f"{name} {RAM + DISTANCE * n} : {{ *({name}) }}" for n, name in enumerate(code)]
    rest = ".text 0x1000 : { *compress_start.o(.text*) } .rodata : { *(.rodata*) }"
    (folder / "far.ld").write_text(f"SECTIONS {{ {rest} {' '.join(places)} }}")
    linker = ["ld.lld", "--nmagic", "--entry=mkb_sha256_compress", "-Tfar.ld", "-o", "far.elf"]
    subprocess.run([*linker, *folder.glob("*.o")], cwd=folder, check=True)
    return folder / "far.elf", len(code)


@pytest.mark.parametrize("build", ["O2", "small"])
@pytest.mark.parametrize("name", ["m4", "m0plus", "rv32imc", "rv32zbb"])
def test_every_function_is_right_and_keeps_the_convention(tmp_path, name, build):
    program, sections = link_far_apart_in_ram(tmp_path, CPUS[name], build)
    cpu = WatchedCpu(CPUS[name], program)
    expected = {size: hashlib.sha256(MESSAGE[:size]).digest() for size in (60, 96, 128)}

    def absorb(blocks, room=ROOM):
        cpu.uc.mem_write(STATE, bytes(cpu.uc.mem_read(cpu.symbols["mkb_sha256_iv"], 32)))
        cpu.uc.mem_write(BLOCK, blocks)
        arguments = STATE, BLOCK, len(blocks) // 64, room
        cpu.call("mkb_sha256_compress_blocks", *arguments, writes=[(STATE, 32), (room, 64)])
        return words(cpu.uc.mem_read(STATE, 32))

    def digest(function, *arguments, out=OUT):
        cpu.uc.mem_write(OUT, bytes(32))
        cpu.call(f"mkb_sha256_{function}", out, STATE, *arguments, writes=[(out, 32)])
        return words(cpu.uc.mem_read(out, 32))

    assert absorb(padded(MESSAGE)) == expected[128]
    for out in (STATE, BLOCK + 16, OUT):
        absorb(MESSAGE[:64], room=BLOCK)
        cpu.uc.mem_write(BLOCK, words(padded(MESSAGE[:96])[64:]))
        assert digest("compress", BLOCK, out=out) == expected[96]
    if build != "small":
        assert digest("end_96", BLOCK, 0) == expected[96]
        for pairs in range(1, 8):
            cpu.call("mkb_sha256_start", HEAD, STATE, BLOCK, pairs, writes=[(HEAD, 36)])
            assert digest("resume", BLOCK, HEAD) == expected[96]
            assert digest("end_96", BLOCK, HEAD) == expected[96]
        for size in (60, 128):
            absorb(padded(MESSAGE[:size])[:-64])
            assert digest(f"end_{size}") == expected[size]
    # Each section but the first has one way out, so a function that is not called here shows.
    if CPUS[name].is_arm:
        assert len(cpu.crossed) == len(cpu.veneers) == sections - 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["m0plus", "rv32imc"])
def test_unaligned_input_needs_no_unaligned_access(tmp_path, name):
    """These cores trap on one."""
    target, program = CPUS[name], tmp_path / "verifier.elf"
    files = [*sources.listed("verify"), ROOT / "tests/core/c/memory.c"]
    link = ["-Wl,--no-relax,--entry=mkb_verify,-Ttext=0x1000", *target.libgcc()]
    subprocess.run([*target.gcc("O2"), *files, *link, "-o", program], check=True)
    cpu = WatchedCpu(target, program, interrupts=False)
    rng = random.Random(3)
    every = [*map(samples.quick, ("lms", "hss", "zots", "xmss")), samples.slh_dsa("slh_dsa_128s")]
    for offset, signed in enumerate(every):
        places = [DATA + start + offset % 3 + 1 for start in (0x100, 0x200, 0x1000)]
        for address, data in zip(
            places, (signed.key, signed.message, signed.signature), strict=True
        ):
            cpu.uc.mem_write(address, data)
        key = cpu.symbols[f"mkb_{signed.scheme}"], places[0], len(signed.key)
        source = cpu.symbols["mkb_read_memory"], places[2], 0, len(signed.signature)
        cpu.uc.mem_write(DATA, struct.pack("<7I", *key, *source))
        assert cpu.call("mkb_verify", DATA, places[1], len(signed.message), DATA + 12) == OK
    for offset in range(4):
        message, stream = rng.randbytes(200), [(STATE, 128)]
        cpu.uc.mem_write(BLOCK + offset, message)
        cpu.call("mkb_sha256_init", STATE, writes=stream)
        cpu.call("mkb_sha256_update", STATE, BLOCK + offset, len(message), writes=stream)
        cpu.call("mkb_sha256_final", STATE, OUT + offset, writes=[*stream, (OUT + offset, 32)])
        assert cpu.uc.mem_read(OUT + offset, 32) == hashlib.sha256(message).digest()

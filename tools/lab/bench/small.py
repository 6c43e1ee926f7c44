# SPDX-License-Identifier: Apache-2.0
"""What hashing, verifying, booting and signing cost on AVR and MSP430."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean

import merkleboot
from merkleboot import _native

from .. import cases
from ..sim import avr_signer
from ..sim.small_parts import PARTS, Loader
from ..sim.small_runner import AVR_BUILDS, MSP430_BUILDS, AvrRunner, Measure, Msp430Runner
from .rows import Row
from .signatures import SIGNATURES, Job

LMS, ZOTS, XMSS = "lms-sha256_m24_h10_w2", "zots-sha256_m32_h10_z3_l64", "xmss-sha2_10_256"
# Renode's MSP430 runs a million instructions a second, so it gets the cheap ones.
JOBS = {
    "avr": [(LMS, 0), (LMS, 27), ("lms-sha256_m32_h10_w4", 24), (ZOTS, 0), (XMSS, 24)],
    "msp430": [(LMS, 0), (LMS, 27), (ZOTS, 0)],
}
BOOT_EFFORT = 24
# Of an image's body, on each part that has room for it.
BOOT_SIZES = (1, 24, 112)
# The second tree change comes with the last.
SIGNED_LINES = 32


def job_names(board: str) -> list[str]:
    return [f"{key_type}/effort{effort}" for key_type, effort in JOBS[board]]


def _row(board: str, job: str, by: str, calls: Sequence[Measure], flash: int) -> Row:
    cycles = [call.cycles for call in calls if call.cycles is not None]
    stacks = [call.stack for call in calls if call.stack is not None]
    instructions = round(mean(call.instructions for call in calls))
    mean_cycles = round(mean(cycles)) if cycles else None
    return Row(board, job, by, instructions, mean_cycles, flash, max(stacks, default=None))


class Bench:
    def __init__(self, folder: Path, jobs: Mapping[str, Job]) -> None:
        self._folder = folder
        self._jobs = jobs

    def _key(self, key_type: str) -> Path:
        if not (path := self._folder / f"small-{key_type}.key").exists():
            merkleboot.generate_key(path, key_type)
        return path

    def core_rows(self, board: str) -> Iterator[Row]:
        for by in AVR_BUILDS if board == "avr" else MSP430_BUILDS:
            runner = (AvrRunner if board == "avr" else Msp430Runner)(self._folder, by)
            final = "mkb_sha256_finish" if by == "merkleboot-small" else "mkb_sha256_final"
            work = [cases.sha256(bytes(64 * blocks)) for blocks in (1, 65)]
            _, (short, long) = runner.run(work, "mkb_sha256_update")
            cycles = (
                round((long.cycles - short.cycles) / 64) if long.cycles and short.cycles else None
            )
            instructions = round((long.instructions - short.instructions) / 64)
            flash = runner.flash_needed(["mkb_sha256_init", "mkb_sha256_update", final])
            yield Row(board, "sha256-block", by, instructions, cycles, flash, long.stack)

            for name in job_names(board) if by != "portable-c" else []:
                job = self._jobs[name]
                lines, calls = runner.run(job.good_cases(), "mkb_verify")
                verdicts = [cases.Verdict.parse(line) for line in lines]
                if [verdict.result for verdict in verdicts] != [_native.OK] * SIGNATURES:
                    raise RuntimeError(f"{name}: {by} on {board} refused a signature")
                measures = [
                    Measure(call.instructions, call.cycles, call.stack or verdict.stack)
                    for call, verdict in zip(calls, verdicts, strict=True)
                ]
                flash = runner.flash_needed(["mkb_verify", f"mkb_{job.scheme}"])
                yield _row(board, name, by, measures, flash)

    def _image(self, loader: Loader, key_type: str, kibibytes: int) -> bytes:
        body, image = self._folder / "body.bin", self._folder / "image.bin"
        body.write_bytes(loader.hello.binary().ljust(1024 * kibibytes, b"\0"))
        options = [*loader.part.sign_options, "-v", "1"]
        key = self._key(key_type)
        merkleboot.sign_image(key, body, image, imgtool_options=options, effort=BOOT_EFFORT)
        return image.read_bytes()

    def boot_rows(self, board: str) -> Iterator[Row]:
        """Whole boots. In place of the stack, these have all of the loader's RAM."""
        for part in (part for part in PARTS.values() if part.board == board):
            for key_type in [LMS] if part.name == "atmega328p" else [LMS, ZOTS, XMSS]:
                loader = Loader(part.name, self._key(key_type), self._folder)
                fitting = [size for size in BOOT_SIZES if 1024 * size < part.slot_size]
                sizes = fitting if key_type == LMS else fitting[:1]
                boots = loader.boot([self._image(loader, key_type, size) for size in sizes])
                for size, boot in zip(sizes, boots, strict=True):
                    if not boot.console.endswith("application: running\n"):
                        raise RuntimeError(f"{key_type} on the {part.name}: {boot.console}")
                    job = f"boot-{size}k/{part.name}/{key_type}"
                    measure = Measure(boot.instructions, boot.cycles, boot.ram)
                    yield _row(board, job, "merkleboot", [measure], loader.program.flash_size())

    def signer_rows(self) -> Iterator[Row]:
        """In place of the stack, these have all of the application's RAM."""
        signer, key = avr_signer.Signer(self._folder), self._key(avr_signer.TYPE)
        journal = signer.provision(key)
        messages = [b"%032d" % number for number in range(SIGNED_LINES)]
        functions = ["mkb_signer_mount", "mkb_signer_sign", "mkb_signer_prepare"]
        runs = []
        # The second power-up has the most signatures to replay.
        for lines in (messages[:15], messages[15:]):
            runs.append(signer.power_up(journal, b"\n".join(lines) + b"\n", functions))
            journal = avr_signer.journal_of(runs[-1])
            for line, signature in zip(lines, avr_signer.signatures_of(runs[-1]), strict=True):
                avr_signer.verify(key, line, signature)
        mounts, online, offline = (
            [call for run in runs for call in run.calls[signer.program.address_of(function)]]
            for function in functions
        )
        whole = [
            (a.instructions + b.instructions, a.cycles + b.cycles)
            for a, b in zip(online, offline, strict=True)
        ]
        ram = signer.program.static_ram() + max(run.total.stack for run in runs)
        for job, costs in {
            "sign-worst": [max(whole)],
            "sign-mean": whole,
            "sign-online": [(call.instructions, call.cycles) for call in online],
            "mount-best": [(mounts[0].instructions, mounts[0].cycles)],
            "mount-worst": [(mounts[1].instructions, mounts[1].cycles)],
        }.items():
            measures = [Measure(*cost, ram) for cost in costs]
            flash = signer.program.flash_size()
            yield _row("avr", f"{avr_signer.TYPE}/{job}", "merkleboot", measures, flash)


def tables(
    folder: Path, board: str, jobs: Mapping[str, Job]
) -> Iterator[tuple[str, Iterator[Row]]]:
    """`jobs` holds at least those of job_names()."""
    bench = Bench(folder, jobs)
    if board == "avr":
        yield "ATmega1284P, simulated in simavr, which counts true cycles.", bench.core_rows(board)
        yield "Whole boots on AVR. The last column is all RAM.", bench.boot_rows(board)
        yield "Signing on the ATmega1284P. The last column is all RAM.", bench.signer_rows()
    else:
        yield "MSP430F2619, simulated in Renode, which has no cycles.", bench.core_rows(board)
        yield "Whole boots on the MSP430F2619.", bench.boot_rows(board)

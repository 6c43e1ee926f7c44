# SPDX-License-Identifier: Apache-2.0
"""Checks that the bootloader's keys have signed a build's outputs.

check.py [--may-be-unsigned] [--record RECORD] KEYS IMAGE_NUMBER FILE...

KEYS is the settings file of mcuboot/key_table.py. A file that fails is deleted.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

import flash


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def names_a_key(command: str, file: Path, keys: list[str]) -> bool:
    info = run(command, "dumpinfo", "--json", file)
    if info.returncode != 0:
        return False
    named = {signature["keyhash"] for signature in json.loads(info.stdout)["signatures"]}
    publics = (run(command, "getpub", "-k", key, "-e", "json") for key in keys)
    return any(
        each.returncode == 0 and json.loads(each.stdout)["keyhash"] in named for each in publics
    )


def objections(command: str, file: Path, keys: list[str]) -> list[str]:
    """Return why no key is found to have signed the file, or nothing if one has."""
    # Only its plaintext could be verified.
    if ".encrypted." in file.name and names_a_key(command, file, keys):
        return []
    reasons = []
    for key in keys:
        result = run(command, "verify", "-k", key, file)
        if result.returncode == 0:
            return []
        reasons.append(result.stderr.strip())
    return reasons or ["no key may sign this image"]


def advise(command: str, record: Path, signed: list[Path], unsigned: list[Path]) -> None:
    """Say how to sign what is unsigned, and pass on what the release gate says of the rest."""
    advice = {
        file: shlex.join(
            map(str, ["merkleboot", "sign", "--build", record, "-k", "KEY", file, file])
        )
        for file in unsigned
    }
    if advice:
        heading = "merkleboot: to sign, use this, and not 'west sign':"
        print(heading, *advice.values(), sep="\n  ")
    flash.guard(record.with_name("runners.yaml"), advice)
    for file in [file for file in signed if ".encrypted." not in file.name][:1]:
        print(run(command, "verify", "--build", record, file).stderr, end="", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--may-be-unsigned", action="store_true")
    parser.add_argument("--record", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("image")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    command, _schemes, _count, *lines = arguments.keys.read_text(encoding="utf-8").splitlines()
    keys = [
        path
        for path, images in zip(lines[1::3], lines[2::3], strict=True)
        if arguments.image in (images.replace(",", " ").split() or [arguments.image])
    ]

    status, signed, unsigned = 0, [], []
    for file in arguments.files:
        if not (reasons := objections(command, file, keys)):
            print(f"merkleboot: {file.name} is signed by a key of the bootloader's")
            signed.append(file)
        elif arguments.may_be_unsigned:
            print(f"merkleboot: {file.name} is NOT SIGNED and will not boot")
            unsigned.append(file)
        else:
            file.unlink(missing_ok=True)
            heading = f"merkleboot: the bootloader would refuse {file.name}, so it is deleted:"
            print(heading, *dict.fromkeys(reasons), sep="\n  ", file=sys.stderr)
            status = 1
    if arguments.record:
        advise(command, arguments.record, signed, unsigned)
    return status


if __name__ == "__main__":
    sys.exit(main())

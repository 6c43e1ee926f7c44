# SPDX-License-Identifier: Apache-2.0
"""Writes the bootloader's keys as C, and logs them: key_table.py SETTINGS HEADER [WHOSE]

SETTINGS, from sysbuild/key.cmake, has a value a line: the merkleboot command, the schemes that are
built, the number of images, and then for each key its option, its path and its images.
sysbuild/check.py reads it too.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import NoReturn


def fail(message: str) -> NoReturn:
    sys.exit(f"merkleboot: {message}")


def read_key(command: str, path: str) -> dict[str, str]:
    getpub = [command, "getpub", "-k", path, "-e", "json"]
    result = subprocess.run(getpub, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.returncode)
    return dict(json.loads(result.stdout))


def initialiser(data: bytes) -> str:
    return "{" + ", ".join(f"0x{byte:02x}" for byte in data) + "}"


def parse_images(option: str, text: str, count: int) -> int:
    numbers = text.replace(",", " ").split() or [str(image) for image in range(count)]
    if not all(number in map(str, range(count)) for number in numbers):
        fail(f"{option}_IMAGES is '{text}', but MCUboot has images 0 to {count - 1}")
    return sum({1 << int(number) for number in numbers})


def main() -> None:
    settings, header = map(Path, sys.argv[1:3])
    holder = " ".join(sys.argv[3:]) or "MCUboot"
    command, schemes, count, *keys = settings.read_text(encoding="utf-8").splitlines()
    options: dict[str, str] = {}
    arrays, entries, masks, names = [], [], [], []
    for place, (option, path, images) in enumerate(zip(*[iter(keys)] * 3, strict=True)):
        key = read_key(command, path)
        scheme, data = key["scheme"], initialiser(bytes.fromhex(key["raw"]))
        if scheme not in schemes.split():
            fail(f"{option}_FILE is a key of scheme {scheme}, which Kconfig has turned off")
        # Revoking one of the two would leave the other.
        if options.setdefault(data, option) != option:
            fail(f"{option}_FILE is the same key as {options[data]}_FILE")
        arrays.append(f"static const uint8_t mkb_key_{place}[] = {data};")
        entries.append(f"\t{{&mkb_{scheme}, mkb_key_{place}, sizeof(mkb_key_{place})}},")
        masks.append(parse_images(option, images, int(count)))
        names.append(f"{key['type']}, hash {key['keyhash']}")
        print(f"merkleboot: key {place + 1}: {holder} trusts {names[-1]}")
    for image in range(int(count)):
        if not any(mask >> image & 1 for mask in masks):
            fail(f"no key may sign image {image}")

    lines = [
        *arrays,
        *("static const struct mkb_key mkb_keys[] = {", *entries, "};"),
        f"static const uint32_t mkb_key_images[] = {{{', '.join(map(hex, masks))}}};",
        f"#define MKB_KEY_NAMES {', '.join(map(json.dumps, names))}",
    ]
    text = "".join(f"{line}\n" for line in lines)
    if not header.exists() or header.read_text() != text:
        header.write_text(text)


if __name__ == "__main__":
    main()

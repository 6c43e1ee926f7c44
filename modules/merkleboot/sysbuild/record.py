# SPDX-License-Identifier: Apache-2.0
"""Writes an image's build record, merkleboot.json: record.py SETTINGS

SETTINGS, from record.cmake, has a NAME=VALUE a line. Only what is named here reaches the record,
which so holds no path and no secret.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

# The options of imgtool that shape an image and name no file, each with its number of values.
KEPT_OPTIONS = {
    **dict.fromkeys(
        ["--confirm", "--non-bootable", "--overwrite-only", "--pad", "--pad-header", "--pad-sig"], 0
    ),
    **dict.fromkeys(["--save-enctlv", "--test"], 0),
    **dict.fromkeys(["--align", "--boot-record", "--cid", "--compression", "--vid"], 1),
    **dict.fromkeys(["--encrypt-keylen", "--hmac-sha", "--max-align", "--public-key-format"], 1),
    **dict.fromkeys(["--dependencies -d", "--erased-val -R", "--header-size -H"], 1),
    **dict.fromkeys(["--hex-addr -x", "--load-addr -L", "--max-sectors -M", "--rom-fixed -F"], 1),
    **dict.fromkeys(["--security-counter -s", "--sha", "--slot-size -S", "--version -v"], 1),
    "--custom-tlv": 2,
}
TLV_REVOKE = "0x4db0"
# As imgtool reckons a swap's trailer: its marks, and three entries for each of 128 sectors.
TRAILER_MARKS, TRAILER_ENTRIES = 48, 3 * 128


def read_assignments(path: Path) -> dict[str, str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return {name: value for name, _, value in (line.partition("=") for line in lines)}


def output_of(*command: str) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.returncode)
    return result.stdout


def imgtool_options(call: Fields, command: str) -> list[str]:
    """Take from the call that sign.py saw what would make the same image elsewhere."""
    kept: list[str] = []

    class Keep(argparse.Action):
        def __call__(self, parser: Any, namespace: Any, values: Any, flag: Any = None) -> None:
            kept.extend([self.option_strings[0], *values])

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flags, count in KEPT_OPTIONS.items():
        parser.add_argument(*flags.split(), action=Keep, nargs=count)
    parser.add_argument("--custom-tlv-file", action="append", nargs=2, default=[])
    parser.add_argument("--revoke")
    named, _ = parser.parse_known_args(call["options"])
    for tag, name in named.custom_tlv_file:
        kept += ["--custom-tlv", tag, f"0x{Path(call['folder'], name).read_bytes().hex()}"]
    if named.revoke:
        info = json.loads(output_of(command, "dumpinfo", "--json", call["output"]))
        kept += ["--custom-tlv", TLV_REVOKE, f"0x{''.join(info['revokes'])}"]
    return kept


def generated_key(source: Path) -> bytes:
    """Read the DER from a C file that MCUboot's build has made with imgtool."""
    array = source.read_text().partition("{")[2].partition("}")[0]
    return bytes.fromhex("".join(re.findall(r"0x(\w\w)", array)))


def public_pem(source: Path, is_private: bool = False) -> str:
    # Not at the top: only a build with classical keys is sure to have this, for imgtool.
    from cryptography.hazmat.primitives import serialization

    der = generated_key(source)
    if is_private:
        key = serialization.load_der_private_key(der, None).public_key()
    else:
        key = serialization.load_der_public_key(der)
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(*form).decode()


def classical_fields(folder: Path, config: dict[str, str]) -> Fields:
    """The keys that are compiled into MCUboot, whatever the images' own settings name."""
    fields: Fields = {"decrypts": "CONFIG_BOOT_ENCRYPT_IMAGE" in config}
    if "CONFIG_BOOT_SIGNATURE_TYPE_NONE" not in config:
        sources = [] if "CONFIG_BOOT_HW_KEY" in config else sorted(folder.glob("autogen-pubkey*.c"))
        fields["classical_keys"] = [*map(public_pem, sources)]
        if not sources:
            print("merkleboot: MCUboot's build has no classical key for merkleboot.json to name")
    if fields["decrypts"]:
        fields["aes_bits"] = 256 if "CONFIG_BOOT_ENCRYPT_ALG_AES_256" in config else 128
        if (source := folder / "autogen-enckey.c").exists():
            fields["encryption_key"] = public_pem(source, is_private=True)
    return fields


def mcuboot_fields(folder: Path, config: dict[str, str]) -> Fields:
    bits = next((n for n in (384, 512) if f"CONFIG_BOOT_IMG_HASH_ALG_SHA{n}" in config), 256)
    fields = {
        "hash": f"sha{bits}",
        "revocation": "CONFIG_MERKLEBOOT_REVOCATION" in config,
        "decompresses": "CONFIG_BOOT_DECOMPRESSION" in config,
        "security_counter": "CONFIG_MCUBOOT_HW_DOWNGRADE_PREVENTION" in config,
        **classical_fields(folder, config),
    }
    if config.keys() & {"CONFIG_BOOT_RAM_LOAD", "CONFIG_SINGLE_APPLICATION_SLOT_RAM_LOAD"}:
        ram = (config[f"CONFIG_BOOT_IMAGE_EXECUTABLE_RAM_{part}"] for part in ("START", "SIZE"))
        fields["ram"] = dict(zip(("address", "size"), (int(each, 0) for each in ram), strict=True))
    return fields


def managed_partitions(header: Path) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield those of the SDK's Partition Manager in MCUboot's flash, as record.cmake would."""
    macros = dict(re.findall(r"^#define PM_MCUBOOT(\w+) (\S+)", header.read_text(), re.MULTILINE))
    names = {"boot": ""}
    for number in range(16):
        image = f"_{number // 2}" if number > 1 else ""
        names[f"slot{number}"] = ("_PRIMARY", "_SECONDARY")[number % 2] + image
    for label, name in names.items():
        if f"{name}_SIZE" in macros and macros.get(f"{name}_DEV") == macros.get("_DEV"):
            yield label, (int(macros[f"{name}_ADDRESS"], 0), int(macros[f"{name}_SIZE"], 0))


def address_of(start: int, settings: dict[str, str]) -> int:
    """Some devicetrees translate a partition's offset to an address, and some do not."""
    base = int(settings["flash_base"], 0)
    return start + base * (start < base)


def signer_fields(settings: dict[str, str]) -> Fields:
    """What `provision` must know of the firmware."""
    fields = {
        name.removeprefix("signer_"): int(value, 0)
        for name, value in settings.items()
        if name.startswith("signer_")
    }
    if "offset" in fields:
        fields["address"] = address_of(fields.pop("offset"), settings)
    return {"signer": fields} if fields else {}


def layout_fields(settings: dict[str, str], config: dict[str, str], image_count: int) -> Fields:
    """Where a HEX file has the bootloader and the slots."""
    partitions = {
        name.removesuffix("_partition"): (int(value.split()[0], 0), int(value.split()[1], 0))
        for name, value in settings.items()
        if name.endswith("_partition")
    }
    if "partition_manager" in settings:
        partitions = dict(managed_partitions(Path(settings["partition_manager"])))
    if f"slot{settings['slot']}" not in partitions:
        return {}
    base = int(settings["flash_base"], 0)

    def region(label: str) -> Fields:
        start, size = partitions[label]
        return {"address": address_of(start, settings), "size": size}

    slots = []
    for number in range(2 * image_count):
        if f"slot{number}" not in partitions or (
            number % 2 and "CONFIG_SINGLE_APPLICATION_SLOT" in config
        ):
            continue
        slots.append({"image": number // 2, "slot": number % 2, **region(f"slot{number}")})
        if number % 2 and "CONFIG_BOOT_SWAP_USING_OFFSET" in config:
            slots[-1]["upgrade_offset"] = int(settings["sector"], 0)
        if "CONFIG_BOOT_DIRECT_XIP" in config:
            slots[-1]["rom_fixed"] = slots[-1]["address"] - base
    has_ours = "boot" in partitions and "CONFIG_MERKLEBOOT" in config
    bootloader = {"bootloader": region("boot")} if has_ours else {}
    return {"slot": int(settings["slot"]) % 2, "slots": slots, **bootloader}


def max_size(settings: dict[str, str], options: list[str]) -> int | None:
    """Without a figure from MCUboot's build, leave a swap its whole sectors."""
    if known := int(settings["max_size"]):
        return known
    last = dict(pairwise(options))
    reserved, sector = int(settings.get("footer") or 0), int(settings["sector"], 0)
    if "swaps" in settings and sector:
        trailer = TRAILER_MARKS + TRAILER_ENTRIES * int(last.get("--align", 1))
        reserved = sector + trailer + -trailer % sector
    return int(last["--slot-size"], 0) - reserved if reserved and "--slot-size" in last else None


def main() -> None:
    settings = read_assignments(Path(sys.argv[1]))
    target = Path(settings["record"])
    # A record that cannot be renewed must not stay.
    target.unlink(missing_ok=True)
    command, _, count, *keys = Path(settings["keys"]).read_text(encoding="utf-8").splitlines()
    image = int(settings["slot"]) // 2
    image_count = max(int(count), image + 1)
    options = []
    if "call" in settings:
        options = imgtool_options(json.loads(Path(settings["call"]).read_text()), command)
    record = {
        "format": 1,
        "image": image,
        "max_size": max_size(settings, options),
        "imgtool": options,
        "keys": [
            {
                "pem": output_of(command, "getpub", "-k", path),
                "images": sorted({*map(int, images.replace(",", " ").split())})
                or [*range(image_count)],
            }
            for path, images in zip(keys[1::3], keys[2::3], strict=True)
        ],
    }
    if "stock_mcuboot" in settings:
        record |= {"stock_mcuboot": True, "revocation": False}
    config = {}
    if "mcuboot" in settings:
        config = read_assignments(Path(settings["mcuboot"], ".config"))
        record |= mcuboot_fields(Path(settings["mcuboot"]), config)
    record |= layout_fields(settings, config, image_count) | signer_fields(settings)
    target.write_text(f"{json.dumps(record, indent=2)}\n")


if __name__ == "__main__":
    main()

# SPDX-License-Identifier: Apache-2.0
"""The commands for a device that signs: its key's type, provisioning, and attestation."""

import json
import logging
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from .. import api
from .common import (
    NUMBER,
    PATH,
    ask_passphrase,
    build_option,
    json_flag,
    key_option,
    one_key,
    report,
)


def _positive(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if not value > 0:
        raise click.BadParameter("must be more than 0")
    return value


blocks_option = partial(
    click.option, type=float, default=math.inf, callback=_positive, metavar="BLOCKS"
)
bytes_option = partial(
    click.option, type=NUMBER, callback=_positive, metavar="BYTES", show_default=True
)


@click.command()
@click.option(
    "--capacity",
    type=click.IntRange(1, api.MAX_GMSS_BITS),
    required=True,
    metavar="BITS",
    help="At least 2^BITS signatures.",
)
@blocks_option("--max-keygen", help="Bound on key generation.")
@blocks_option("--max-sign", help="Bound on the dearest signature, with its offline step.")
@blocks_option("--max-verify", help="Bound on verifying an average signature.")
@bytes_option(
    "--max-ram", default=str(api.ANY_RAM), show_default=False, help="Bound on the key's state."
)
@click.option("--hash-size", type=click.Choice(["32", "24"]), default="32", show_default=True)
@click.option("--standard", is_flag=True, help="Only types that every HSS verifier knows.")
@bytes_option("--flash-size", default="65536", help="Of the signer's partition.")
@bytes_option("--sector-size", default="4096", help="The flash's erase-block-size.")
@click.option(
    "--write-size",
    type=click.Choice([str(1 << bits) for bits in range(6)]),
    default="4",
    show_default=True,
    help="The flash's write-block-size.",
)
@bytes_option("--endurance", default="10000", metavar="ERASES", help="That a sector is rated for.")
@click.option(
    "--count", type=click.IntRange(1, 100), default=5, show_default=True, help="Types to list."
)
@json_flag
def params(
    capacity: int,
    max_keygen: float,
    max_sign: float,
    max_verify: float,
    max_ram: int,
    hash_size: str,
    standard: bool,
    flash_size: int,
    sector_size: int,
    write_size: str,
    endurance: int,
    count: int,
    as_json: bool,
) -> None:
    """List the GMSS types with the smallest signatures. Work is counted in SHA-256 blocks."""
    rows = api.gmss_types(
        api.Bounds(capacity, max_keygen, max_sign, max_verify, max_ram),
        api.Flash(flash_size, sector_size, int(write_size), endurance),
        hash_size=int(hash_size),
        standard=standard,
        count=count,
    )
    click.echo(json.dumps(rows, indent=2) if as_json else _table(rows))


def _table(rows: list[dict[str, Any]]) -> str:
    table = [["type", "capacity", *api.COST_NAMES, "flash life"]]
    for name, bits, *costs, life in map(dict.values, rows):
        numbers = (f"{cost:,}" for cost in costs)
        table.append([name, f"2^{bits}", *numbers, f"{life:,}" if life else "does not fit"])
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, others)]) for name, *cells in table
    )


def partition_options(command: Callable[..., None]) -> Callable[..., None]:
    number = partial(click.option, type=NUMBER)
    options = [
        build_option(
            help="Take the partition from a build's merkleboot.json, and refuse what its firmware"
            " cannot mount."
        ),
        number("--size", help="Of the partition, in bytes."),
        number("--sector-size", help="The flash's erase-block-size."),
        number("--write-size", help="The flash's write-block-size."),
        number("-R", "--erased-val", "erased_value", help="0 or 0xff.  [default: 0xff]"),
        number("-x", "--hex-addr", "hex_address", help="Of the partition, for HEX output."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@one_key
@partition_options
@json_flag
@click.argument("outfile", type=PATH)
def provision(key: str, outfile: Path, as_json: bool, **partition: Any) -> None:
    """Move a gmss key into a partition image, to be flashed once. KEY never signs again."""
    report(api.provision(key, outfile, **partition, passphrase=ask_passphrase), as_json)


@click.command("provision-batch")
@click.option("-t", "--type", "type_name", required=True, metavar="TYPE", help="See 'params'.")
@click.option("-n", "--count", type=NUMBER, help="For device-000001 up to this number.")
@click.option("--devices", type=PATH, metavar="FILE", help="For these names, one on each line.")
@click.option("--hex", "as_hex", is_flag=True, help="Write Intel HEX, and not binary files.")
@partition_options
@json_flag
@click.argument("folder", type=PATH)
def provision_batch(type_name: str, folder: Path, as_json: bool, **options: Any) -> None:
    """Write a partition image with a new gmss key for each device, and list the public keys.

    Run it again to finish an interrupted batch, or to add devices.
    """
    report(api.provision_batch(type_name, folder, **options), as_json)


device_keys = key_option(help="The device's public key, or the list from provision-batch.")
image_option = click.option(
    "--image",
    type=PATH,
    multiple=True,
    metavar="IMAGE",
    help="Refuse a device that does not run this. May be repeated.",
)
history_option = click.option(
    "--history",
    type=PATH,
    metavar="FILE",
    help="Where to remember indices. Default: attest.db in the state folder.",
)


@click.command()
@device_keys
@click.option("--serial", metavar="PORT", help="Use mcumgr on this serial port.")
@click.option("--ble", metavar="ADDRESS", help="Use mcumgr over Bluetooth, by address or name.")
@click.option("--udp", metavar="HOST[:PORT]", help="Use mcumgr over UDP.")
@click.option("--port", metavar="PORT", help="Use the shell's text protocol on this serial port.")
@click.option("--baud", type=click.IntRange(1, api.MAX_BAUD), default=115200, show_default=True)
@image_option
@history_option
@click.option("--token", "token_file", type=PATH, metavar="FILE", help="Save a token that passes.")
@click.option(
    "--timeout",
    type=click.IntRange(1, api.MAX_TIMEOUT),
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="How long the device may stay silent.",
)
@json_flag
def attest(key: str, as_json: bool, **options: Any) -> None:
    """Have a device sign a fresh nonce and its images' digests, and check that the index is new."""
    # It logs what it then raises, and our error names that.
    logging.getLogger("smpclient").setLevel(logging.CRITICAL)
    report(api.attest(key, **options), as_json)


def _hexadecimal(_context: click.Context, _option: click.Parameter, value: str) -> bytes:
    try:
        return bytes.fromhex(value.lower().removeprefix("0x"))
    except ValueError:
        raise click.BadParameter("must be whole bytes in hexadecimal") from None


@click.command("verify-token")
@device_keys
@click.option(
    "--nonce", required=True, callback=_hexadecimal, metavar="HEX", help="That the device was sent."
)
@image_option
@history_option
@json_flag
@click.argument("token", type=PATH)
def verify_token(key: str, token: Path, nonce: bytes, as_json: bool, **options: Any) -> None:
    """Check a token that came some other way, with the history and alarms of 'attest'."""
    report(api.verify_token(key, token, nonce, **options), as_json)


COMMANDS = (params, provision, provision_batch, attest, verify_token)

# SPDX-License-Identifier: Apache-2.0
"""The commands that look after keys."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import get_args

import click

from .. import api
from ..errors import MerklebootError
from . import terminal
from .common import (
    NUMBER,
    PASSPHRASE_VARIABLE,
    PATH,
    after_option,
    ask_passphrase,
    json_flag,
    one_key,
    report,
)


@click.command(epilog=f"Those of GMSS are examples of {api.GMSS_NAME_RULE}.")
def types() -> None:
    """List the key types that keygen makes."""
    for key_type in api.signing_types():
        capacity = f"2^{key_type.capacity.bit_length() - 1}"
        size = key_type.signature_size
        click.echo(f"{key_type.name:<28} {capacity:>4} signatures of {size:>5} bytes")


@click.command()
@one_key
@click.option("-t", "--type", "type_name", required=True, metavar="TYPE", help="See 'types'.")
@click.option(
    "-p",
    "--password",
    "encrypted",
    is_flag=True,
    help=f"Encrypt the seeds under a passphrase, from a prompt or {PASSPHRASE_VARIABLE}.",
)
@click.option(
    "--images-only",
    is_flag=True,
    help="Never sign a blob, whose signature can pass for an image's. For a bootloader's keys.",
)
def keygen(key: str, type_name: str, encrypted: bool, images_only: bool) -> None:
    """Make a private key file. Copy only an SLH-DSA one: the others record spent leaves."""
    passphrase = partial(ask_passphrase, twice=True) if encrypted else None
    api.generate_key(key, type_name, passphrase=passphrase, images_only=images_only)


@click.command()
@one_key
@click.option(
    "-e",
    "--encoding",
    type=click.Choice(get_args(api.Encoding), case_sensitive=False),
    default="pem",
    show_default=True,
)
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Default: standard output.")
@click.option(
    "--name",
    metavar="C_NAME",
    help="For lang-c: define C_NAME, C_NAME_len and, in capitals, C_NAME_SCHEME.",
)
def getpub(key: str, encoding: api.Encoding, output: Path | None, name: str | None) -> None:
    """Write the public key."""
    if output is None:
        click.echo(api.public_key(key, encoding, name=name, passphrase=ask_passphrase), nl=False)
    else:
        api.write_public_key(key, output, encoding, name, ask_passphrase)


@click.command()
@one_key
@json_flag
def status(key: str, as_json: bool) -> None:
    """Show how many signatures a key file or a token has left."""
    report(api.key_status(key, passphrase=ask_passphrase), as_json)


@click.command()
@one_key
@json_flag
def log(key: str, as_json: bool) -> None:
    """Show what a key file has signed, and when."""
    entries = api.key_log(key)
    if as_json:
        click.echo(json.dumps(entries, indent=2))
        return
    for entry in entries:
        first, count = entry["index"], entry["count"]
        words = [
            entry["time"],
            f"{first}" if count == 1 else f"{first}-{first + count - 1}",
            entry["kind"],
        ]
        words += filter(None, [entry["digest"], entry["subject"] and repr(entry["subject"])])
        if entry["digest"] and not entry["signed"]:
            words.append("(interrupted)")
        click.echo(" ".join(words))


@click.command()
@one_key
@after_option(help="Move past this released image. May be repeated.")
@click.option("--to", type=NUMBER, default="0", metavar="INDEX", help="Give up every lower index.")
def advance(key: str, after: tuple[Path, ...], to: int) -> None:
    """Move an older copy of a key past the indices that are spent."""
    api.advance_key(key, to=to, after=after, passphrase=ask_passphrase)
    _show_range(key)


@click.command()
@one_key
@click.option("-n", "--count", type=NUMBER, required=True, help="How many signatures to move.")
@click.argument("new_key", type=PATH)
def split(key: str, count: int, new_key: Path) -> None:
    """Move unused indices into a new key file, for another site or a safe."""
    api.split_key(key, new_key, count)
    _show_range(key)
    _show_range(new_key)


def _show_range(key: str | Path) -> None:
    now = api.key_status(key)
    name = terminal.printable(str(key), sys.stdout)
    click.echo(f"{name}: {now['remaining']} signatures left, from index {now['next_index']}")


@click.command()
@click.argument("folders", type=PATH, nargs=-1, required=True)
@json_flag
def audit(folders: tuple[Path, ...], as_json: bool) -> None:
    """Check folders of images for an index that was used twice."""
    found = api.audit(folders)
    report(found if as_json else {**found, "skipped": len(found["skipped"])}, as_json)
    for repeat in found["repeats"]:
        leaf = (
            f"leaf {repeat['index']} of layer {repeat['layer']}"
            if repeat["layer"]
            else f"index {repeat['index']}"
        )
        raise MerklebootError(
            f"{' and '.join(repeat['files'][:2])} both use {leaf}, so replace their key"
        )


COMMANDS = (types, keygen, getpub, status, log, advance, split, audit)
